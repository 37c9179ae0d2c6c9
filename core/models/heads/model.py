"""Training a head with Adam and early stopping, and asking it."""

import copy
from collections.abc import Sequence
from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from ...registry import HEAD_PRESETS
from .. import hub
from ..calibration import calibrate, folds, probabilities
from ..encoder import batches_by_length
from ..protocol import Array, Setting, State, TrainingSet
from .networks import Network

_PATIENCE = 5
_TEXTS_FOR_STATISTICS = 1_000
_TOKENS_PER_BATCH = 4_096


class Head:
    """A tenth of the training rows, in whole families, is held out to choose the epoch and to calibrate."""

    def __init__(self, setting: Setting) -> None:
        self._setting, self._encoder, self._device = setting, setting.encoder(), hub.hardware()[0]
        self._preset = HEAD_PRESETS[setting.head.preset]
        self._layers = self._encoder.named_layers(setting.head.layers)
        self._arrays: dict[str, Array] = {}

    def fit(self, rows: TrainingSet) -> Self:
        raw = self._encoder.token_states(rows.texts, self._layers)
        self._arrays = _statistics(raw[:: len(raw) // _TEXTS_FOR_STATISTICS + 1])
        states, labels = self._standardised(raw), torch.tensor(rows.labels, device=self._device)
        del raw
        fold = folds(rows.groups, 10)
        learnt, held = np.flatnonzero(fold > 0), np.flatnonzero(fold == 0)
        torch.manual_seed(self._setting.seed)
        random, epochs = np.random.default_rng(self._setting.seed), self._setting.head.epochs
        self._build(states[0].shape[1], rows.classes)
        optimiser = torch.optim.Adam(self._network.parameters(), self._preset.rate, fused=True)
        losses: list[float] = []
        while len(losses) < epochs and (not losses or len(losses) - np.argmin(losses) <= _PATIENCE):
            self._setting.progress(
                f"Training seed {self._setting.seed + 1}, at most {epochs} epochs", len(losses) / epochs
            )
            self._network.train()
            for batch in _shuffled(learnt, [len(states[i]) for i in learnt], self._preset.batch, random):
                optimiser.zero_grad()
                torch.autograd.backward(cross_entropy(self._ask([states[i] for i in batch]), labels[batch]))
                optimiser.step()
            scores = self._scores([states[i] for i in held])
            losses.append(float(cross_entropy(scores, labels[held])))
            if np.argmin(losses) == len(losses) - 1:
                best, best_scores = copy.deepcopy(self._network.state_dict()), scores
        self._network.load_state_dict(best)
        self._arrays["calibration"] = calibrate(
            best_scores.cpu().numpy(), rows.labels[held], np.ones(len(held)), offsets=False
        )
        return self

    def predict_proba(self, texts: Sequence[str], languages: Sequence[str]) -> Array:
        scores = self._scores(self._standardised(self._encoder.token_states(texts, self._layers)))
        return probabilities(scores.cpu().numpy(), self._arrays["calibration"])

    def state(self) -> State:
        weights = {name: tensor.cpu().numpy() for name, tensor in self._network.state_dict().items()}
        return {"shape": self._shape}, weights | self._arrays

    def restore(self, state: State) -> Self:
        values, arrays = state
        self._build(*values["shape"])
        self._network.load_state_dict({name: torch.tensor(arrays[name]) for name in self._network.state_dict()})
        self._arrays = {name: arrays[name] for name in ("mean", "scale", "calibration")}
        return self

    def _build(self, width: int, classes: int) -> None:
        self._shape = width, classes
        self._network = Network(self._setting.model, width, classes, self._preset).to(self._device)

    def _standardised(self, states: list[Array]) -> list[Tensor]:
        """Raw states share one large component, beside which a head learns little but the commonest label."""
        mean, scale = (torch.tensor(self._arrays[name]) for name in ("mean", "scale"))
        kinds = (torch.arange(len(text)).clamp(max=1) for text in states)
        return [
            ((torch.tensor(text) - mean[kind]) / scale[kind]).clamp(-50, 50).half()
            for text, kind in zip(states, kinds, strict=True)
        ]

    def _ask(self, states: list[Tensor]) -> Tensor:
        padded = torch.nn.utils.rnn.pad_sequence(states, batch_first=True).to(self._device, torch.float32)
        mask = torch.arange(padded.shape[1]) < torch.tensor([len(text) for text in states])[:, None]
        scores: Tensor = self._network(padded, mask[..., None].to(self._device))
        return scores

    def _scores(self, states: list[Tensor]) -> Tensor:
        self._network.eval()
        scores = torch.empty(len(states), self._shape[1], device=self._device)
        with torch.no_grad():
            for batch in batches_by_length([len(text) for text in states], _TOKENS_PER_BATCH):
                scores[batch] = self._ask([states[i] for i in batch])
        return scores


def _statistics(states: list[Array]) -> dict[str, Array]:
    """A row for the first token, which differs far less between texts, and a row for the others."""
    parts = [np.concatenate([text[part] for text in states], dtype=np.float32) for part in (slice(1), slice(1, None))]
    return {
        "mean": np.array([part.mean(0) for part in parts]),
        "scale": np.array([part.std(0) + 1e-3 for part in parts]),
    }


def _shuffled(rows: Array, lengths: list[int], size: int, random: np.random.Generator) -> list[Array]:
    """Batches in random order, each of rows of roughly one length, so that little of it is padding."""
    ordered = rows[np.argsort(lengths * random.uniform(0.6, 1.4, len(rows)))]
    return [ordered[start : start + size] for start in random.permutation(range(0, len(rows), size))]
