"""The `best` preset: kernel models and fine-tuned top layers, which err on different texts."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np
from scipy.special import softmax

from ..registry import MODELS
from ..specs import ModelSpec, TuningSpec
from .encoder import Encoder
from .protocol import Array, Classifier, Setting, State, TrainingSet, nested, unnested

_TUNING = TuningSpec(rate=1e-4, hidden_dropout=0.1, attention_dropout=0.1, epochs=3)
_MEMBERS = {
    "default": ModelSpec(model="default"),
    "finetune-top": ModelSpec(model="finetune-top", tuning=_TUNING),
    "large": ModelSpec(model="large"),
    "second": ModelSpec(model="finetune-top", tuning=_TUNING.changed(rate=5e-5, top=8)),
}


class Mixture:
    """The mean of two log-probabilities: that of the kernel models together, and that of the tuned networks."""

    def __init__(self, setting: Setting) -> None:
        self._setting = setting
        self._members: dict[str, Classifier] = {
            name: MODELS[name].create(replace(setting, spec=_MEMBERS[name].changed(encoder=setting.spec.encoder)))
            for name in ("default", "finetune-top")
        }
        self._encoders: dict[str, Encoder] = {}
        """Of the members that have their own."""

    def fit(self, rows: TrainingSet) -> Self:
        for member, name in self._setting.spec.more_encoders.items():
            self._add(member, name)
        for classifier in self._members.values():
            classifier.fit(rows)
        return self

    def predict_proba(self, texts: Sequence[str], languages: Sequence[str]) -> Array:
        kernel, tuned = list[Array](), list[Array]()
        for name, member in self._members.items():
            side = tuned if _MEMBERS[name].model == "finetune-top" else kernel
            side.append(np.log(member.predict_proba(texts, languages) + 1e-9))
        return np.asarray(softmax((np.mean(kernel, axis=0) + np.mean(tuned, axis=0)) / 2, axis=1))

    def state(self) -> State:
        encoders = {member: {"name": one.name, "revision": one.fingerprint} for member, one in self._encoders.items()}
        return nested({name: member.state() for name, member in self._members.items()} | {"encoders": (encoders, {})})

    def restore(self, state: State) -> Self:
        parts = unnested(state)
        for member, encoder in parts.pop("encoders")[0].items():
            self._add(member, **encoder)
        for name, part in parts.items():
            self._members[name].restore(part)
        return self

    def _add(self, member: str, name: str, revision: str | None = None) -> None:
        """Its learning curve is not kept: a run has one for each seed."""
        spec, setting = _MEMBERS[member].changed(encoder=name), self._setting
        self._encoders[member] = encoder = setting.encoder().other(name, revision, MODELS[spec.model].instruction)
        memory = setting.memory.setdefault(member, {})
        own = replace(setting, encoder=lambda: encoder, spec=spec, on_epoch=lambda point: None, memory=memory)
        self._members[member] = MODELS[spec.model].create(own)
