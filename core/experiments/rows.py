"""Which rows a run trains on and is tested on. Every rule against leaks is here."""

from dataclasses import dataclass
from functools import partial

lazy import pandas as pd

from ..base import Frame, HateLensError, counted, ordered_labels, quoted
from ..corpora.deriving import require_shared_labels
from ..corpora.splits import draw, duplicate_keys
from ..models.quick import MIN_ROWS_PER_LABEL
from ..review.flags import RISKY
from ..specs import RunSpec
from ..store import decisions
from ..store.corpora import Corpus, get_corpus, parent_corpus
from ..store.database import Store
from ..store.rows import load_rows, usable


@dataclass(frozen=True)
class RunRows:
    """Each frame has the columns of `load_rows`, and `corpus`, `key` (equal for duplicates) and `is_variant`."""

    train: Frame
    test: Frame
    pools: list[Frame]
    """For each test corpus, the rows from which shots are drawn."""
    spare_variants: Frame
    """Variants that train only if their parent is drawn as a shot."""
    labels: list[str]
    overlap: int
    corpora: list[Corpus]
    last_decision: int

    def shots(self, spec: RunSpec, seed: int) -> pd.DataFrame:
        if not spec.few_shot:
            return self.train.iloc[:0]
        counts = (spec.shots or max(1, round(len(pool) * spec.shot_percent / 100)) for pool in self.pools)
        drawn = pd.concat([draw(*pair, seed, what="shots") for pair in zip(self.pools, counts, strict=True)])
        drawn = drawn.drop_duplicates("row")
        return pd.concat([drawn, self.spare_variants[self.spare_variants["family"].isin(drawn["family"])]])


class Shelf:
    """Reads each split once, for all the seeds and cells that use it."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._frames: dict[tuple[int, int, str | None], pd.DataFrame] = {}

    def rows(self, corpus: Corpus, split: str | None) -> pd.DataFrame:
        if (key := (corpus.id, corpus.revision, split)) not in self._frames:
            rows = usable(load_rows(self.store, corpus, [split] if split else []))
            self._frames[key] = rows.assign(corpus=corpus.name, key=duplicate_keys(rows["text"]), is_variant=False)
        return self._frames[key]

    def dealt(self, corpus: Corpus, split: str, spec: RunSpec, seed: int) -> pd.DataFrame:
        """A split as stored or, for a run that deals anew, as this seed deals it. Dev rows are never test rows."""
        if not spec.redeal:
            return self.rows(corpus, split)
        rows = self.rows(corpus, None)
        distinct = rows.drop_duplicates("key")
        test = draw(distinct, spec.redeal, seed, balanced=True)
        held = draw(distinct, 2 * spec.redeal, seed, balanced=True) if spec.test_split == "dev" else test
        if split == "train":
            return rows[~rows["key"].isin(held["key"])]
        return test if split == "test" else held.drop(test.index)


def leaking(rows: pd.DataFrame, test: pd.DataFrame, spec: RunSpec) -> pd.Series:
    return rows["family"].isin(test["family"]) | (rows["key"].isin(test["key"]) & (not spec.keep_overlap))


def gather_rows(shelf: Shelf, spec: RunSpec, seed: int = 0) -> RunRows:
    store = shelf.store
    with store.snapshot():
        named = [get_corpus(store, name) for name in spec.train]
        targets = [get_corpus(store, name) for name in dict.fromkeys(spec.test)]
        if sets := [corpus.name for corpus in targets if corpus.kind == "variants"]:
            raise HateLensError(f"{quoted(sets)} holds variants, which are never tested on; test on their originals.")
        sources, variants = _sources(shelf, named, targets if spec.few_shot else [])
        require_shared_labels([*sources, *targets])
        if spec.few_shot and not targets:
            raise HateLensError("Shots are drawn from a test corpus, so name one.")
        train = pd.concat([shelf.dealt(corpus, "train", spec, seed) for corpus in sources])
        tests = [shelf.dealt(corpus, spec.test_split, spec, seed) for corpus in targets or sources]
        pools = [shelf.dealt(corpus, "train", spec, seed) for corpus in targets if spec.few_shot]
        last_decision = decisions.last_decision(store)

    if empty := [corpus.name for corpus, rows in zip(targets, tests, strict=False) if rows.empty]:
        raise HateLensError(
            f"{quoted(empty)} has no labelled {spec.test_split} rows; import some as its {spec.test_split} split."
        )
    test = pd.concat(tests).sort_values("row", ignore_index=True)
    train = train.drop_duplicates(["family", "text"])
    variants = pd.concat([train.iloc[:0], *(_chosen(rows, spec) for rows in variants)])
    leaks = partial(leaking, test=test, spec=spec)
    overlap = int((train["key"].isin(test["key"]) | leaks(train)).sum())
    train, variants = train[~leaks(train)], variants[~leaks(variants)]
    if spec.size or spec.balanced:
        train = draw(train, spec.size, seed, balanced=spec.balanced, what="training rows")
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
    shots = rows.shots(spec, seed)  # Refuses too many shots before any work is done.
    if spec.shots_only:
        _labels(shots, test, spec.changed(train=spec.test), overlap)
    return rows


def _sources(shelf: Shelf, named: list[Corpus], shot_sources: list[Corpus]) -> tuple[list[Corpus], list[pd.DataFrame]]:
    """The corpora that give original rows, and the rows of each set of variants.

    A set of variants brings its originals along, unless they already come in through a sample, a new split or shots.
    """
    store, sources, variants = shelf.store, [corpus for corpus in named if corpus.kind != "variants"], []
    for corpus in (corpus for corpus in named if corpus.kind == "variants"):
        variants.append(shelf.rows(corpus, None))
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


def _chosen(variants: pd.DataFrame, spec: RunSpec) -> pd.DataFrame:
    reviewed = variants["status"] == "reviewed"
    if spec.variants == "unflagged":
        if variants["risk"].isna().any():
            raise HateLensError(
                f"{quoted(variants['corpus'][:1])} has not been checked for broken labels yet; flag it first."
            )
        return variants[reviewed | (variants["risk"] < RISKY)]
    return variants[reviewed] if spec.variants == "reviewed" else variants


def _labels(train: pd.DataFrame, test: pd.DataFrame, spec: RunSpec, overlap: int) -> list[str]:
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
