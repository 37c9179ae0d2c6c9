"""Corpora: listing, creating, renaming and deleting them."""

import json
import sqlite3
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ..base import HateLensError, counted, ordered_labels, quoted
from ..specs import checked_name
from .database import Store

Kind = Literal["corpus", "variants", "translation"]


@dataclass(frozen=True)
class Corpus:
    id: int
    name: str
    kind: Kind
    parent_id: int | None
    language: str
    synthetic: bool
    origins: list[dict[str, Any]]
    extra_columns: list[str]
    guideline: str
    revision: int
    counts: dict[str, dict[str, int]]
    """Rows by split and current label. Unlabelled rows are under the empty label."""

    @property
    def labels(self) -> list[str]:
        return ordered_labels(label for labels in self.counts.values() for label in labels if label)

    @property
    def description(self) -> str:
        kind = {"corpus": "corpus", "variants": "set of variants", "translation": "translation"}[self.kind]
        return f"synthetic, model-labelled {kind}" if self.synthetic else kind

    def size(self, split: str | None = None) -> int:
        return sum(sum(labels.values()) for name, labels in self.counts.items() if split in (None, name))


@dataclass(frozen=True)
class Dependants:
    """What deleting a corpus takes with it, and the runs, which keep their own copy of its rows."""

    sets: list[str]
    decisions: int
    runs: list[str]

    def __str__(self) -> str:
        lost = [
            "its rows",
            *([counted(self.decisions, "decision")] if self.decisions else []),
            *([f"the sets {quoted(self.sets)}"] if self.sets else []),
        ]
        return f"removes {' and '.join(lost)}" + (
            f", while the runs {quoted(self.runs)} stay but cannot be repeated" if self.runs else ""
        )


def list_corpora(store: Store) -> list[Corpus]:
    return [_corpus(store, row) for row in store.execute("SELECT * FROM corpora ORDER BY id").fetchall()]


def find_corpus(store: Store, name: str) -> Corpus | None:
    row = store.execute("SELECT * FROM corpora WHERE name = ?", [name]).fetchone()
    return _corpus(store, row) if row else None


def get_corpus(store: Store, name: str) -> Corpus:
    if corpus := find_corpus(store, name):
        return corpus
    names = [row[0] for row in store.execute("SELECT name FROM corpora ORDER BY id DESC")]
    raise HateLensError(f"There is no corpus named {quoted([name])}; this workspace has {quoted(names) or 'none'}.")


def parent_corpus(store: Store, corpus: Corpus) -> Corpus:
    """The corpus that a set of variants or a translation was made from; for any other, itself."""
    return _corpus(
        store, store.execute("SELECT * FROM corpora WHERE id = ?", [corpus.parent_id or corpus.id]).fetchone()
    )


def require_free_name(store: Store, name: str) -> None:
    if store.value("SELECT 1 FROM corpora WHERE name = ?", [name]):
        raise HateLensError(f"A corpus named {quoted([name])} exists already; choose another name.")


def create_corpus(
    store: Store,
    name: str,
    language: str,
    origin: dict[str, Any],
    *,
    extra_columns: Sequence[str] = (),
    kind: Kind = "corpus",
    parent: Corpus | None = None,
    synthetic: bool = False,
    guideline: str = "",
) -> int:
    require_free_name(store, name)
    if parent and not store.value("SELECT 1 FROM corpora WHERE id = ?", [parent.id]):
        raise HateLensError(f"The corpus {quoted([parent.name])} was deleted in the meantime.")
    values = [
        name,
        kind,
        parent and parent.id,
        language,
        synthetic,
        json.dumps([origin]),
        json.dumps(list(extra_columns)),
    ]
    corpus_id: int = store.value(
        "INSERT INTO corpora (name, kind, parent_id, language, synthetic, origins, extra_columns, guideline, "
        "created_at)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
        [*values, guideline, time.time()],
    )
    return corpus_id


def extend_corpus(
    store: Store, corpus: Corpus, language: str, origin: dict[str, Any], extra_columns: Sequence[str]
) -> None:
    store.execute(
        "UPDATE corpora SET language = ?, origins = ?, extra_columns = ? WHERE id = ?",
        [language, json.dumps([*corpus.origins, origin]), json.dumps(list(extra_columns)), corpus.id],
    )


def rename_corpus(store: Store, name: str, new_name: str) -> None:
    with store.write():
        corpus = get_corpus(store, name)
        require_free_name(store, new_name := checked_name(new_name))
        store.execute("UPDATE corpora SET name = ? WHERE id = ?", [new_name, corpus.id])


def set_guideline(store: Store, name: str, guideline: str) -> None:
    store.execute("UPDATE corpora SET guideline = ? WHERE id = ?", [guideline, get_corpus(store, name).id])


def dependants(store: Store, name: str) -> Dependants:
    tree = (
        "WITH RECURSIVE tree (id, name) AS (SELECT id, NULL FROM corpora WHERE id = ?"
        " UNION SELECT corpora.id, corpora.name FROM corpora JOIN tree ON parent_id = tree.id) "
    )
    root = [get_corpus(store, name).id]
    sets = store.execute(tree + "SELECT name FROM tree WHERE name IS NOT NULL", root)
    runs = store.execute(
        tree
        + "SELECT DISTINCT runs.name FROM runs JOIN run_corpora ON run_id = runs.id JOIN tree ON corpus_id = tree.id",
        root,
    )
    decisions = store.value(
        tree
        + "SELECT count(*) FROM decisions CROSS JOIN rows ON rows.id = row_id WHERE corpus_id IN (SELECT id FROM tree)",
        root,
    )
    return Dependants([row[0] for row in sets], decisions, [row[0] for row in runs])


def delete_corpus(store: Store, name: str) -> None:
    with store.write():
        store.execute("DELETE FROM corpora WHERE id = ?", [get_corpus(store, name).id])


def _corpus(store: Store, row: sqlite3.Row) -> Corpus:
    counts: dict[str, dict[str, int]] = {}
    for split, label, rows in store.execute(
        "SELECT split, label, rows FROM counts WHERE corpus_id = ? AND rows > 0", [row["id"]]
    ):
        counts.setdefault(split, {})[label] = rows
    return Corpus(
        **{field: row[field] for field in ("id", "name", "kind", "parent_id", "language", "guideline", "revision")},
        synthetic=bool(row["synthetic"]),
        origins=json.loads(row["origins"]),
        extra_columns=json.loads(row["extra_columns"]),
        counts=counts,
    )
