"""Giving a risk to pairs of texts: those of a stored set, of a file from any tool, or of a preview."""

import json
from dataclasses import asdict, dataclass

import numpy as np
lazy import pandas as pd

from ..base import HATE, NOT_HATE, HateLensError, Progress, quoted, silent
from ..corpora.labels import PLAIN_LABELS, label_key
from ..corpora.reading import read_table
from ..corpora.table import MAX_TEXT_LENGTH
from ..corpora.writing import check_output, with_results, write_table
from ..models import quick
from ..models.encoder import Encoder
from ..specs import FlagSpec, PairsSpec
from ..store.corpora import Corpus, get_corpus
from ..store.database import Store
from ..store.decisions import Decision
from ..store.rows import load_rows, records
from ..store.runs import get_run
from ..text.lexicon import load_lexicon
from . import judges
from .decisions import decide
from .flags import RISKY, Assessment, assess
from .pairs import Pair


@dataclass(frozen=True)
class FlagReport:
    rows: int
    risky: int
    notes: list[str]


def assess_pairs(
    store: Store, pairs: pd.DataFrame, encoder: Encoder | None, *, run: str | None = None, progress: Progress = silent
) -> list[Assessment]:
    """`pairs` has `original`, `variant`, `label` and `language`, and may have `family` and `original_language`.

    Without an encoder only the word lists speak.
    """
    checked = build_pairs(store, pairs, encoder, run, progress)
    progress("Weighing the flags", 0)
    return [assess(pair) for pair in checked]


def build_pairs(
    store: Store, pairs: pd.DataFrame, encoder: Encoder | None, run: str | None, progress: Progress
) -> list[Pair]:
    pairs = pairs.reset_index(drop=True)
    source = pairs.get("original_language", pairs["language"])
    lexicons = {tag: load_lexicon(tag, store.folder) for tag in {*source.unique(), *pairs["language"].unique()}}
    hateful = (
        pairs["label"]
        .map(lambda label: PLAIN_LABELS.get(label_key(label)), na_action="ignore")
        .map({HATE: 1.0, NOT_HATE: 0.0})
    )
    hateful = hateful.fillna(0.0 if hateful.max() == 1 else np.nan).where(pairs["label"].notna()).astype(float)
    built = [
        Pair(
            original,
            variant,
            language,
            lexicons[language],
            0.5 if known is None else known,
            lexicons[tag] if tag != language else None,
        )
        for original, variant, language, tag, known in records(
            pairs[["original", "variant", "language"]].assign(tag=source, known=hateful)
        )
    ]
    if encoder is None or not built:
        return built

    before = pd.DataFrame(
        {"text": pairs["original"], "language": source, "label": pairs["label"], "family": pairs.get("family")}
    )
    after = before.assign(text=[pair.readable for pair in built], language=pairs["language"])
    old_texts, new_texts = judges.legible(encoder, before), judges.legible(encoder, after)
    encoder.prepare([*judges.sample_texts(), *quick.cleaned(old_texts), *quick.cleaned(new_texts)])
    old, new = judges.hostility(encoder, old_texts), judges.hostility(encoder, new_texts)
    hateful = hateful.fillna(pd.Series(1 / (1 + np.exp(-old))))
    beliefs = judges.run_beliefs(store, run, before, after, progress) if run else np.full((len(built), 2), np.nan)
    if np.isnan(beliefs).any():
        beliefs = np.where(np.isnan(beliefs), judges.fold_beliefs(encoder, before, after, progress), beliefs)
    for pair, known, distance, lost, belief in zip(
        built, hateful, judges.distances(encoder, old_texts, new_texts), old - new, beliefs, strict=True
    ):
        pair.hateful, pair.distance, pair.hostility_lost = known, float(distance), float(lost)
        pair.belief = None if np.isnan(belief[0]) else (float(belief[0]), float(belief[1]))
    return built


def check_flagging(store: Store, spec: FlagSpec) -> Corpus:
    corpus = get_corpus(store, spec.corpus)
    if corpus.kind == "corpus":
        raise HateLensError(f"{quoted([corpus.name])} holds no variants; to doubt its own labels, audit it.")
    if spec.run:
        get_run(store, spec.run)
    return corpus


def flag_set(store: Store, spec: FlagSpec, progress: Progress = silent) -> FlagReport:
    rows = load_rows(store, check_flagging(store, spec))
    pairs = rows[["language", "family"]].assign(
        original=rows["parent_text"],
        variant=rows["text"],
        label=rows["parent_label"],
        original_language=rows["parent_language"],
    )
    flags = stored_flags(store, pairs, spec.encoder, spec.run, progress).assign(row=rows["row"])
    with store.write():
        store.connection.executemany("UPDATE variants SET risk = ?, reasons = ? WHERE row_id = ?", records(flags))
    return FlagReport(len(flags), int((flags["risk"] >= RISKY).sum()), [])


def stored_flags(store: Store, pairs: pd.DataFrame, encoder: str, run: str | None, progress: Progress) -> pd.DataFrame:
    """`risk` and `reasons` as the workspace stores them."""
    found = assess_pairs(store, pairs, Encoder(encoder, store.cache_folder, progress), run=run, progress=progress)
    return pd.DataFrame(
        {"risk": [one.risk for one in found], "reasons": [json.dumps(list(map(asdict, one.reasons))) for one in found]}
    )


def riskiest(store: Store, name: str, limit: int = -1, offset: int = 0) -> tuple[list[int], int | None]:
    """A set's rows by falling risk, and how many are flagged and not yet reviewed; None if it has not been checked."""
    source, corpus_id = "FROM rows JOIN variants ON row_id = rows.id WHERE corpus_id = ?", get_corpus(store, name).id
    page = store.execute(
        f"SELECT rows.id {source} ORDER BY risk DESC, rows.id LIMIT ? OFFSET ?", [corpus_id, limit, offset]
    )
    return [row[0] for row in page], store.value(
        f"SELECT iif(count(risk), sum(risk >= ? AND status IS NULL), NULL) {source}", [RISKY, corpus_id]
    )


def discard_risky(store: Store, name: str, annotator: str) -> str:
    """Leave out the flagged variants that nobody has reviewed, as one batch that can be undone."""
    rows = load_rows(store, check_flagging(store, FlagSpec(corpus=name)))
    risky = rows.loc[(rows["risk"] >= RISKY) & rows["status"].isna(), "row"].tolist()
    return decide(store, [Decision(row, "discard") for row in risky], annotator)


def check_pairs(store: Store, spec: PairsSpec, progress: Progress = silent) -> FlagReport:
    """Write a file of pairs again, with `risk` and `reasons`."""
    path, table = check_output(spec.out), read_table(spec, ["original", "variant", "label"])
    pairs = pd.DataFrame({name: table.cells[table.column(name)] for name in ("original", "variant", "label")})
    if max(pairs[name].str.len().max() for name in ("original", "variant")) > MAX_TEXT_LENGTH:
        raise HateLensError(
            f"A text in that file has over {MAX_TEXT_LENGTH:,} characters, the most that can be checked."
        )
    keys, hate = pairs["label"].map(label_key), set(map(label_key, spec.hate))
    if absent := hate - set(keys):
        raise HateLensError(f"No pair has the label {quoted(absent)}; the labels found are {quoted(keys.unique())}.")
    labels = keys.map(lambda key: (HATE if key in hate else NOT_HATE) if hate else PLAIN_LABELS.get(key, key)).where(
        keys != ""
    )
    notes = (
        []
        if labels.isin([HATE, NOT_HATE]).any()
        else ["No label value was marked as hate, so each original was judged by a model."]
    )
    if spec.run:
        get_run(store, spec.run)
    encoder = Encoder(spec.encoder, store.cache_folder, progress)
    found = assess_pairs(
        store, pairs.assign(label=labels, language=spec.language), encoder, run=spec.run, progress=progress
    )
    results = pd.DataFrame(
        {"risk": [one.risk for one in found], "reasons": [" ".join(r.message for r in one.reasons) for one in found]}
    )
    write_table(with_results(table, results), path)
    return FlagReport(len(found), int((results["risk"] >= RISKY).sum()), notes)
