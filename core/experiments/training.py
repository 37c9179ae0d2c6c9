"""One run: fit a model and its baselines, test them, and store the result."""

import shutil
import uuid
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from importlib.metadata import version

import numpy as np
import pandas as pd

from ..base import HATE, HateLensError, Progress, counted, silent
from ..corpora.splits import related
from ..models.encoder import Encoder
from ..models.protocol import Array, Classifier, Setting, TrainingSet
from ..models.saved import Predictor, Recipe
from ..registry import BASELINES, MODELS
from ..specs import TrainSpec
from ..store.database import Store
from ..store.runs import EVERY_SEED, Evaluation, Run, Summary, get_run, require_free_run_name, save_run
from ..text.cleaning import clean
from ..text.languages import base_language
from .metrics import Bootstrap
from .rows import RunRows, run_rows
from .tables import SYNTHETIC_NOTICE

_SHOT_WEIGHT = 7.0
_SHOTS_TO_LEARN_SPELLING = 200
_MANY_ROWS = 5_000  # From here on, the kernel needs the memory that the encoder holds.
_LIBRARIES = ("torch", "transformers", "scikit-learn", "numpy", "scipy")

Probabilities = dict[tuple[str, int], Array]
"""The test rows' probabilities, by model and seed."""


def check_training(store: Store, spec: TrainSpec) -> RunRows:
    """Refuse a run that cannot be done, without loading a model or changing anything."""
    require_free_run_name(store, spec.name)
    rows = run_rows(store, spec)
    if spec.model == "always-hate" and HATE not in rows.labels:
        raise HateLensError("No training row is labelled 'hate', so the model always-hate has nothing to answer.")
    return rows


def train(store: Store, spec: TrainSpec, progress: Progress = silent) -> Run:
    progress("Collecting the rows", 0)
    rows = check_training(store, spec)
    encoder = cache(lambda: Encoder(spec.encoder, store.cache_folder, progress))
    kind = MODELS[spec.model]
    shots = [rows.shots(spec.shots, seed) for seed in range(spec.seeds if spec.shots or kind.is_head else 1)]
    used = pd.concat(
        [rows.train.assign(role="train", seed=EVERY_SEED), rows.test.assign(role="test", seed=EVERY_SEED)]
        + [drawn.assign(role="shot", seed=seed) for seed, drawn in enumerate(shots)]
    )
    texts = clean(used["text"], used["language"], spec.cleaning, spec.abbreviations)
    if kind.uses_encoder and not kind.is_head:
        encoder().prepare(texts)  # In one step, so that the time left is that of the whole.
        if len(texts) > _MANY_ROWS:
            encoder().unload()
    setting = Setting(encoder, spec.model, spec.head, progress=progress)
    kept, probabilities = _fit_and_test(rows, shots, dict(zip(used["row"], texts, strict=True)), setting)

    progress("Scoring and saving", 0)
    source, revision = (encoder().name, encoder().fingerprint) if kind.uses_encoder else (None, None)
    languages = sorted(set(map(base_language, rows.train["language"].unique())))
    evaluations = list(_evaluations(rows, spec, probabilities, languages))
    summary = Summary(
        labels=rows.labels,
        languages=languages,
        train_rows=len(rows.train),
        variant_rows=int(rows.train["is_variant"].sum()),
        overlap=rows.overlap,
        texts_encoded=encoder().encoded if kind.uses_encoder else 0,
        synthetic=any(corpus.synthetic for corpus in rows.corpora),
        evaluations=evaluations,
        notes=list(_notes(rows, spec, evaluations)),
        versions={library: version(library) for library in _LIBRARIES}
        | ({source: revision} if source and revision else {}),
    )
    recipe = Recipe(spec.model, rows.labels, spec.cleaning, spec.abbreviations, source, revision, dict(spec.head))
    folder, seen = store.models_folder / uuid.uuid4().hex, {corpus.id: rows.last_decision for corpus in rows.corpora}
    try:
        Predictor(recipe, kept).save(folder)
        save_run(store, spec, summary, folder, seen, used, probabilities)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    return get_run(store, spec.name)


def _fit_and_test(
    rows: RunRows, shots: list[pd.DataFrame], cleaned: dict[int, str], setting: Setting
) -> tuple[Classifier, Probabilities]:
    """The first seed's model, and the answers of the model and its baselines for each seed's shots."""
    baselines = [name for name in BASELINES if len(rows.test) and (name != "always-hate" or HATE in rows.labels)]
    models = list(dict.fromkeys([setting.model, *baselines]))
    texts, languages = [cleaned[row] for row in rows.test["row"]], list(map(base_language, rows.test["language"]))
    probabilities: Probabilities = {}
    for seed, drawn in enumerate(shots):
        examples = _training_set(rows.train, drawn, rows.labels, cleaned)
        for position, name in enumerate(models):
            setting.progress("Training and testing", (seed + position / len(models)) / len(shots))
            classifier = MODELS[name].create(replace(setting, model=name, seed=seed)).fit(examples)
            if texts:
                probabilities[name, seed] = classifier.predict_proba(texts, languages).astype(np.float32)
            if seed == position == 0:
                kept = classifier
    return kept, probabilities


def _training_set(train: pd.DataFrame, shots: pd.DataFrame, labels: list[str], cleaned: dict[int, str]) -> TrainingSet:
    rows = pd.concat([train, shots[shots["label"].isin(labels)]])
    originals = shots["language"][~shots["is_variant"].astype(bool)].map(base_language).value_counts()
    return TrainingSet(
        texts=[cleaned[row] for row in rows["row"]],
        labels=pd.Index(labels).get_indexer(pd.Index(rows["label"])),
        classes=len(labels),
        groups=related(rows["key"], rows["family"]),
        weights=np.where(np.arange(len(rows)) < len(train), 1.0, _SHOT_WEIGHT),
        languages=frozenset(
            [*map(base_language, train["language"].unique()), *originals.index[originals >= _SHOTS_TO_LEARN_SPELLING]]
        ),
    )


def _evaluations(
    rows: RunRows, spec: TrainSpec, probabilities: Probabilities, languages: list[str]
) -> Iterator[Evaluation]:
    models, seeds = list(dict.fromkeys(name for name, _ in probabilities)), len({seed for _, seed in probabilities})
    for corpus, test in rows.test.groupby("corpus", sort=False):
        answers = {
            name: np.array([probabilities[name, seed][test.index].argmax(axis=1) for seed in range(seeds)])
            for name in models
        }
        bootstrap = Bootstrap(pd.Index(rows.labels).get_indexer(pd.Index(test["label"])), answers, rows.labels)
        known = set(map(base_language, test["language"].unique())) <= set(languages)
        yield Evaluation(
            corpus=str(corpus),
            rows=len(test),
            setting="few-shot" if spec.shots else "same-language" if known else "zero-shot",
            scores={name: bootstrap.scores(name) for name in models},
            margins={name: bootstrap.margin(spec.model, name) for name in models[1:]},
            confusion=bootstrap.confusion[spec.model].tolist(),
        )


def _notes(rows: RunRows, spec: TrainSpec, evaluations: list[Evaluation]) -> Iterator[str]:
    if any(corpus.synthetic for corpus in rows.corpora):
        yield SYNTHETIC_NOTICE
    if rows.overlap:
        fate = "kept, as asked, unless they descend from one" if spec.keep_overlap else "left out"
        yield f"Training rows that repeat a test row: {rows.overlap:,}. They were {fate}."
    if not evaluations:
        yield f"The training corpora have no labelled {spec.test_split} rows, so the model was saved untested."
    if spec.seeds > 1 and not spec.shots and not MODELS[spec.model].is_head:
        yield (
            "Without shots nothing in this run is random, "
            f"so it was done once instead of {counted(spec.seeds, 'time')}."
        )
    for evaluation in evaluations:
        answered, actual = np.sum(evaluation.confusion, axis=0), np.sum(evaluation.confusion, axis=1)
        if answered.max() >= 0.97 * evaluation.rows and actual.max() < 0.9 * evaluation.rows:
            yield f"On {evaluation.corpus} the model nearly always answers {rows.labels[answered.argmax()]}."
