"""A head over an encoder's token states, as a classifier."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import torch
from torch import Tensor

from ...registry import HEAD_PRESETS
from .. import hub
from ..any_network import padded
from ..calibration import probabilities
from ..learning import Plan, learn, scores
from ..protocol import Array, Setting, State, TrainingSet
from .networks import Network

_PATIENCE = 5
_TEXTS_FOR_STATISTICS = 1_000
_TEXTS_AT_ONCE = 2_000


class Head:
    def __init__(self, setting: Setting) -> None:
        self._setting, self._device = setting, hub.hardware()[0]
        self._preset = HEAD_PRESETS[setting.spec.head.preset]
        self._arrays: dict[str, Array] = {}

    def fit(self, rows: TrainingSet) -> Self:
        raw = self._read(rows.texts, rows.languages)
        self._arrays = _statistics(raw[:: len(raw) // _TEXTS_FOR_STATISTICS + 1])
        states = self._standardised(raw)
        torch.manual_seed(self._setting.seed)
        self._build(states[0].shape[1], rows.classes)
        plan = Plan(self._preset.rate, self._preset.batch, self._setting.spec.head.epochs, _PATIENCE)
        self._arrays["calibration"] = learn(self._network, self._ask, states, rows, plan, self._setting)
        return self

    def predict_proba(self, texts: Sequence[str], languages: Sequence[str]) -> Array:
        blocks = (slice(start, start + _TEXTS_AT_ONCE) for start in range(0, len(texts), _TEXTS_AT_ONCE))
        found = [
            scores(self._network, self._ask, self._standardised(self._read(texts[block], languages[block])))
            for block in blocks
        ]
        return probabilities(np.concatenate(found), self._arrays["calibration"])

    def state(self) -> State:
        weights = {name: tensor.cpu().numpy() for name, tensor in self._network.state_dict().items()}
        return {"shape": self._shape}, weights | self._arrays

    def restore(self, state: State) -> Self:
        values, arrays = state
        self._build(*values["shape"])
        self._network.load_state_dict({name: torch.tensor(arrays[name]) for name in self._network.state_dict()})
        self._arrays = {name: arrays[name] for name in ("mean", "scale", "calibration")}
        return self

    def _read(self, texts: Sequence[str], languages: Sequence[str]) -> list[Array]:
        encoder = self._setting.encoder()
        return encoder.token_states(texts, encoder.named_layers(self._setting.spec.head.layers))

    def _build(self, width: int, classes: int) -> None:
        self._shape, name = (width, classes), self._setting.spec.model.removeprefix("vectors-")
        self._network = Network(name, width, classes, self._preset).to(self._device)

    def _standardised(self, states: list[Array]) -> list[Tensor]:
        """Raw states share one large component, beside which a head learns little but the commonest label.

        Empties `states`, so that they are not held twice.
        """
        mean, scale = (torch.tensor(self._arrays[name]) for name in ("mean", "scale"))
        result = []
        while states:
            text = torch.tensor(states.pop())
            kind = torch.arange(len(text)).clamp(max=1)
            result.append(((text - mean[kind]) / scale[kind]).clamp(-50, 50).half())
        return result[::-1]

    def _ask(self, states: list[Tensor]) -> Tensor:
        joined, mask = padded(states, self._device)
        found: Tensor = self._network(joined.float(), mask[..., None])
        return found


def _statistics(states: list[Array]) -> dict[str, Array]:
    """A row for the first token, which differs far less between texts, and a row for the others."""
    parts = [np.concatenate([text[part] for text in states], dtype=np.float32) for part in (slice(1), slice(1, None))]
    return {
        "mean": np.array([part.mean(0) for part in parts]),
        "scale": np.array([part.std(0) + 1e-3 for part in parts]),
    }
