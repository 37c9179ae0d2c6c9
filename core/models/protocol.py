"""What every classifier takes and gives."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from ..base import Progress, silent
from ..specs import ModelSpec
from .encoder import Encoder

Array = NDArray[Any]

State = tuple[dict[str, Any], dict[str, Array]]
"""A fitted model as JSON values and named arrays."""

Epoch = dict[str, float]
"""A point of a learning curve: `seed`, `epoch`, `training_loss` and, with rows held out, their loss and accuracy."""


@dataclass(frozen=True)
class TrainingSet:
    texts: Sequence[str]
    labels: NDArray[np.intp]
    """Each row's position in the run's list of labels."""
    classes: int
    groups: NDArray[np.intp]
    """Rows with the same number are a family or duplicates, and are held out together."""
    weights: NDArray[np.float64]
    languages: Sequence[str]
    shots: int = 0
    """How many of the rows, at the end, are few-shot rows from the target."""

    def balanced_weights(self) -> NDArray[np.float64]:
        """Row weights under which every class counts the same, with their total unchanged."""
        per_class = np.bincount(self.labels, self.weights, self.classes)
        return np.asarray(self.weights * self.weights.sum() / (self.classes * per_class[self.labels]))

    def part(self, rows: Array) -> TrainingSet:
        texts, languages = [self.texts[i] for i in rows], [self.languages[i] for i in rows]
        return TrainingSet(texts, self.labels[rows], self.classes, self.groups[rows], self.weights[rows], languages)

    def digest(self, *more: object) -> str:
        content = [list(self.texts), list(self.languages), self.labels.tolist(), self.groups.tolist(), more]
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:24]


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
    spec: ModelSpec = field(default_factory=ModelSpec)
    seed: int = 0
    progress: Progress = silent
    on_epoch: Callable[[Epoch], None] = lambda point: None
    checkpoints: Path | None = None
    """Where a long training keeps what it has done."""
    memory: dict[str, Any] = field(default_factory=dict)
    """Lasts from seed to seed, for work that they share."""


def nested(parts: dict[str, State]) -> State:
    """Several states as one."""
    arrays = {f"{name}/{key}": array for name, (_, own) in parts.items() for key, array in own.items()}
    return {name: values for name, (values, _) in parts.items()}, arrays


def unnested(state: State) -> dict[str, State]:
    values, arrays = state
    return {
        name: (own, {key.partition("/")[2]: array for key, array in arrays.items() if key.startswith(f"{name}/")})
        for name, own in values.items()
    }
