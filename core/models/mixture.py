"""The `best` preset: the default model and fine-tuned top layers, which err on different texts."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np
from scipy.special import softmax

from ..registry import MODELS
from ..specs import TuningSpec
from .protocol import Array, Classifier, Setting, State, TrainingSet, nested, unnested

_TUNING = TuningSpec(rate=1e-4, hidden_dropout=0.1, attention_dropout=0.1, epochs=3)
_SECOND_TUNING = _TUNING.changed(rate=5e-5, top=8)


class Mixture:
    """The mean of two log-probabilities: the default model's, and that of the tuned networks together."""

    def __init__(self, setting: Setting) -> None:
        self._setting = setting
        self._members: dict[str, Classifier] = {
            name: MODELS[name].create(replace(setting, spec=setting.spec.changed(model=name, tuning=_TUNING)))
            for name in ("default", "finetune-top")
        }
        self._second: dict[str, str] = {}

    def fit(self, rows: TrainingSet) -> Self:
        if name := self._setting.spec.second_encoder:
            self._add_second(name)
        for member in self._members.values():
            member.fit(rows)
        return self

    def predict_proba(self, texts: Sequence[str], languages: Sequence[str]) -> Array:
        kernel, *tuned = (np.log(member.predict_proba(texts, languages) + 1e-9) for member in self._members.values())
        return np.asarray(softmax((kernel + np.mean(tuned, axis=0)) / 2, axis=1))

    def state(self) -> State:
        parts = {name: member.state() for name, member in self._members.items()}
        return nested(parts | {"second encoder": (self._second, {})})

    def restore(self, state: State) -> Self:
        parts = unnested(state)
        if second := parts.pop("second encoder")[0]:
            self._add_second(**second)
        for name, part in parts.items():
            self._members[name].restore(part)
        return self

    def _add_second(self, name: str, revision: str | None = None) -> None:
        """Its learning curve is not kept: a run has one for each seed."""
        encoder = self._setting.encoder().other(name, revision)
        spec = self._setting.spec.changed(model="finetune-top", encoder=name, tuning=_SECOND_TUNING)
        own = replace(self._setting, encoder=lambda: encoder, spec=spec, on_epoch=lambda point: None)
        self._members["second"] = MODELS[spec.model].create(own)
        self._second = {"name": name, "revision": encoder.fingerprint}
