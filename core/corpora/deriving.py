"""New corpora from the rows of others: merges, samples and new splits.

A copied row stays in its source's family, so that a run never trains on one and tests on the other.
"""

from collections.abc import Sequence

lazy import pandas as pd

from ..base import HateLensError, Progress, quoted, silent
from ..specs import DeriveSpec
from ..store.corpora import Corpus, create_corpus, get_corpus, require_free_name
from ..store.database import Store
from ..store.rows import add_rows, extra_columns, load_rows, pack_extra
from .phrases import phrase_groups
from .splits import deal, draw, duplicate_keys, related
from .table import Table, check_rows


def derive(store: Store, spec: DeriveSpec, progress: Progress = silent) -> Corpus:
    require_free_name(store, spec.name)
    sources = [get_corpus(store, name) for name in spec.sources]
    check_rows(sum(corpus.size(split) for corpus in sources for split in spec.splits))
    require_shared_labels(sources)
    progress("Collecting the rows", 0)
    rows, extras = _merged(store, sources, spec.splits)

    if spec.resplit is None:
        if spec.group or spec.phrases:
            raise HateLensError("Groups and key phrases shape a new split, so give its proportions too.")
        sizes = dict.fromkeys(rows["split"].unique()) | ({"train": spec.size} if spec.size else {})
        parts = [
            draw(rows[rows["split"] == split], size, spec.seed, balanced=spec.balanced) for split, size in sizes.items()
        ]
        rows = pd.concat(parts).sort_index()
    else:
        keys = [duplicate_keys(rows["text"]), rows["family"]]
        if spec.group:
            keys.append(extras[Table(extras).column(spec.group)].replace("", None))
        rows = draw(rows.assign(group=related(*keys)), spec.size, spec.seed, balanced=spec.balanced)
        strata = rows["label"].fillna("") + "\n" + phrase_groups(rows["text"], spec.phrases or {})
        rows = rows.assign(split=deal(rows["group"].to_numpy(), strata, spec.seed, spec.resplit))

    progress("Saving", 0.6)
    languages = rows["language"].unique()
    with store.write():
        corpus_id = create_corpus(
            store,
            spec.name,
            languages[0] if len(languages) == 1 else "mul",
            {"derive": spec.model_dump(exclude_defaults=True)},
            extra_columns=list(extras.columns),
            synthetic=any(corpus.synthetic for corpus in sources),
            guideline=sources[0].guideline,
        )
        add_rows(
            store,
            corpus_id,
            rows.assign(source_id=rows["id"], original_label=rows["label"], extra=pack_extra(extras.loc[rows.index])),
        )
    return get_corpus(store, spec.name)


def require_shared_labels(corpora: Sequence[Corpus]) -> None:
    """`1` in one corpus and `hate` in another would silently become two classes."""
    labelled = [corpus for corpus in corpora if len(corpus.labels) > 1]
    for other in labelled[1:]:
        if set((first := labelled[0]).labels).isdisjoint(other.labels):
            raise HateLensError(
                f"{quoted([first.name])} is labelled {quoted(first.labels)} and {quoted([other.name])} "
                f"{quoted(other.labels)}; import them with their labels mapped alike."
            )


def _merged(store: Store, sources: list[Corpus], splits: Sequence[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    parts, extras = [], []
    for corpus in sources:
        if corpus.kind == "variants":
            raise HateLensError(
                f"{quoted([corpus.name])} holds variants, which follow their originals; sample or split the originals, "
                "and train on both."
            )
        parts.append(load_rows(store, corpus, splits))
        extra = extra_columns(parts[-1], corpus)
        extras.append(
            extra.assign(source_corpus=corpus.name) if len(sources) > 1 and "source_corpus" not in extra else extra
        )
    rows = pd.concat(parts, ignore_index=True)
    rows = rows[rows["status"] != "discarded"].drop_duplicates(["family", "text"])
    if rows.empty:
        raise HateLensError(f"{quoted(corpus.name for corpus in sources)} has no rows in the splits {quoted(splits)}.")
    return rows, pd.concat(extras, ignore_index=True).loc[rows.index]
