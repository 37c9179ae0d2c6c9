"""What is in a corpus: its balance, its style, and its duplicates."""

from dataclasses import dataclass
from typing import Any

from ..base import Progress, silent
from ..specs import ProfileSpec
from ..store.corpora import get_corpus
from ..store.database import Store
from ..store.rows import load_rows
from .phrases import AXEL_PHRASES, phrase_table
from .splits import duplicate_keys

_STYLE = {"words": r"\S+", "words in capitals": r"\b\p{Lu}{2,}\b", "!": "!", "?": r"\?", "#": "#", ".": r"\.", "@": "@"}
_EXAMPLES = 200


@dataclass(frozen=True)
class Profile:
    balance: dict[str, dict[str, int]]
    """Rows by split and label."""
    style: list[dict[str, Any]]
    """The mean and SD of each count per text, by label, as in appendix A.1 of Stappen et al. (2020)."""
    duplicates: int
    """Rows that repeat an earlier one, apart from case, spacing, mentions and links."""
    conflicts: int
    """Texts that, so compared, occur with more than one label."""
    overlap_exact: int
    """Test rows whose exact text is also in the training split."""
    overlap: int
    """The same, apart from case, spacing, mentions and links."""
    examples: dict[str, list[int]]
    """The first rows of `duplicates`, `conflicts` and `overlap`, with equal texts next to each other."""
    phrases: list[dict[str, Any]]


def profile(store: Store, spec: ProfileSpec, progress: Progress = silent) -> Profile:
    import pyarrow as pa
    from pyarrow import compute

    corpus = get_corpus(store, spec.corpus)
    progress("Comparing the texts", 0)
    rows = load_rows(store, corpus)
    key = duplicate_keys(rows["text"])
    train, test = rows["split"] == "train", rows["split"] == "test"
    found = {
        "duplicates": key.duplicated(keep=False),
        "conflicts": rows["label"].groupby(key).transform("nunique") > 1,
        "overlap": train.groupby(key).transform("any") & test.groupby(key).transform("any"),
    }

    progress("Counting words and marks", 0.5)
    texts = pa.array(rows["text"])
    counts = rows[[]].assign(characters=rows["text"].str.len())
    counts = counts.assign(
        **{name: compute.count_substring_regex(texts, pattern).to_numpy() for name, pattern in _STYLE.items()}
    )
    style = [
        {"label": label, "per text": name, "mean": float(part[name].mean()), "sd": float(part[name].std(ddof=0))}
        for label, part in counts.groupby(rows["label"].fillna("unlabelled"))
        for name in part
    ]
    return Profile(
        balance=corpus.counts,
        style=style,
        duplicates=int(key.duplicated().sum()),
        conflicts=key[found["conflicts"]].nunique(),
        overlap_exact=int(rows["text"][test].isin(rows["text"][train]).sum()),
        overlap=int((found["overlap"] & test).sum()),
        examples={
            name: rows["row"][key[chosen].sort_values(kind="stable").index[:_EXAMPLES]].tolist()
            for name, chosen in found.items()
        },
        phrases=phrase_table(rows, AXEL_PHRASES if spec.phrases is None else spec.phrases),
    )


def style_lines(style: list[dict[str, Any]]) -> list[dict[str, str]]:
    """A line for each count, with a column for each label."""
    lines: dict[str, dict[str, str]] = {}
    for cell in style:
        lines.setdefault(cell["per text"], {"Per text": cell["per text"]})[cell["label"]] = (
            f"{cell['mean']:.2f} ± {cell['sd']:.2f}"
        )
    return list(lines.values())


def phrase_lines(phrases: list[dict[str, Any]]) -> list[dict[str, str]]:
    """The phrases that occur at all, with their share of hate on each side."""

    def share(line: dict[str, Any], side: str) -> str:
        return f"{line[f'{side} hate']:.0%} of {line[f'{side} rows']:,}" if line[f"{side} rows"] else "no rows"

    found = [line for line in phrases if line["train+dev rows"] or line["test rows"]]
    return [
        {
            "Phrase": line["phrase"],
            "Hate in train and dev": share(line, "train+dev"),
            "Hate in test": share(line, "test"),
        }
        for line in found
    ]
