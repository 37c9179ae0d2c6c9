"""Which rows a run trains on and is tested on. Every rule against leaks is here."""

from dataclasses import dataclass

import pandas as pd

from ..base import HateLensError, counted, ordered_labels, quoted
from ..corpora.deriving import require_shared_labels
from ..corpora.splits import draw, duplicate_keys
from ..models.quick import MIN_ROWS_PER_LABEL
from ..review.flags import RISKY
from ..specs import TrainSpec
from ..store.corpora import Corpus, get_corpus, parent_corpus
from ..store.database import Store
from ..store.rows import load_rows, usable


@dataclass(frozen=True)
class RunRows:
    """Each frame has the columns of `load_rows`, and `corpus`, `key` (equal for duplicates) and `is_variant`."""

    train: pd.DataFrame
    test: pd.DataFrame
    pools: list[pd.DataFrame]
    """For each test corpus, the rows from which shots are drawn."""
    spare_variants: pd.DataFrame
    """Variants that train only if their parent is drawn as a shot."""
    labels: list[str]
    overlap: int
    corpora: list[Corpus]
    last_decision: int

    def shots(self, count: int, seed: int) -> pd.DataFrame:
        if not count:
            return self.train.iloc[:0]
        drawn = pd.concat([draw(pool, count, seed, what="shots") for pool in self.pools]).drop_duplicates("row")
        return pd.concat([drawn, self.spare_variants[self.spare_variants["family"].isin(drawn["family"])]])


def run_rows(store: Store, spec: TrainSpec) -> RunRows:
    with store.snapshot():
        named = [get_corpus(store, name) for name in spec.train]
        targets = [get_corpus(store, name) for name in dict.fromkeys(spec.test)]
        if sets := [corpus.name for corpus in targets if corpus.kind == "variants"]:
            raise HateLensError(f"{quoted(sets)} holds variants, which are never tested on; test on their originals.")
        sources, variants = _sources(store, named, targets if spec.shots else [])
        require_shared_labels([*sources, *targets])
        if spec.shots and not targets:
            raise HateLensError("Shots are drawn from a test corpus, so name one.")
        train = pd.concat([_load(store, corpus, "train") for corpus in sources])
        tests = [_load(store, corpus, spec.test_split) for corpus in targets or sources]
        pools = [_load(store, corpus, "train") for corpus in targets if spec.shots]
        last_decision = store.value("SELECT coalesce(max(id), 0) FROM decisions")

    if empty := [corpus.name for corpus, rows in zip(targets, tests, strict=False) if rows.empty]:
        raise HateLensError(
            f"{quoted(empty)} has no labelled {spec.test_split} rows; import some as its {spec.test_split} split."
        )
    test = pd.concat(tests).sort_values("row", ignore_index=True)
    train = train.drop_duplicates(["family", "text"])
    variants = pd.concat([train.iloc[:0], *(_chosen(rows, spec) for rows in variants)])

    def leaks(rows: pd.DataFrame) -> pd.Series:
        return rows["family"].isin(test["family"]) | (rows["key"].isin(test["key"]) & (not spec.keep_overlap))

    overlap = int((train["key"].isin(test["key"]) | leaks(train)).sum())
    train, variants = train[~leaks(train)], variants[~leaks(variants)]
    labels = _labels(train, test, spec, overlap)
    follows = variants["family"].isin(train["family"])
    pools = [pool[~leaks(pool) & ~pool["family"].isin(train["family"]) & pool["label"].isin(labels)] for pool in pools]
    variants = variants.assign(is_variant=True)
    train, spare = pd.concat([train, variants[follows]], ignore_index=True), variants[~follows]
    rows = RunRows(
        train[train["label"].isin(labels)],
        test,
        pools,
        spare,
        labels,
        overlap,
        [*named, *sources, *targets],
        last_decision,
    )
    rows.shots(spec.shots, seed=0)  # Refuses too many shots before any work is done.
    return rows


def _sources(store: Store, named: list[Corpus], shot_sources: list[Corpus]) -> tuple[list[Corpus], list[pd.DataFrame]]:
    """The corpora that give original rows, and the rows of each set of variants.

    A set of variants brings its originals along, unless they already come in through a sample, a new split or shots.
    """
    sources, variants = [corpus for corpus in named if corpus.kind != "variants"], []
    for corpus in (corpus for corpus in named if corpus.kind == "variants"):
        variants.append(_load(store, corpus, None))
        parent, families = parent_corpus(store, corpus), variants[-1]["family"]
        others = (
            other
            for other in [*sources, *shot_sources]
            if other.language in (parent.language, "mul") or parent.language == "mul"
        )
        if not sources or not any(
            other.id == parent.id or load_rows(store, other)["family"].isin(families).any() for other in others
        ):
            sources.append(parent)
    return sources, variants


def _load(store: Store, corpus: Corpus, split: str | None) -> pd.DataFrame:
    rows = usable(load_rows(store, corpus, [split] if split else []))
    return rows.assign(corpus=corpus.name, key=duplicate_keys(rows["text"]), is_variant=False)


def _chosen(variants: pd.DataFrame, spec: TrainSpec) -> pd.DataFrame:
    reviewed = variants["status"] == "reviewed"
    if spec.variants == "unflagged":
        if variants["risk"].isna().any():
            raise HateLensError(
                f"{quoted(variants['corpus'][:1])} has not been checked for broken labels yet; flag it first."
            )
        return variants[reviewed | (variants["risk"] < RISKY)]
    return variants[reviewed] if spec.variants == "reviewed" else variants


def _labels(train: pd.DataFrame, test: pd.DataFrame, spec: TrainSpec, overlap: int) -> list[str]:
    counts, names = train["label"].value_counts(), quoted(spec.train)
    needed = f"training needs at least {MIN_ROWS_PER_LABEL} rows of each of two labels"
    if counts.empty:
        cause = "only training rows that are also test rows" if overlap else "no labelled training rows"
        raise HateLensError(f"{names} has {cause}, and {needed}.")
    if len(counts) == 1:
        raise HateLensError(f"All training rows of {names} have one class, {quoted(counts.index)}, and {needed}.")
    if counts.min() < MIN_ROWS_PER_LABEL:
        rarest = f"{counted(int(counts.min()), 'training row')} labelled {quoted([counts.idxmin()])}"
        raise HateLensError(
            f"{names} has only {rarest}, and training needs at least {MIN_ROWS_PER_LABEL} of each label."
        )
    if unknown := sorted(set(test["label"].unique()) - set(counts.index)):
        raise HateLensError(
            f"Test rows are labelled {quoted(unknown)}, and no training row is; map the labels alike on import."
        )
    return ordered_labels(counts.index)
