"""Labelling new texts with a run's saved model, and choosing its threshold."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
lazy import pandas as pd

from ..base import HATE, HateLensError, Progress, counted, quoted, silent
from ..corpora.splits import duplicate_keys
from ..models.protocol import Array
from ..models.saved import Predictor, load_predictor
from ..specs import AnswerSpec, ThresholdSpec
from ..spread import local_path, spread
from ..store.corpora import get_corpus, parent_corpus
from ..store.database import Store
from ..store.rows import load_rows, usable
from ..store.runs import Run, get_run, run_rows
from .answers import answers, require_hate

SHARD = 1_000


@dataclass(frozen=True)
class Threshold:
    threshold: float
    precision: float
    recall: float
    rows: int

    @property
    def summary(self) -> str:
        return (
            f"Answering hate from a probability of {self.threshold:.3f} on gives a precision of {self.precision:.0%} "
            f"and a recall of {self.recall:.0%} on {counted(self.rows, 'dev row')}. Where hate is rarer, so is a hit."
        )


def predictor(store: Store, run: Run) -> Predictor:
    return load_predictor(run.model_folder, store.cache_folder)


def predict(
    store: Store,
    run: str,
    texts: str | Sequence[str],
    language: str | Sequence[str] | None = None,
    answer: AnswerSpec | None = None,
) -> pd.DataFrame:
    """Each text's `language` (detected unless given), its `prediction`, and a `p_LABEL` column for each label."""
    found = get_run(store, run)
    plain = predictor(store, found).predict(texts, language)
    chances, languages = plain.iloc[:, 2:].to_numpy(), plain["language"].tolist()
    return plain[["language"]].join(answers(found, chances, languages, answer or AnswerSpec()))


def scored(
    store: Store, run: Run, shards: Iterable[tuple[list[str], list[str | None]]], progress: Progress
) -> Iterator[tuple[list[str], Array]]:
    """For each shard of texts with their languages, if known: its languages and its probabilities."""
    files = [str(run.model_folder), *(name for name in run.versions if Path(name).is_absolute())]  # Its encoder.
    payloads = ([str(run.model_folder), *shard] for shard in shards)
    for languages, chances in spread(score_shard, payloads, store.cache_folder, progress, files):
        yield languages, np.array(chances).reshape(-1, len(run.labels))


def score_shard(payload: list[Any], cache_folder: Path, progress: Progress) -> list[Any]:
    folder, texts, languages = payload
    found = load_predictor(local_path(folder), cache_folder).predict(texts, languages)
    return [found["language"].tolist(), found.iloc[:, 2:].to_numpy().tolist()]


def score_rows(store: Store, run: Run, rows: pd.DataFrame, progress: Progress) -> Array:
    parts = [rows.iloc[start : start + SHARD] for start in range(0, len(rows), SHARD)]
    found: list[Array] = []
    progress("Predicting", 0)
    for _, chances in scored(
        store, run, ((part["text"].tolist(), part["language"].tolist()) for part in parts), progress
    ):
        found.append(chances)
        progress("Predicting", len(found) / len(parts))
    return np.concatenate(found)


def choose_threshold(store: Store, spec: ThresholdSpec, progress: Progress = silent) -> Threshold:
    """The lowest threshold that has the wanted precision on dev rows, or the highest that has the wanted recall."""
    from sklearn.metrics import precision_recall_curve

    require_hate(run := get_run(store, spec.run))
    corpora = [get_corpus(store, name) for name in ([spec.corpus] if spec.corpus else run.spec.train)]
    corpora = [parent_corpus(store, corpus) if corpus.kind == "variants" else corpus for corpus in corpora]
    rows = pd.concat([usable(load_rows(store, corpus, ["dev"])) for corpus in corpora]).drop_duplicates("row")
    seen = pd.concat([run_rows(store, run, role) for role in ("train", "shot")]).query("seed <= 0")
    rows = rows[~rows["family"].isin(seen["family"]) & ~duplicate_keys(rows["text"]).isin(duplicate_keys(seen["text"]))]
    if (hateful := rows["label"] == HATE).nunique() < 2:
        names = quoted(corpus.name for corpus in corpora)
        raise HateLensError(f"A threshold needs dev rows with and without hate, and {names} lacks them.")
    precision, recall, thresholds = precision_recall_curve(hateful, score_rows(store, run, rows, progress)[:, 0])
    enough = np.flatnonzero(precision[:-1] >= spec.precision if spec.precision else recall[:-1] >= spec.recall)
    if not len(enough):
        raise HateLensError(
            f"No threshold has that precision on these dev rows; the most is {precision[:-1].max():.0%}."
        )
    at = enough[0 if spec.precision else -1]
    return Threshold(float(np.floor(thresholds[at] * 1e6) / 1e6), float(precision[at]), float(recall[at]), len(rows))
