"""Finished runs: what they used, what they predicted, and whether their rows have changed since."""

import json
import shutil
import sqlite3
import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter
lazy import pandas as pd

from ..base import HateLensError, quoted
from ..specs import TrainSpec
from .database import Store

EVERY_SEED = -1


@dataclass(frozen=True)
class Estimate:
    """From 0 to 100: the mean over seeds, its 95% bootstrap interval over test rows, and the SD over seeds."""

    value: float
    low: float
    high: float
    sd: float | None = None


@dataclass(frozen=True)
class Evaluation:
    """The scores on one test corpus."""

    corpus: str
    rows: int
    setting: str
    """same-language, zero-shot or few-shot."""
    scores: dict[str, dict[str, Estimate]]
    """By model, then by metric. The run's own model comes first, then the baselines."""
    margins: dict[str, Estimate]
    """The paired difference in macro-F1 to each baseline."""
    confusion: list[list[float]]
    """True labels by predicted labels, as the mean over seeds."""
    languages: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Summary:
    labels: list[str]
    languages: list[str]
    train_rows: int
    variant_rows: int
    overlap: int
    """Training rows that share a text or a family with a test row."""
    texts_encoded: int
    synthetic: bool
    evaluations: list[Evaluation]
    notes: list[str]
    versions: dict[str, str]
    curves: list[dict[str, float]] = field(default_factory=list, kw_only=True)
    """For a network, its losses at each epoch of each seed."""
    hate_share: float | None = field(default=None, kw_only=True)
    """Among the first seed's training rows."""
    imported: bool = field(default=False, kw_only=True)
    """It came from another workspace, without its rows and predictions."""
    saw_hatecheck: bool = field(default=False, kw_only=True)
    terms: dict[str, str] = field(default_factory=dict, kw_only=True)
    """The licence and citation of each training corpus that the catalogue knows."""


@dataclass(frozen=True)
class Run(Summary):
    id: int
    name: str
    spec: TrainSpec
    model_folder: Path
    created_at: float
    changed_rows: int
    """Rows of its corpora that have been relabelled, edited or discarded since. If any, the run is out of date."""


def require_free_run_name(store: Store, name: str) -> None:
    if store.value("SELECT 1 FROM runs WHERE name = ?", [name]):
        raise HateLensError(f"A run named {quoted([name])} exists already; choose another name.")


def save_run(
    store: Store,
    spec: TrainSpec,
    summary: Summary,
    model_folder: Path,
    revisions: Mapping[int, int],
    rows: pd.DataFrame | None,
    probabilities: Mapping[tuple[str, int], Any],
) -> None:
    """`revisions` maps each corpus to the newest decision that the run saw."""
    from .rows import records

    with store.write():
        require_free_run_name(store, spec.name)
        run_id = store.value(
            "INSERT INTO runs (name, spec, summary, model_folder, created_at) VALUES (?, ?, ?, ?, ?) RETURNING id",
            [spec.name, spec.model_dump_json(), json.dumps(asdict(summary)), model_folder.name, time.time()],
        )
        many = store.connection.executemany
        many("INSERT INTO run_corpora VALUES (?, ?, ?)", ((run_id, *pair) for pair in revisions.items()))
        columns = ["row", "seed", "role", "corpus", "id", "language", "label", "text", "family"]
        many(
            "INSERT INTO run_rows VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            ((run_id, *row) for row in (() if rows is None else records(rows[columns]))),
        )
        many(
            "INSERT INTO predictions VALUES (?, ?, ?, ?)",
            ((run_id, *key, p.astype("<f4").tobytes()) for key, p in probabilities.items()),
        )


def run_names(store: Store) -> list[str]:
    """The newest first."""
    return [row[0] for row in store.execute("SELECT name FROM runs ORDER BY id DESC")]


def get_run(store: Store, name: str) -> Run:
    if row := store.execute("SELECT * FROM runs WHERE name = ?", [name]).fetchone():
        return _run(store, row)
    raise HateLensError(
        f"There is no run named {quoted([name])}; this workspace has {quoted(run_names(store)) or 'none yet'}."
    )


def delete_run(store: Store, name: str) -> None:
    run = get_run(store, name)
    store.execute("DELETE FROM runs WHERE id = ?", [run.id])
    shutil.rmtree(run.model_folder, ignore_errors=True)


def run_rows(store: Store, run: Run, role: str) -> pd.DataFrame:
    """The rows as the run saw them. The role is `train`, `shot` or `test`."""
    query = "SELECT row_id AS row, corpus, source_id AS id, language, text, label, family, seed FROM run_rows"
    return store.frame(f"{query} WHERE run_id = ? AND role = ? ORDER BY row_id, seed", [run.id, role])


def run_predictions(store: Store, run: Run, model: str | None = None) -> pd.DataFrame:
    """A line for each test row and seed, from the run's model or one of its baselines."""
    import numpy as np

    rows, parts = run_rows(store, run, "test"), []
    query = "SELECT seed, probabilities FROM predictions WHERE run_id = ? AND model = ? ORDER BY seed"
    for seed, stored in store.execute(query, [run.id, model or run.spec.model]):
        chances = np.frombuffer(stored, "<f4").reshape(-1, len(run.labels))
        columns = {f"p_{label}": chances[:, i] for i, label in enumerate(run.labels)}
        answered = rows.assign(seed=seed, prediction=np.array(run.labels)[chances.argmax(axis=1)], **columns)
        parts.append(answered[~np.isnan(chances[:, 0])])  # Seeds that deal anew differ in their test rows.
    if not parts:
        raise HateLensError(
            f"The run {quoted([run.name])} has no test predictions{f' from {quoted([model])}' if model else ''}."
        )
    return pd.concat(parts, ignore_index=True)


def run_errors(store: Store, run: Run) -> pd.DataFrame:
    """The test rows that the first seed to meet them got wrong, with how `sure` it was, the surest first."""
    rows = run_predictions(store, run).drop_duplicates("row").query("prediction != label")
    rows = rows.assign(sure=rows[[f"p_{label}" for label in run.labels]].max(axis=1))
    return rows.sort_values("sure", ascending=False, kind="stable")


def summary_from(stored: dict[str, Any]) -> Summary:
    return _adapter().validate_python(stored)


@cache
def _adapter() -> TypeAdapter[Summary]:
    return TypeAdapter(Summary)


@lru_cache(maxsize=256)
def _changed_rows(store: Store, run_id: int, state: tuple[int, str]) -> int:
    """A used row has changed if it now differs; one that was left out, if it has since been labelled or restored.

    This reads every later decision, so the answer is kept for the `state` of the log and the corpora.
    """
    query = """
        SELECT count(DISTINCT r.id) FROM run_corpora c CROSS JOIN decisions d ON d.id > c.last_decision
        CROSS JOIN rows r ON r.id = d.row_id AND r.corpus_id = c.corpus_id
        LEFT JOIN run_rows used ON used.run_id = c.run_id AND used.row_id = r.id
        WHERE c.run_id = ? AND iif(
            used.row_id IS NULL,
            r.split != 'dev' AND r.label IS NOT NULL AND r.status IS NOT 'discarded'
                AND d.action IN ('relabel', 'undo'),
            used.label IS NOT r.label OR used.text != coalesce(r.edited_text, r.text) OR r.status = 'discarded')
    """
    return int(store.value(query, [run_id]))


def _run(store: Store, row: sqlite3.Row) -> Run:
    state = "SELECT (SELECT max(id) FROM decisions), (SELECT group_concat(id || ' ' || revision) FROM corpora)"
    return Run(
        **vars(summary_from(json.loads(row["summary"]))),
        id=row["id"],
        name=row["name"],
        spec=TrainSpec(**json.loads(row["spec"])),
        model_folder=store.models_folder / row["model_folder"],
        created_at=row["created_at"],
        changed_rows=_changed_rows(store, row["id"], tuple(store.execute(state).fetchone())),
    )
