"""Scores with bootstrap intervals, and paired differences."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..base import HATE
from ..store.runs import Estimate

Array = NDArray[Any]

RESAMPLES = 1_000


def scores_from_confusion(confusion: Array, labels: Sequence[str]) -> dict[str, Array]:
    """Scores in points from confusion matrices in the last two axes, true labels first.

    Precision and recall are those of the hate class or, if there is none, the mean over classes. As in scikit-learn,
    a mean is over the classes that occur among the true or the predicted labels.
    """
    hits = np.diagonal(confusion, axis1=-2, axis2=-1)
    actual, answered = confusion.sum(axis=-1), confusion.sum(axis=-2)
    classes = np.maximum((actual + answered > 0).sum(axis=-1), 1)
    by_class = {
        "precision": hits / np.maximum(answered, 1),
        "recall": hits / np.maximum(actual, 1),
        "hate_f1": 2 * hits / np.maximum(actual + answered, 1),
    }
    scores = {
        "macro_f1": by_class["hate_f1"].sum(axis=-1) / classes,
        "accuracy": hits.sum(axis=-1) / np.maximum(actual.sum(axis=-1), 1),
    }
    if HATE in labels:
        scores |= {name: values[..., labels.index(HATE)] for name, values in by_class.items()}
    else:
        scores |= {name: by_class[name].sum(axis=-1) / classes for name in ("precision", "recall")}
    return {name: 100 * values for name, values in scores.items()}


class Bootstrap:
    """Resamples the test rows once for all models and seeds, so that any two of them can be compared in pairs."""

    def __init__(self, truth: Array, answers: Mapping[str, Array], labels: Sequence[str]) -> None:
        """`answers` holds for each model a row of label positions for each seed, with -1 where it was not tested."""
        from scipy import sparse

        # Rows on which everything agrees are interchangeable, so only the count of each kind is resampled.
        kinds, counts = np.unique(np.vstack([truth, *answers.values()]), axis=1, return_counts=True)
        resampled = np.random.default_rng(0).multinomial(len(truth), counts / len(truth), RESAMPLES)
        weights = np.vstack([counts, resampled]).T.astype(float, order="C")
        size, at = len(labels), 1
        self.confusion: dict[str, Array] = {}
        self._scores: dict[str, dict[str, Array]] = {}
        for model, seeds in answers.items():
            given = kinds[at : at + len(seeds)]
            seed, kind = np.nonzero(given >= 0)
            cells = (seed * size + kinds[0, kind]) * size + given[seed, kind]
            tally = sparse.csr_array((np.ones(len(cells)), (cells, kind)), (len(seeds) * size * size, len(counts)))
            matrices = np.moveaxis((tally @ weights).reshape(len(seeds), size, size, -1), 3, 1)
            self.confusion[model] = matrices[:, 0].mean(axis=0)
            self._scores[model] = scores_from_confusion(matrices, labels)
            at += len(seeds)

    def scores(self, model: str) -> dict[str, Estimate]:
        return {metric: _estimate(values) for metric, values in self._scores[model].items()}

    def margin(self, model: str, other: str, metric: str = "macro_f1") -> Estimate:
        return _estimate(self._scores[model][metric] - self._scores[other][metric])


def _estimate(values: Array) -> Estimate:
    """`values` has a row for each seed, with the observed score first and the resampled ones after it."""
    low, high = np.percentile(values[:, 1:].mean(axis=0), [2.5, 97.5])
    sd = float(values[:, 0].std(ddof=1)) if len(values) > 1 else None
    return Estimate(float(values[:, 0].mean()), float(low), float(high), sd)


def reliability(chances: Array, happened: Array) -> tuple[Array, float]:
    """The mean probability and the true share in each of ten bins that has rows, and the expected calibration error."""
    bins = np.minimum((chances * 10).astype(int), 9)
    rows, said, found = (np.bincount(bins, weights, 10) for weights in (None, chances, happened))
    return np.array([said, found])[:, rows > 0] / rows[rows > 0], float(np.abs(said - found).sum() / len(chances))
