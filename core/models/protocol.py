"""What every classifier takes and gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from ..base import Progress, silent
from ..specs import HeadSpec
from .encoder import Encoder

Array = NDArray[Any]

State = tuple[dict[str, Any], dict[str, Array]]
"""A fitted model as JSON values and named arrays."""


@dataclass(frozen=True)
class TrainingSet:
    texts: Sequence[str]
    labels: NDArray[np.intp]
    """Each row's position in the run's list of labels."""
    classes: int
    groups: NDArray[np.intp]
    """Rows with the same number are a family or duplicates, and are held out together."""
    weights: NDArray[np.float64]
    languages: frozenset[str]
    """The languages that these rows cover well enough to learn their spelling."""

    def balanced_weights(self) -> NDArray[np.float64]:
        """Row weights under which every class counts the same, with their total unchanged."""
        per_class = np.bincount(self.labels, self.weights, self.classes)
        return np.asarray(self.weights * self.weights.sum() / (self.classes * per_class[self.labels]))


class Classifier(Protocol):
    def fit(self, rows: TrainingSet) -> Self: ...

    def predict_proba(self, texts: Sequence[str], languages: Sequence[str]) -> Array:
        """A row of class probabilities for each cleaned text, independent of the other texts."""

    def state(self) -> State: ...

    def restore(self, state: State) -> Self: ...


@dataclass(frozen=True)
class Setting:
    """What a classifier is made from."""

    encoder: Callable[[], Encoder]
    """Called only by models that need an encoder, so that the others download nothing."""
    model: str = "default"
    head: HeadSpec = field(default_factory=HeadSpec)
    seed: int = 0
    progress: Progress = silent
