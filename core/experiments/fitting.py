"""Fitting and testing models on a run's trials. It needs no workspace, so it is also what a Dask worker does."""

import hashlib
import shutil
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ..base import Progress
from ..models.encoder import Encoder
from ..models.protocol import Array, Classifier, Setting, TrainingSet
from ..registry import MODELS
from ..specs import ModelSpec

Probabilities = dict[tuple[str, int], Array]
"""The test rows' probabilities, by model and seed."""

_MANY_ROWS = 5_000  # From here on, the kernel needs the memory that the encoder holds.


def setting_for(spec: ModelSpec, cache_folder: Path, progress: Progress, checkpoints: Path) -> Setting:
    own = ModelSpec(**spec.model_dump(include=set(ModelSpec.model_fields)))
    encoder = cache(lambda: Encoder(spec.encoder_name, cache_folder, progress, None, MODELS[spec.model].instruction))
    return Setting(encoder, own, progress=progress, checkpoints=checkpoints)


def fit_and_test(
    setting: Setting, models: Sequence[str], trials: Sequence[dict[str, Any]]
) -> tuple[Classifier, Probabilities]:
    """The first seed's first model, and the answers of each model for each seed."""
    if MODELS[setting.spec.model].reads == "means":
        setting.encoder().prepare([text for trial in trials for text in (*trial["texts"], *trial["test"][0])])
        if len(trials[0]["texts"]) > _MANY_ROWS:
            setting.encoder().unload()
    probabilities: Probabilities = {}
    for seed, trial in enumerate(trials):
        arrays: dict[str, Any] = {name: np.array(trial[name]) for name in ("labels", "groups", "weights")}
        rows = TrainingSet(**{name: value for name, value in trial.items() if name != "test"} | arrays)
        for position, name in enumerate(models):
            setting.progress("Training and testing", (seed + position / len(models)) / len(trials))
            classifier = MODELS[name].create(replace(setting, spec=setting.spec.changed(model=name), seed=seed))
            classifier.fit(rows)
            if trial["test"][0]:
                probabilities[name, seed] = classifier.predict_proba(*trial["test"]).astype(np.float32)
            if seed == position == 0:
                kept = classifier
    return kept, probabilities


def fit_cell(payload: dict[str, Any], cache_folder: Path, progress: Progress) -> dict[str, Any]:
    """`answers` has each model's label positions, seed by seed."""
    start, trials = time.monotonic(), payload["trials"]
    setting = setting_for(
        ModelSpec(**payload["spec"]), cache_folder, progress, checkpoint_folder(cache_folder, payload["key"])
    )
    _, found = fit_and_test(setting, payload["models"], trials)
    shutil.rmtree(str(setting.checkpoints), ignore_errors=True)
    answers = {
        name: [found[name, seed].argmax(axis=1).tolist() for seed in range(len(trials))] for name in payload["models"]
    }
    return {"answers": answers, "seconds": time.monotonic() - start}


def checkpoint_folder(cache_folder: Path, name: str) -> Path:
    return cache_folder / "checkpoints" / hashlib.sha256(name.encode()).hexdigest()[:24]
