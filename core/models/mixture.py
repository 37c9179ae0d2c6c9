"""The `best` preset: the default model and the encoder's top layers fine-tuned, which err on different texts."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np
from scipy.special import softmax

from ..registry import MODELS
from ..specs import TuningSpec
from .protocol import Array, Classifier, Setting, State, TrainingSet, nested, unnested

_TUNING = TuningSpec(rate=1e-4, hidden_dropout=0.1, attention_dropout=0.1, epochs=3)


class Mixture:
    """The mean of its members' log-probabilities."""

    def __init__(self, setting: Setting) -> None:
        self.members: dict[str, Classifier] = {
            name: MODELS[name].create(replace(setting, spec=setting.spec.changed(model=name, tuning=_TUNING)))
            for name in ("default", "finetune-top")
        }

    def fit(self, rows: TrainingSet) -> Self:
        for member in self.members.values():
            member.fit(rows)
        return self

    def predict_proba(self, texts: Sequence[str], languages: Sequence[str]) -> Array:
        logs = [np.log(member.predict_proba(texts, languages) + 1e-9) for member in self.members.values()]
        return np.asarray(softmax(np.mean(logs, axis=0), axis=1))

    def state(self) -> State:
        return nested({name: member.state() for name, member in self.members.items()})

    def restore(self, state: State) -> Self:
        for name, part in unnested(state).items():
            self.members[name].restore(part)
        return self
