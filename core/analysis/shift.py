"""Why a model does not transfer: how easily two sets of rows are told apart, and which phrases change their meaning."""

from dataclasses import dataclass

import numpy as np
lazy import pandas as pd

from ..base import HATE, SPLITS, HateLensError, Progress, quoted, silent
from ..corpora.splits import deal, duplicate_keys, related
from ..models import quick
from ..specs import ShiftSpec
from ..store.corpora import Corpus, find_corpus, get_corpus
from ..store.database import Store
from ..store.runs import Run
from ..text.languages import stop_words
from ..text.tokens import words
from . import features
from .scores import Array

_REPEATS = 10
_ROWS_PER_SIDE = 4_000
_LEAST_ROWS = 20
_LEAST_USES = 10
_PHRASES = 30
_Z = 1.96


@dataclass(frozen=True)
class PhraseShift:
    phrase: str
    rows: tuple[int, int]
    hate: tuple[float, float]
    """The share of hate among the rows that hold it, on each side."""
    low: float
    high: float
    """Newcombe's 95% interval for the second share less the first."""


@dataclass(frozen=True)
class Shift:
    sides: list[str]
    accuracy: float
    accuracy_sd: float
    chance: float
    confusion: list[list[float]]
    """True sides by predicted sides, as the mean over ten draws of equally many rows from each."""
    confusion_sd: list[list[float]]
    phrases: list[PhraseShift]

    @property
    def summary(self) -> str:
        return (
            f"A classifier tells the sides apart in {self.accuracy:.1%} ± {self.accuracy_sd:.1%} of rows; "
            f"chance is {self.chance:.0%}."
        )

    @property
    def confusion_lines(self) -> list[dict[str, str]]:
        return [
            {"True side": side}
            | {
                f"Taken for {other}": f"{mean:.0f} ({sd:.0f})"
                for other, mean, sd in zip(self.sides, means, sds, strict=True)
            }
            for side, means, sds in zip(self.sides, self.confusion, self.confusion_sd, strict=True)
        ]

    @property
    def phrase_lines(self) -> list[dict[str, str]]:
        return [
            {"Phrase": one.phrase}
            | {
                f"Hate in {side}": f"{hate:.0%} of {rows:,}"
                for side, hate, rows in zip(self.sides, one.hate, one.rows, strict=False)
            }
            | {
                "Change, 95% interval": (
                    f"{100 * (one.hate[1] - one.hate[0]):+.0f} ({100 * one.low:+.0f} to {100 * one.high:+.0f})"
                )
            }
            for one in self.phrases
        ]


def check_sides(store: Store, spec: ShiftSpec) -> list[tuple[Corpus, list[str]]]:
    if len(set(spec.sides)) < len(spec.sides):
        raise HateLensError("A side cannot be compared with itself; choose different corpora or splits.")
    sides: list[tuple[Corpus, list[str]]] = []
    for side in spec.sides:
        name, _, split = side.rpartition(":")
        splits = [str(split)] if split in SPLITS and not find_corpus(store, side) else []
        corpus = get_corpus(store, name if splits else side)
        if (rows := corpus.size(*splits)) < _LEAST_ROWS:
            raise HateLensError(
                f"A comparison needs at least {_LEAST_ROWS} rows on each side, and {quoted([side])} has {rows}."
            )
        sides.append((corpus, splits))
    return sides


def run_sides(store: Store, run: Run, tested: str) -> list[str]:
    """What a run learnt from and what it was tested on, as sides to compare."""
    source = features.with_originals(store, [get_corpus(store, run.spec.train[0])])[0]
    return [f"{source.name}:train", f"{tested}:{run.spec.test_split}"]


def compare(store: Store, spec: ShiftSpec, progress: Progress = silent) -> Shift:
    progress("Reading the texts", 0)
    parts = [features.gather(store, [corpus], splits) for corpus, splits in check_sides(store, spec)]
    rows = pd.concat([part.assign(side=side) for side, part in enumerate(parts)], ignore_index=True)
    tokens = [words(text) for text in quick.cleaned(rows)]
    matrices = _tell_apart(rows, tokens, len(parts), spec.seed, progress)
    accuracy = np.trace(matrices, axis1=1, axis2=2) / matrices.sum(axis=(1, 2))
    progress("Comparing phrases", 0)
    return Shift(
        list(spec.sides),
        float(accuracy.mean()),
        float(accuracy.std(ddof=1)),
        1 / len(parts),
        matrices.mean(axis=0).tolist(),
        matrices.std(axis=0, ddof=1).tolist(),
        _shifted_phrases(rows, tokens),
    )


def _tell_apart(rows: pd.DataFrame, tokens: list[list[str]], sides: int, seed: int, progress: Progress) -> Array:
    """Confusion matrices of a TF-IDF SVM that guesses each row's side (Rodriguez & Saynova 2020, table 4.14)."""
    from sklearn.feature_extraction.text import TfidfTransformer
    from sklearn.metrics import confusion_matrix
    from sklearn.svm import LinearSVC

    counts = features.count_terms([*row, "\n"] for row in tokens).matrix
    rows = rows.assign(group=related(duplicate_keys(rows["text"]), rows["family"]))
    each, matrices = min(_ROWS_PER_SIDE, rows["side"].value_counts().min()), []
    for repeat in range(_REPEATS):
        progress("Telling the sides apart", repeat / _REPEATS)
        drawn = rows.groupby("side").sample(each, random_state=seed + repeat)
        tested = deal(drawn["group"].to_numpy(), drawn["side"], seed + repeat, (0.8, 0, 0.2)) == "test"
        train, test = drawn[~tested], drawn[tested]
        if test.empty or train["side"].nunique() < sides:
            raise HateLensError("These sides hold too few different texts to be told apart.")
        weighting = TfidfTransformer(sublinear_tf=True).fit(counts[train.index])
        model = LinearSVC(C=0.5, random_state=0).fit(weighting.transform(counts[train.index]), train["side"])
        matrices.append(
            confusion_matrix(test["side"], model.predict(weighting.transform(counts[test.index])), labels=range(sides))
        )
    return np.array(matrices)


def _shifted_phrases(rows: pd.DataFrame, tokens: list[list[str]]) -> list[PhraseShift]:
    """Phrases of up to three words, by the z-score of the change in their share of hate."""
    rows = rows[(rows["side"] < 2) & rows["label"].notna()]
    hate, stops = (rows["label"] == HATE).to_numpy(), frozenset().union(*map(stop_words, rows["language"].unique()))
    if not hate.any():
        return []

    def phrases(row: list[str]) -> list[str]:
        spans = (
            (start, end)
            for start in range(len(row))
            if row[start] not in stops
            for end in range(start + 1, min(start + 3, len(row)) + 1)
        )
        return list({" ".join(row[start:end]) for start, end in spans if row[end - 1] not in stops})

    counts = features.count_terms(phrases(tokens[position]) for position in rows.index)
    on_side = np.array([(rows["side"] == side).to_numpy() for side in (0, 1)], dtype=float)
    common = np.flatnonzero((on_side @ counts.matrix).min(axis=0) >= _LEAST_USES)
    holds = counts.matrix[:, common].tocsc()
    uses, hateful = on_side @ holds, (on_side * hate) @ holds
    share, pooled = hateful / uses, hateful.sum(axis=0) / uses.sum(axis=0)
    z = np.abs(share[1] - share[0]) / np.sqrt(pooled * (1 - pooled) * (1 / uses).sum(axis=0) + 1e-12)
    low, high = _difference_interval(share, uses)

    found: list[PhraseShift] = []
    taken: list[set[int]] = []
    length = np.array([counts.terms[i].count(" ") for i in common])
    # Of a phrase and its own words, the phrase should come first.
    for i in np.argsort(-z * (1 + 0.1 * length), kind="stable"):
        holders = set(holds[:, [i]].indices)
        if all(len(holders & other) < 0.7 * len(holders | other) for other in taken):
            taken.append(holders)
            phrase, (before, after), (old, new) = (
                counts.terms[common[i]],
                uses[:, i].astype(int).tolist(),
                share[:, i].tolist(),
            )
            found.append(PhraseShift(str(phrase), (before, after), (old, new), float(low[i]), float(high[i])))
        if len(found) == _PHRASES:
            break
    return found


def _difference_interval(share: Array, uses: Array) -> tuple[Array, Array]:
    """Newcombe's interval for the second row of shares less the first, from each share's Wilson interval."""
    centre = (share + _Z**2 / (2 * uses)) / (1 + _Z**2 / uses)
    half = _Z * np.sqrt(share * (1 - share) / uses + _Z**2 / (4 * uses**2)) / (1 + _Z**2 / uses)
    below, above, change = share - (centre - half), centre + half - share, share[1] - share[0]
    return change - np.hypot(below[1], above[0]), change + np.hypot(above[1], below[0])
