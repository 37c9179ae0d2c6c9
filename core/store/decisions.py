"""The log of decisions, which only grows, and the current state of a row that follows from it."""

import json
import sqlite3
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

lazy import pandas as pd

from ..text.tokens import fold
from .database import Store
from .rows import count_rows

Action = Literal["keep", "relabel", "edit", "discard", "unsure", "note", "skip"]
VERDICTS = ("keep", "relabel", "discard", "unsure")
IMPORTED = ""
"""The annotator of the decisions that restore an exported corpus's state. They are nobody's vote."""

_BATCH_SIZE = "(SELECT count(*) FROM decisions WHERE batch = d.batch)"
STANDS = "d.action != 'undo' AND NOT EXISTS (SELECT 1 FROM decisions u WHERE u.row_id = d.row_id AND u.undoes = d.id)"
"""The condition that the decision `d` has not been undone."""


@dataclass(frozen=True)
class Decision:
    row: int
    action: Action
    label: str | None = None
    """For `relabel`. For `keep`, the label that was on screen; by default, the row's current one."""
    text: str | None = None
    """For `edit` and `note`."""


def append(
    store: Store, decisions: Iterable[Decision], annotator: str, batch: str, *, final: bool, queue_id: int | None = None
) -> None:
    with store.write():
        for decision in decisions:
            row = _row(store, decision.row)
            label = decision.label or (row["label"] if decision.action == "keep" else None)
            store.execute(
                "INSERT INTO decisions (row_id, annotator, action, label, text, parent_label, final, batch, "
                "queue_id, created_at)"
                " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                [
                    row["id"],
                    annotator,
                    decision.action,
                    label,
                    decision.text,
                    row["parent_label"],
                    final,
                    batch,
                    queue_id,
                    time.time(),
                ],
            )
            _refresh(store, row)
            refresh_queue_item(store, row["id"])


def undo(store: Store, batch: str, annotator: str, *, own_only: bool = False) -> list[int]:
    """Take back the decisions of a batch that still stand, and give their rows."""
    with store.write():
        standing = store.execute(
            f"SELECT id, row_id, queue_id FROM decisions d WHERE batch = ? AND (annotator = ? OR NOT ?) AND {STANDS}",
            [batch, annotator, own_only],
        ).fetchall()
        for undoes, row_id, queue_id in standing:
            store.execute(
                "INSERT INTO decisions (row_id, annotator, action, final, batch, undoes, queue_id, created_at)"
                " VALUES (?, ?, 'undo', 0, ?, ?, ?, ?)",
                [row_id, annotator, f"undo {batch}", undoes, queue_id, time.time()],
            )
            _refresh(store, _row(store, row_id))
            refresh_queue_item(store, row_id)
    return [row["row_id"] for row in standing]


def last_decision(store: Store) -> int:
    """A number that rises with every decision and every undo."""
    return int(store.value("SELECT coalesce(max(id), 0) FROM decisions"))


def history(store: Store, row: int) -> pd.DataFrame:
    """A row's decisions, each with the number of `rows` in its batch."""
    query = f"""
        SELECT created_at, annotator, action, label, text, final, batch, {STANDS} AS stands, {_BATCH_SIZE} AS rows
        FROM decisions d WHERE row_id = ? ORDER BY id
    """
    return store.frame(query, [int(row)])


def recent(store: Store, limit: int = 20) -> pd.DataFrame:
    """The newest batches that still stand: who, when, what, how many `rows`, and one `row` of them with its `text`."""
    query = f"""
        SELECT batch, annotator, created_at, action, d.label, row_id AS row, coalesce(r.edited_text, r.text) AS text,
               {_BATCH_SIZE} AS rows
        FROM decisions d CROSS JOIN rows r ON r.id = row_id
        WHERE annotator != '' AND d.id = (SELECT max(id) FROM decisions WHERE batch = d.batch) AND {STANDS}
        ORDER BY d.id DESC LIMIT ?
    """
    return store.frame(query, [limit])


def votes(store: Store, corpus_id: int) -> pd.DataFrame:
    """Each annotator's latest word on each row, imported votes included: `row`, `annotator`, `action`, `label`."""
    query = f"""
        SELECT r.id AS row, vote.key AS annotator, 'relabel' AS action, vote.value AS label, 0 AS position
        FROM rows r, json_each(r.votes) vote WHERE r.corpus_id = ?1 AND r.votes IS NOT NULL
        UNION ALL
        SELECT d.row_id, d.annotator, d.action, d.label, d.id FROM decisions d CROSS JOIN rows r ON r.id = d.row_id
        LEFT JOIN variants v ON v.row_id = r.id LEFT JOIN rows p ON p.id = v.parent_id
        WHERE r.corpus_id = ?1 AND d.action IN {VERDICTS} AND d.annotator != '' AND {STANDS}
              AND (d.parent_label IS p.label OR d.action = 'discard')
    """
    found = store.frame(query, [corpus_id]).sort_values("position", kind="stable")
    return found.drop_duplicates(["row", "annotator"], keep="last").drop(columns="position").reset_index(drop=True)


def refresh_queue_item(store: Store, row_id: int) -> None:
    """Work out, in each queue that holds this row, who is through with it and whether it is still open.

    A verdict counts in the queue that it was given in, and in any queue that was already there.
    """
    query = "SELECT queues.* FROM queue_items JOIN queues ON queues.id = queue_id WHERE row_id = ?"
    for queue in store.execute(query, [row_id]).fetchall():
        marks = store.execute(
            f"""SELECT annotator, iif(max(action != 'skip'), 'done', 'skipped') FROM decisions d
            WHERE row_id = ?1 AND {STANDS} AND (action = 'skip' AND queue_id = ?2 OR action IN {VERDICTS}
                AND (queue_id = ?2 OR created_at > ?3) AND (parent_label IS ?4 OR action = 'discard'))
            GROUP BY annotator""",
            [row_id, queue["id"], queue["created_at"], _row(store, row_id)["parent_label"]],
        ).fetchall()
        place = [queue["id"], row_id]
        store.execute("DELETE FROM queue_marks WHERE queue_id = ? AND row_id = ? AND state != 'claimed'", place)
        store.connection.executemany(
            "INSERT OR REPLACE INTO queue_marks VALUES (?, ?, ?, ?, NULL)", [(*place, *mark) for mark in marks]
        )
        still_open = sum(state == "done" for _, state in marks) < queue["overlap"]
        store.execute("UPDATE queue_items SET open = ? WHERE queue_id = ? AND row_id = ?", [still_open, *place])


def majority(ballots: Iterable[str | None]) -> tuple[str | None, bool]:
    """The commonest ballot, and whether it is tied with another. A tie has no winner."""
    top = Counter(ballots).most_common(2)
    tied = len(top) == 2 and top[0][1] == top[1][1]
    return (top[0][0] if top and not tied else None), tied


def _row(store: Store, row_id: int) -> sqlite3.Row:
    row: sqlite3.Row = store.execute(
        "SELECT r.*, v.parent_id, p.label AS parent_label FROM rows r"
        " LEFT JOIN variants v ON v.row_id = r.id LEFT JOIN rows p ON p.id = v.parent_id WHERE r.id = ?",
        [int(row_id)],
    ).fetchone()
    return row


def _refresh(store: Store, row: sqlite3.Row) -> None:
    standing = store.execute(
        f"SELECT * FROM decisions d WHERE row_id = ? AND {STANDS} ORDER BY id", [row["id"]]
    ).fetchall()
    label, status = _outcome(row, [decision for decision in standing if decision["action"] in VERDICTS])
    edited = next((decision["text"] for decision in reversed(standing) if decision["action"] == "edit"), None)
    if (label, status, edited) == (row["label"], row["status"], row["edited_text"]):
        return
    store.execute(
        "UPDATE rows SET label = ?, status = ?, edited_text = ?, folded = ? WHERE id = ?",
        [label, status, edited, fold(edited or row["text"]), row["id"]],
    )
    count_rows(store, row["corpus_id"], row["split"], row["label"], -1)
    count_rows(store, row["corpus_id"], row["split"], label, 1)
    if label != row["label"]:
        for (child,) in store.execute("SELECT row_id FROM variants WHERE parent_id = ?", [row["id"]]).fetchall():
            _refresh(store, _row(store, child))
            refresh_queue_item(store, child)


def _outcome(row: sqlite3.Row, verdicts: Sequence[sqlite3.Row]) -> tuple[str | None, str | None]:
    """A row's label and status: the majority of each person's latest verdict since the last final one."""
    imported: dict[str, str | None] = json.loads(row["votes"] or "{}")
    given = row["parent_label"] if row["parent_id"] else row["original_label"] or majority(imported.values())[0]
    fresh = [
        verdict
        for verdict in verdicts
        if verdict["parent_label"] == row["parent_label"] or verdict["action"] == "discard"
    ]
    settled = max((i for i, verdict in enumerate(fresh) if verdict["final"]), default=None)
    latest = {verdict["annotator"]: verdict for verdict in fresh[settled:]}
    # A discard is the empty label on the ballot; being unsure is no vote.
    ballots = {
        name: "" if v["action"] == "discard" else v["label"] for name, v in latest.items() if v["action"] != "unsure"
    }
    if not ballots:
        outdated = row["parent_id"] and (len(fresh) < len(verdicts) or given != row["original_label"])
        return given, "unsure" if latest else "recheck" if outdated else None
    winner, _ = majority((ballots if settled is not None else imported | ballots).values())
    return (given, "discarded") if winner == "" else (winner, "reviewed" if winner else "tied")
