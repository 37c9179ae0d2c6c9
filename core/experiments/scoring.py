"""From each seed's answers to a run's scores and notes."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
lazy import pandas as pd

from ..base import HATE, counted
from ..models.protocol import Array
from ..registry import BASELINES, METHODS
from ..specs import RunSpec
from ..store.runs import Evaluation
from ..text.languages import base_language
from .metrics import Bootstrap
from .tables import SYNTHETIC_NOTICE
from .trials import Trial


def beside_baselines(model: str, trial: Trial, baselines: Sequence[str] = BASELINES) -> list[str]:
    fitting = [name for name in baselines if len(trial.test) and (name != "always-hate" or HATE in trial.rows.labels)]
    return list(dict.fromkeys([model, *fitting]))


def tested_rows(trials: Sequence[Trial]) -> pd.DataFrame:
    """The rows that any seed is tested on."""
    return pd.concat([trial.test for trial in trials]).drop_duplicates("row").sort_values("row", ignore_index=True)


def lined_up(values: Array, trial: Trial, tested: pd.DataFrame, otherwise: float) -> Array:
    """One seed's values for its own test rows, in the places of `tested`."""
    result = np.full((len(tested), *values.shape[1:]), otherwise, values.dtype)
    result[np.searchsorted(tested["row"], trial.test["row"])] = values
    return result


def evaluations(
    spec: RunSpec, trials: Sequence[Trial], answers: Mapping[str, Sequence[Any]]
) -> Iterator[tuple[Evaluation, dict[str, Any]]]:
    """For each test corpus, its scores, and what a paired comparison needs. The run's own model comes first."""
    tested, labels = tested_rows(trials), trials[0].rows.labels
    given = {
        name: np.array([lined_up(np.array(own), trial, tested, -1) for own, trial in zip(seeds, trials, strict=True)])
        for name, seeds in answers.items()
    }
    for corpus, test in tested.groupby("corpus", sort=False):
        truth = pd.Index(labels).get_indexer(pd.Index(test["label"]))
        bootstrap = Bootstrap(truth, {name: seeds[:, test.index] for name, seeds in given.items()}, labels)
        languages = sorted(set(map(base_language, test["language"].unique())))
        known = set(languages) <= set(source_languages(trials[0]))
        evaluation = Evaluation(
            corpus=str(corpus),
            rows=int((trials[0].test["corpus"] == corpus).sum()),
            setting="few-shot" if spec.few_shot else "same-language" if known else "zero-shot",
            scores={name: bootstrap.scores(name) for name in given},
            margins={name: bootstrap.margin(spec.model, name) for name in list(given)[1:]},
            languages=languages,
            confusion=bootstrap.confusion[spec.model].tolist(),
        )
        own = given[spec.model][:, test.index].tolist()
        yield evaluation, {"rows": test["row"].tolist(), "truth": truth.tolist(), "answers": own}


def source_languages(trial: Trial) -> list[str]:
    return sorted(set(map(base_language, (trial.train if len(trial.train) else trial.shots)["language"].unique())))


def notes(spec: RunSpec, trial: Trial, found: Sequence[Evaluation]) -> Iterator[str]:
    rows = trial.rows
    if any(corpus.synthetic for corpus in rows.corpora):
        yield SYNTHETIC_NOTICE
    if rows.overlap:
        fate = "kept, as asked, unless they descend from one" if spec.keep_overlap else "left out"
        yield f"Training rows that repeat a test row: {rows.overlap:,}. They were {fate}."
    if not found:
        yield f"The training corpora have no labelled {spec.test_split} rows, so the model was saved untested."
    if (spec.seeds or 1) > spec.seed_count:
        yield f"Nothing in this run is random, so it was done once instead of {counted(spec.seeds or 1, 'time')}."
    if spec.augment and len(trial.train) < 0.98 * (spec.final_size or 0):
        yield f"{METHODS[spec.augment].title} ran out of new variants at {counted(len(trial.train), 'row')}."
    if spec.translate == "test":
        yield "The test rows were translated. The saved model reads new texts as they are."
    for evaluation in found:
        if (label := only_answer(evaluation.confusion)) is not None:
            yield f"On {evaluation.corpus} the model nearly always answers {rows.labels[label]}."


def only_answer(confusion: list[list[float]]) -> int | None:
    """The label that a model nearly always gives, unless nearly all rows have it."""
    answered, actual = (np.sum(confusion, axis=axis) / np.sum(confusion) for axis in (0, 1))
    return int(answered.argmax()) if answered.max() >= 0.97 and actual.max() < 0.9 else None
