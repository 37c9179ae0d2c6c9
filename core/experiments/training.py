"""One run: fit a model and its baselines, test them, and store the result."""

import json
import shutil
import uuid
from dataclasses import replace
from importlib.metadata import version

import numpy as np
lazy import pandas as pd

from ..base import HATE, HateLensError, Progress, silent
from ..corpora.writing import replacing
from ..models.protocol import Epoch
from ..models.saved import Predictor, Recipe
from ..registry import MODELS
from ..specs import RunSpec, TrainSpec
from ..store.database import Store
from ..store.runs import EVERY_SEED, Run, Summary, get_run, require_free_run_name, save_run
from . import scoring
from .fitting import checkpoint_folder, fit_and_test, setting_for
from .hatecheck import is_hatecheck
from .portable import corpus_terms, describe
from .rows import Shelf, gather_rows
from .trials import Trial, redraws_training, translation_target, trials

_LIBRARIES = ("torch", "transformers", "scikit-learn", "numpy", "scipy")
_CURVES = "curves.json"


def check_training(store: Store, spec: TrainSpec) -> None:
    require_free_run_name(store, spec.name)
    check_run(Shelf(store), spec)


def check_run(shelf: Shelf, spec: RunSpec) -> None:
    """Refuse a run that cannot be done, without loading a model or changing anything."""
    rows = gather_rows(shelf, spec)
    translation_target(rows, spec)
    if spec.model == "always-hate" and HATE not in rows.labels:
        raise HateLensError("No training row is labelled 'hate', so the model always-hate has nothing to answer.")


def train(store: Store, spec: TrainSpec, progress: Progress = silent) -> Run:
    progress("Collecting the rows", 0)
    require_free_run_name(store, spec.name)
    check_run(shelf := Shelf(store), spec)
    done, curves = list(trials(shelf, spec, progress)), list[Epoch]()
    first, checkpoints = done[0], checkpoint_folder(store.cache_folder, spec.name)

    def record(point: Epoch) -> None:
        curves.append(point)
        checkpoints.mkdir(parents=True, exist_ok=True)
        with replacing(checkpoints / _CURVES) as draft:
            draft.write_text(json.dumps(curves), encoding="utf-8")

    setting = replace(setting_for(spec, store.cache_folder, progress, checkpoints), on_epoch=record)
    models = scoring.beside_baselines(spec.model, first)
    kept, found = fit_and_test(setting, models, [trial.payload() for trial in done])

    progress("Scoring and saving", 0)
    encoder = setting.encoder() if MODELS[spec.model].uses_encoder else None
    encoders = [encoder, *map(encoder.other, spec.more_encoders.values())] if encoder else []
    answers = {name: [found[name, seed].argmax(axis=1) for seed in range(len(done))] for name in models if found}
    evaluations = [evaluation for evaluation, _ in scoring.evaluations(spec, done, answers)]
    names = {*first.train["corpus"].unique(), *first.shots["corpus"].unique()}
    taught = [corpus for corpus in first.rows.corpora if corpus.name in names]
    summary = Summary(
        labels=first.rows.labels,
        languages=scoring.source_languages(first),
        train_rows=len(first.train) or len(first.shots),
        variant_rows=int(first.train["is_variant"].sum()),
        overlap=first.rows.overlap,
        texts_encoded=encoder.encoded if encoder else 0,
        synthetic=any(corpus.synthetic for corpus in first.rows.corpora),
        evaluations=evaluations,
        notes=list(scoring.notes(spec, first, evaluations)),
        versions={name: version(name) for name in _LIBRARIES} | {one.name: one.fingerprint for one in encoders},
        curves=curves,
        hate_share=float(((first.train if len(first.train) else first.shots)["label"] == HATE).mean()),
        saw_hatecheck=any(is_hatecheck(corpus) for corpus in taught),
        terms=corpus_terms(store, taught),
    )
    source, revision = (encoder.name, encoder.fingerprint) if encoder else (None, None)
    recipe = Recipe(
        spec.model,
        summary.labels,
        spec.cleaning,
        spec.abbreviations,
        source,
        revision,
        dict(spec.head),
        dict(spec.tuning),
    )
    tested = scoring.tested_rows(done)
    probabilities = {key: scoring.lined_up(own, done[key[1]], tested, np.nan) for key, own in found.items()}
    seen = {corpus.id: first.rows.last_decision for corpus in first.rows.corpora}
    folder = store.models_folder / uuid.uuid4().hex
    try:
        Predictor(recipe, kept, setting.encoder).save(folder)
        describe(folder, spec, summary)
        save_run(store, spec, summary, folder, seen, _used_rows(spec, done, tested), probabilities)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    shutil.rmtree(checkpoints, ignore_errors=True)
    return get_run(store, spec.name)


def curves_so_far(store: Store, name: str) -> list[Epoch]:
    """The learning curves of a run that is under way, or was interrupted."""
    try:
        return list(json.loads((checkpoint_folder(store.cache_folder, name) / _CURVES).read_bytes()))
    except OSError, ValueError:
        return []


def _used_rows(spec: RunSpec, done: list[Trial], tested: pd.DataFrame) -> pd.DataFrame:
    parts = [tested.assign(role="test", seed=EVERY_SEED)]
    for seed, trial in enumerate(done):
        parts.append(trial.shots.assign(role="shot", seed=seed))
        if redraws_training(spec) or spec.augment:
            parts.append(trial.train.assign(role="train", seed=seed))
        elif not seed:
            parts.append(trial.train.assign(role="train", seed=EVERY_SEED))
    return pd.concat(parts)
