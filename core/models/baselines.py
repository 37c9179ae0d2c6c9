"""What every score stands beside: two answers that ignore the text, and a bag-of-words SVM."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.svm import LinearSVC

from .calibration import calibrate, folds, probabilities
from .ngrams import Tfidf
from .protocol import Array, Setting, State, TrainingSet

_SVM_C = 3.5938  # Stappen, Brunn & Schuller (2020), section 4.2.
_FOLDS = 5


class Majority:
    """Gives every text the training rows' class shares, and so their commonest label."""

    def __init__(self, setting: Setting) -> None:
        self._shares: Array = np.empty(0)

    def fit(self, rows: TrainingSet) -> Self:
        self._shares = np.bincount(rows.labels, minlength=rows.classes) / len(rows.labels)
        return self

    def predict_proba(self, texts: Sequence[str], languages: Sequence[str]) -> Array:
        return np.tile(self._shares, (len(texts), 1))

    def state(self) -> State:
        return {}, {"shares": self._shares}

    def restore(self, state: State) -> Self:
        self._shares = state[1]["shares"]
        return self


class AlwaysHate(Majority):
    def fit(self, rows: TrainingSet) -> Self:
        self._shares = np.eye(rows.classes)[0]  # Hate is always the first label.
        return self


class Svm:
    """A linear SVM over TF-IDF word counts, calibrated on out-of-fold margins."""

    def __init__(self, setting: Setting) -> None:
        self._words = Tfidf("words")
        self._arrays: dict[str, Array] = {}

    def fit(self, rows: TrainingSet) -> Self:
        features = self._words.fit_transform(rows.texts)
        fold = folds(rows.groups, _FOLDS)
        held_out = np.zeros((len(fold), rows.classes))
        for held in np.unique(fold):
            if len(np.unique(rows.labels[fold != held])) == rows.classes:
                coefficients, intercepts = _fit_svm(features, rows, fold != held)
                held_out[fold == held] = features[fold == held] @ coefficients + intercepts
        coefficients, intercepts = _fit_svm(features, rows, fold >= 0)
        self._arrays = {
            "coefficients": coefficients,
            "intercepts": intercepts,
            "calibration": calibrate(held_out, rows.labels, rows.weights, offsets=False),
            "terms": self._words.terms,
            "idf": self._words.idf,
        }
        return self

    def predict_proba(self, texts: Sequence[str], languages: Sequence[str]) -> Array:
        scores = self._words.transform(texts) @ self._arrays["coefficients"] + self._arrays["intercepts"]
        return probabilities(scores, self._arrays["calibration"])

    def state(self) -> State:
        return {}, self._arrays

    def restore(self, state: State) -> Self:
        _, self._arrays = state
        self._words.restore(self._arrays["terms"], self._arrays["idf"])
        return self


def _fit_svm(features: Any, rows: TrainingSet, chosen: Array) -> tuple[Array, Array]:
    """Coefficients and intercepts with a column for each class, also where there are only two."""
    svm = LinearSVC(C=_SVM_C, random_state=0, max_iter=5000).fit(
        features[chosen], rows.labels[chosen], rows.weights[chosen]
    )
    signs = np.array([-1.0, 1.0]) if rows.classes == 2 else 1.0
    return svm.coef_.T * signs, svm.intercept_ * signs
