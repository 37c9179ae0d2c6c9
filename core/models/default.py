"""The default model: kernel ridge regression over a frozen encoder, with character n-grams within a language."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from . import ridge
from .calibration import calibrate, probabilities
from .ngrams import Tfidf
from .protocol import Array, Setting, State, TrainingSet

_NGRAM_SCALE = 0.5**0.5  # The n-gram kernel counts half.
_BLOCK = 2_000


class KernelModel:
    """Keeps two fits. `within` adds character n-grams, and serves the languages of the training rows.
    `across` uses the encoder alone and serves all others. It takes the classes as equally likely, because
    the training rows say nothing about the share of hate in another language.
    """

    def __init__(self, setting: Setting) -> None:
        self._encoder = setting.encoder()
        self._ngrams = Tfidf("characters")
        self._arrays: dict[str, Array] = {}
        self._languages: list[str] = []
        self.held_out: Array | None = None
        """After `fit`: each training row's probabilities from a fit that saw nothing of its group."""

    def fit(self, rows: TrainingSet) -> Self:
        vectors = self._encoder.encode(rows.texts)
        mean = vectors.mean(axis=0, dtype=np.float64).astype(np.float32)
        squares = sum(
            ((block - mean) ** 2).sum(axis=0) for block in np.array_split(vectors, len(vectors) // _BLOCK + 1)
        )
        self._arrays = {"mean": mean, "scale": np.sqrt(squares / len(vectors)) + 1e-6}
        self._languages = sorted(rows.languages)
        solver = ridge.solver(self._standardise(vectors))
        targets = 2 * np.eye(rows.classes, dtype=np.float32)[rows.labels] - 1
        weights = rows.balanced_weights()

        across = solver.solve(targets, weights, rows.groups)
        within = solver.solve(targets, weights, rows.groups, self._ngrams.fit_transform(rows.texts) * _NGRAM_SCALE)
        assert within.sparse_coefficients is not None
        self._arrays |= {
            "basis": solver.basis,
            "across": across.coefficients,
            "across_calibration": calibrate(across.held_out, rows.labels, weights, offsets=False),
            "within": within.coefficients,
            "within_ngrams": within.sparse_coefficients * _NGRAM_SCALE,
            "within_calibration": calibrate(within.held_out, rows.labels, rows.weights, offsets=True),
            "idf": self._ngrams.idf,
        }
        self.held_out = probabilities(within.held_out, self._arrays["within_calibration"])
        return self

    def predict_proba(self, texts: Sequence[str], languages: Sequence[str]) -> Array:
        arrays, vectors = self._arrays, self._standardise(self._encoder.encode(texts))
        known = np.isin(languages, self._languages)
        result = np.empty((len(texts), arrays["across"].shape[1]))
        for start in range(0, len(texts), _BLOCK):
            block = slice(start, start + _BLOCK)
            similarity = ridge.kernel(vectors[block], arrays["basis"])
            result[block] = probabilities(similarity @ arrays["across"], arrays["across_calibration"])
            if known[block].any():
                scores = similarity @ arrays["within"] + self._ngrams.transform(texts[block]) @ arrays["within_ngrams"]
                result[block][known[block]] = probabilities(scores, arrays["within_calibration"])[known[block]]
        return result

    def state(self) -> State:
        return {"languages": self._languages, "terms": self._ngrams.terms}, self._arrays

    def restore(self, state: State) -> Self:
        values, self._arrays = state
        self._languages = values["languages"]
        self._ngrams.restore(values["terms"], self._arrays["idf"])
        return self

    def _standardise(self, vectors: Array) -> Array:
        """In place, by the training rows' statistics alone."""
        vectors -= self._arrays["mean"]
        vectors /= self._arrays["scale"]
        vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None] + 1e-12
        return vectors
