"""The parts of the default model: the space in which it compares texts, and one fit in that space."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from scipy import sparse
lazy import pandas as pd

from ..base import ASSETS
from ..text.cleaning import clean
from . import ridge
from .calibration import calibrate, folds
from .encoder import Encoder
from .ngrams import Tfidf
from .protocol import Array, State, TrainingSet

_SAMPLE_ROWS = 60
_FEW_ROWS = 2_000
_NEIGHBOURS = 10
_PROBES = 300
_BLOCK = 2_000


@dataclass(frozen=True)
class Space:
    """Vectors standardised by the training rows alone, without the directions that tell languages apart, and at
    unit length. Those directions come from the bundled sample, and never from the texts that are scored."""

    arrays: dict[str, Array]

    @classmethod
    def of(cls, encoder: Encoder, texts: Sequence[str], *, ignore_language: bool) -> Space:
        vectors = encoder.encode(texts)
        mean = vectors.mean(axis=0, dtype=np.float64).astype(np.float32)
        vectors -= mean
        scale = np.sqrt(np.einsum("ij,ij->j", vectors, vectors) / len(vectors)) + 1e-6
        directions = np.empty((len(mean), 0), np.float32)
        if ignore_language:
            centres = encoder.encode(ordinary_texts()).reshape(-1, _SAMPLE_ROWS, len(mean)).mean(axis=1) / scale
            directions = np.linalg.qr((centres[1:] - centres[0]).T)[0]
        return cls({"mean": mean, "scale": scale, "directions": directions})

    def place(self, vectors: Array) -> Array:
        """Changes `vectors`."""
        mean, scale, directions = (self.arrays[name] for name in ("mean", "scale", "directions"))
        for block in np.array_split(vectors, len(vectors) // _BLOCK + 1):
            block -= mean
            block /= scale
            block -= (block @ directions) @ directions.T
            block /= np.sqrt(np.einsum("ij,ij->i", block, block))[:, None] + 1e-12
        return vectors


@dataclass(frozen=True)
class Shape:
    """The kernel is exp(sharpness * (x.y - 1)), plus a weighted linear kernel for each unit of n-grams."""

    sharpness: float
    penalty: float
    ngrams: dict[Any, float]
    constant: float = 0.0
    caution: float = 1.0
    """A factor on the calibrated scores. New texts have fewer near twins in training than held-out rows have."""
    telling: bool = False
    """Whether n-grams are weighted by how well they tell the labels apart."""
    decoy: bool = False
    """The n-grams are fitted and then dropped. They soak up what only this corpus's wording explains."""


class KernelFit:
    held_out: Array
    landmarks: Array | slice

    def __init__(self, values: dict[str, Any], arrays: dict[str, Array]) -> None:
        self._values, self._arrays, self.calibration = values, arrays, arrays["calibration"]

    @classmethod
    def of(
        cls, shape: Shape, vectors: Array, rows: TrainingSet, so_far: Array | None = None, *, knows_shares: bool = False
    ) -> KernelFit:
        """Class-balanced. With `so_far`, it learns what is left between those scores and the labels."""
        targets = 2 * np.eye(rows.classes, dtype=np.float32)[rows.labels] - 1 - (0 if so_far is None else so_far)
        weights, arrays = rows.balanced_weights(), dict[str, Array]()
        factors = [weight**0.5 for weight in (*shape.ngrams.values(), shape.constant)]
        # Telling weights have seen the labels, which makes held-out scores too sure. So a large set hides some labels
        # from the weights and calibrates on those rows, and a small one calibrates on a fit without the weights.
        hidden, shown, blocks = np.ones(len(targets), bool), None, []
        if shape.telling:
            hidden = (folds(rows.groups, 5) == 0) & (len(targets) > _FEW_ROWS)
            shown = np.where(hidden, -1, rows.labels)
        for unit in shape.ngrams:
            blocks.append((ngrams := Tfidf(unit)).fit_transform(rows.texts, shown))
            arrays |= {f"{unit} terms": ngrams.terms, f"{unit} idf": ngrams.idf}
        blocks.append(sparse.csr_array(np.ones((len(targets), 1), np.float32)))
        linear = sparse.hstack([block * factor for block, factor in zip(blocks, factors, strict=True)], format="csr")
        found = ridge.solve(vectors, linear, targets, weights / shape.penalty, rows.groups, shape.sharpness)
        ends = np.cumsum([block.shape[1] for block in blocks])[:-1]
        for name, factor, part in zip([*shape.ngrams, "constant"], factors, np.split(found.linear, ends), strict=True):
            arrays[name] = part * factor
        if shape.decoy:
            arrays = {"constant": np.average(linear @ found.linear, axis=0, weights=weights).astype(np.float32)}
        arrays |= {"basis": vectors[found.landmarks], "coefficients": found.coefficients}
        if hidden.any():
            shares = (rows.weights if knows_shares else weights)[hidden]
            calibration = calibrate(found.held_out[hidden], rows.labels[hidden], shares, offsets=knows_shares)
            calibration *= shape.caution
        else:
            calibration = cls.of(replace(shape, telling=False), vectors, rows, knows_shares=knows_shares).calibration
        arrays["calibration"] = calibration
        fit = cls({"sharpness": shape.sharpness, "ngrams": [] if shape.decoy else list(shape.ngrams)}, arrays)
        fit.held_out, fit.landmarks = found.held_out, found.landmarks
        return fit

    def straighten(self, ordinary: Array, ordinary_texts: Sequence[str], vectors: Array, groups: Array) -> None:
        """A corpus's hate has few topics, so a fit calls whatever it does not know harmless. Measure that lean on
        ordinary texts, and take it off a text's scores the less the text is like the training rows' `vectors`."""
        arrays, probed = self._arrays, slice(None, None, len(vectors) // _PROBES + 1)
        probes = ridge.kernel(vectors[probed], arrays["basis"], self._values["sharpness"])
        probes[groups[probed, None] == groups[self.landmarks]] = probes.min()  # Kin are no neighbours.
        self._values["familiar"] = max(1e-3, float(np.median(self._likeness(probes))))
        # Texts like the training rows keep their mean score, and so their calibration.
        usual = min(0.5, float(self._strangeness(probes).mean()))
        arrays["lean"] = self.scores(ordinary, ordinary_texts).mean(axis=0) / (1 - usual)
        arrays["constant"] = arrays["constant"] + usual * arrays["lean"]

    def scores(self, vectors: Array, texts: Sequence[str]) -> Array:
        arrays = self._arrays
        kernel = ridge.kernel(vectors, arrays["basis"], self._values["sharpness"])
        scores = kernel @ arrays["coefficients"]
        if "lean" in arrays:
            scores -= self._strangeness(kernel)[:, None] * arrays["lean"]
        for unit in self._values["ngrams"]:
            ngrams = Tfidf(unit).restore(arrays[f"{unit} terms"], arrays[f"{unit} idf"])
            scores += ngrams.transform(texts) @ arrays[unit]
        return np.asarray(scores + arrays["constant"])

    def state(self) -> State:
        return self._values, dict(self._arrays)

    def _strangeness(self, kernel: Array) -> Array:
        """From 0 at the training rows' own likeness to 1 at half of it."""
        return np.asarray(np.clip(2 - 2 * self._likeness(kernel) / self._values["familiar"], 0, 1))

    def _likeness(self, kernel: Array) -> Array:
        """The mean cosine to the nearest training rows."""
        nearest = np.partition(kernel, -(count := min(_NEIGHBOURS, kernel.shape[1])), axis=1)[:, -count:]
        return np.asarray(1 + np.log(nearest).mean(axis=1) / self._values["sharpness"])


@cache
def ordinary_texts() -> list[str]:
    """Equally many texts in each language of the bundled sample."""
    return [
        text
        for tag in ("en", "es", "ar", "pt", "id")
        for texts in [pd.read_csv(ASSETS / "sample" / f"{tag}.tsv", sep="\t", nrows=_SAMPLE_ROWS)["text"]]
        for text in clean(texts, [tag] * _SAMPLE_ROWS)
    ]
