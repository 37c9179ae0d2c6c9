"""Training a network with Adam: early stopping, learning curves, and going on after an interruption."""

import json
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from .batches import batches_by_length, shuffled_batches
from .calibration import calibrate, folds
from .protocol import Array, Epoch, Setting, TrainingSet

CHECKPOINT_SECONDS = 60.0
_TOKENS_PER_BATCH = 2_048

Ask = Callable[[list[Tensor]], Tensor]
"""From some texts' inputs to their class scores."""


@dataclass(frozen=True)
class Plan:
    rate: float
    batch: int
    epochs: int
    patience: int
    """A tenth of the rows, in whole families, is held out to choose the epoch and to calibrate. Not so with 0."""
    gentle: bool = False
    """For pretrained weights: the rate rises and then falls, and gradients are clipped."""


@dataclass
class _Standing:
    """How far training has come."""

    step: int = 0
    losses: list[float] = field(default_factory=list)
    """Of this epoch's batches."""
    curve: list[Epoch] = field(default_factory=list)
    calibration: list[float] = field(default_factory=list)


def learn(network: nn.Module, ask: Ask, inputs: list[Tensor], rows: TrainingSet, plan: Plan, setting: Setting) -> Array:
    """Leave the network at its best epoch, and give the calibration of its scores."""
    weights = {name: weight for name, weight in network.named_parameters() if weight.requires_grad}
    optimiser = torch.optim.Adam(weights.values(), plan.rate, fused=True)
    held = folds(rows.groups, 10) == 0 if plan.patience else np.zeros(len(inputs), bool)
    learnt, labels, seed = np.flatnonzero(~held), torch.tensor(rows.labels), setting.seed
    lengths, per_epoch = np.array([len(inputs[i]) for i in learnt]), -(-len(learnt) // plan.batch)
    file = setting.checkpoints and setting.checkpoints / rows.digest(setting.spec.model_dump(), seed)
    now, best = _resume(file, weights, optimiser) or (_Standing(calibration=[1.0] + [0.0] * rows.classes), {})
    title, saved = f"Training seed {seed + 1}, at most {plan.epochs} epochs", time.monotonic()
    for point in now.curve:
        setting.on_epoch(point)

    while len(now.curve) < plan.epochs and _epochs_without_gain(now.curve) < (plan.patience or 1):
        network.train()
        epoch = len(now.curve)
        for batch in shuffled_batches(lengths, plan.batch, np.random.default_rng([seed, epoch]))[len(now.losses) :]:
            setting.progress(title, share := now.step / (per_epoch * plan.epochs))
            torch.manual_seed(seed * 1_000_003 + now.step)  # So that a resumed run drops out what this one would.
            found = ask([inputs[i] for i in learnt[batch]])
            loss = cross_entropy(found, labels[learnt[batch]].to(found.device))
            torch.autograd.backward(loss)
            if plan.gentle:
                warm_up = min(per_epoch, per_epoch * plan.epochs / 10)
                optimiser.param_groups[0]["lr"] = plan.rate * min((now.step + 1) / warm_up, 1 - share)
                nn.utils.clip_grad_norm_(weights.values(), 1.0, foreach=True)
            optimiser.step()
            optimiser.zero_grad()
            now.step += 1
            now.losses.append(loss.item())
            if file and time.monotonic() - saved > CHECKPOINT_SECONDS:
                _save(file, now, weights, best, optimiser)
                saved = time.monotonic()

        point = {"seed": seed, "epoch": epoch + 1, "training_loss": float(np.mean(now.losses))}
        now.losses = []
        now.curve.append(point)
        if held.any():
            judged, truth = scores(network, ask, [inputs[i] for i in np.flatnonzero(held)]), rows.labels[held]
            point["held_out_loss"] = float(cross_entropy(torch.tensor(judged), torch.tensor(truth)))
            point["held_out_accuracy"] = 100 * float((judged.argmax(axis=1) == truth).mean())
            if not _epochs_without_gain(now.curve):
                best = {name: weight.detach().clone() for name, weight in weights.items()}
                now.calibration = calibrate(judged, truth, np.ones(len(truth)), offsets=False).tolist()
        setting.on_epoch(point)

    network.load_state_dict(best, strict=False)
    if file and file.exists():  # A finished seed need not be done again if a later one is interrupted.
        _save(file, now, weights, {}, None)
    return np.array(now.calibration)


def scores(network: nn.Module, ask: Ask, inputs: list[Tensor]) -> Array:
    network.eval()
    batches = list(batches_by_length([len(text) for text in inputs], _TOKENS_PER_BATCH))
    with torch.no_grad():
        found = torch.cat([ask([inputs[i] for i in batch]) for batch in batches]).cpu().numpy()
    return np.asarray(found[np.argsort(np.concatenate(batches))])


def _epochs_without_gain(curve: list[Epoch]) -> int:
    losses = [point["held_out_loss"] for point in curve if "held_out_loss" in point]
    return len(losses) - 1 - int(np.argmin(losses)) if losses else 0


def _save(
    file: Path, now: _Standing, weights: dict[str, Any], best: dict[str, Tensor], optimiser: torch.optim.Adam | None
) -> None:
    tensors = {f"best {name}": weight for name, weight in best.items()}
    for name, weight in weights.items():
        moments = optimiser.state.get(weight, {}) if optimiser else {}
        tensors |= {f"{part} {name}": tensor for part, tensor in {"now": weight.detach(), **moments}.items()}
    file.parent.mkdir(parents=True, exist_ok=True)
    save_file(tensors, draft := file.with_suffix(".draft"), {"standing": json.dumps(asdict(now))})
    draft.replace(file)


def _resume(
    file: Path | None, weights: dict[str, Any], optimiser: torch.optim.Adam
) -> tuple[_Standing, dict[str, Tensor]] | None:
    if not (file and file.exists()):
        return None
    best = {}
    try:
        with safe_open(file, "pt") as stored:
            now, tensors = _Standing(**json.loads(stored.metadata()["standing"])), stored.get_tensors()
    except SafetensorError:
        return None
    for key, tensor in tensors.items():
        part, name = key.split(" ")
        tensor = tensor.to(weights[name].device, copy=True)
        if part == "now":
            weights[name].data.copy_(tensor)
        elif part == "best":
            best[name] = tensor
        else:
            optimiser.state[weights[name]][part] = tensor
    return now, best
