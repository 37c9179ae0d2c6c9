"""Queues: lists of rows that annotators work through, alone or together."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

lazy import pandas as pd

from ..base import HateLensError, Progress, quoted, silent
from ..specs import QueueSpec
from ..store import decisions as log
from ..store.corpora import Corpus, get_corpus, parent_corpus
from ..store.database import Store
from ..store.decisions import Action, Decision
from ..store.rows import records, rows_by_id
from .decisions import decide
from .selection import QUEUE_KINDS

CLAIM_SECONDS = 600


@dataclass(frozen=True)
class Queue:
    id: int
    name: str
    kind: str
    overlap: int
    size: int
    finished: int
    """Items that as many people as the overlap have decided."""


def check_queue(store: Store, spec: QueueSpec) -> None:
    if store.value("SELECT 1 FROM queues WHERE name = ?", [spec.name]):
        raise HateLensError(f"A queue named {quoted([spec.name])} exists already; choose another name.")


def create_queue(store: Store, spec: QueueSpec, progress: Progress = silent) -> Queue:
    check_queue(store, spec)
    items = QUEUE_KINDS[spec.kind].select(store, spec, progress).iloc[: spec.size].reindex(columns=["row", "why"])
    with store.write():
        check_queue(store, spec)
        overlap = 1 if spec.kind == "disagreements" else spec.overlap
        query = "INSERT INTO queues (name, kind, overlap, created_at) VALUES (?, ?, ?, ?) RETURNING id"
        queue_id = store.value(query, [spec.name, spec.kind, overlap, time.time()])
        added = store.connection.executemany(
            "INSERT INTO queue_items (queue_id, position, why, row_id) SELECT ?, ?, ?, id FROM rows WHERE id = ?",
            ((queue_id, position, why or "", row) for position, (row, why) in enumerate(records(items))),
        )
        if added.rowcount < 1:
            raise HateLensError(f"There is nothing for a queue of the kind {quoted([QUEUE_KINDS[spec.kind].title])}.")
    return get_queue(store, spec.name)


def add_to_queue(store: Store, name: str, rows: Sequence[int], why: str) -> Queue:
    """At the end of a queue for one person an item, which is made if need be."""
    with store.write():
        query = "INSERT OR IGNORE INTO queues (name, kind, overlap, created_at) VALUES (?, 'selection', 1, ?)"
        store.execute(query, [name, time.time()])
        queue = get_queue(store, name)
        store.connection.executemany(
            "INSERT OR IGNORE INTO queue_items (queue_id, position, why, row_id) VALUES (?, ?, ?, ?)",
            ((queue.id, position, why, row) for position, row in enumerate(rows, queue.size)),
        )
    return get_queue(store, name)


def require_in_queue(store: Store, queue: Queue, row: int) -> None:
    if not store.value("SELECT 1 FROM queue_items WHERE row_id = ? AND queue_id = ?", [int(row), queue.id]):
        raise HateLensError("That row is no longer in this queue.")


def queue_names(store: Store) -> list[str]:
    return [row[0] for row in store.execute("SELECT name FROM queues ORDER BY id DESC")]


def get_queue(store: Store, name: str) -> Queue:
    count = "SELECT count(*) FROM queue_items WHERE queue_id = queues.id"
    row = store.execute(
        f"SELECT id, name, kind, overlap, ({count}), ({count} AND open = 0) FROM queues WHERE name = ?", [name]
    ).fetchone()
    if row is None:
        raise HateLensError(
            f"There is no queue named {quoted([name])}; this workspace has {quoted(queue_names(store)) or 'none'}."
        )
    return Queue(*row)


def delete_queue(store: Store, name: str) -> None:
    """The decisions made in it stay."""
    store.execute("DELETE FROM queues WHERE id = ?", [get_queue(store, name).id])


def claim(store: Store, queue: Queue, annotator: str, count: int) -> dict[int, str]:
    """An annotator's next rows, each with why it is queued. They are held for ten minutes against double work."""
    with store.write():
        store.execute(
            "DELETE FROM queue_marks WHERE queue_id = ? AND annotator = ? AND state = 'claimed'", [queue.id, annotator]
        )
        items = store.execute(
            """SELECT row_id, why FROM queue_items i WHERE queue_id = ?1 AND open = 1 AND (
                SELECT NOT total(annotator = ?2) AND total(state = 'done' OR expires_at > ?3) < ?4
                FROM queue_marks m WHERE m.queue_id = ?1 AND m.row_id = i.row_id
            ) ORDER BY position LIMIT ?5""",
            [queue.id, annotator, time.time(), queue.overlap, count],
        ).fetchall()
        marks = [(queue.id, row, annotator, time.time() + CLAIM_SECONDS) for row, _ in items]
        store.connection.executemany("INSERT INTO queue_marks VALUES (?, ?, ?, 'claimed', ?)", marks)
    return {row: why for row, why in items}  # noqa: C416


def answer(store: Store, queue: Queue, decision: Decision, annotator: str, batch: str | None = None) -> str:
    """Decide on a queue's item. Where one person sees each item, a verdict settles it; otherwise it is a vote."""
    require_in_queue(store, queue, decision.row)
    return decide(store, [decision], annotator, final=queue.overlap == 1, batch=batch, queue_id=queue.id)


def tally(store: Store, queue: Queue, annotator: str) -> dict[str, int]:
    """How many items this annotator has `done` and `skipped`."""
    query = "SELECT count(*) FROM queue_marks WHERE queue_id = ? AND annotator = ? AND state = ?"
    return {state: store.value(query, [queue.id, annotator, state]) for state in ("done", "skipped")}


def bring_back_skipped(store: Store, queue: Queue, annotator: str) -> None:
    query = f"SELECT batch FROM decisions d WHERE queue_id = ? AND annotator = ? AND action = 'skip' AND {log.STANDS}"
    with store.write():
        for (batch,) in store.execute(query, [queue.id, annotator]).fetchall():
            log.undo(store, batch, annotator)


def answer_rest(store: Store, queue: Queue, action: Action, annotator: str) -> str:
    """One verdict on all of an annotator's remaining items, which undoes as one. Keeping skips unlabelled rows."""
    with store.write():
        rows = rows_by_id(store, claim(store, queue, annotator, -1))
        labels = records(rows[["row"]].assign(label=shown_labels(rows, blind=queue.overlap > 1)))
        made = [
            Decision(row, action, label if action == "keep" else None)
            for row, label in labels
            if label or action != "keep"
        ]
        return decide(store, made, annotator, final=queue.overlap == 1, queue_id=queue.id)


def shown_labels(rows: pd.DataFrame, *, blind: bool) -> pd.Series:
    """Where several people vote, a row shows the label that it came with, so as not to give their votes away."""
    return rows["parent_label"].fillna(rows["original_label"]) if blind else rows["label"]


def queue_corpus(store: Store, name: str) -> Corpus | None:
    """The original corpus behind a queue's first item, whose guideline applies."""
    query = (
        "SELECT name FROM queue_items JOIN rows ON rows.id = row_id JOIN corpora ON corpora.id = corpus_id WHERE "
        "queue_id = ? LIMIT 1"
    )
    found = store.value(query, [get_queue(store, name).id])
    return parent_corpus(store, get_corpus(store, found)) if found else None
