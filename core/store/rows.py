"""Rows: storing them, loading them as data frames, and searching them."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

lazy import pandas as pd

from ..text.tokens import fold
from .corpora import Corpus, get_corpus
from .database import Store

STATUSES = {
    "reviewed": "Reviewed",
    "discarded": "Discarded",
    "unsure": "Unsure",
    "tied": "Votes tied",
    "recheck": "Original relabelled",
}

_CHUNK = 50_000
_STORED = ["split", "label", "language", "source_id", "original_label", "family", "votes", "extra", "text"]
_STRINGS = [
    "label",
    "original_label",
    "status",
    "text",
    "split",
    "parent_text",
    "parent_label",
    "pivot_text",
    "reasons",
]

_SELECT = """
    SELECT r.id AS row, r.source_id AS id, coalesce(r.edited_text, r.text) AS text, r.label, r.original_label, r.split,
           r.language, r.status, coalesce(r.family, r.id) AS family, r.votes, r.extra,
           iif(r.edited_text IS NULL, NULL, r.text) AS original_text, r.corpus_id
"""
_LINEAGE = """
    , v.parent_id AS parent, p.source_id AS parent_id, coalesce(p.edited_text, p.text) AS parent_text,
    p.label AS parent_label, p.status AS parent_status, p.language AS parent_language,
    v.method, v.pivot_language, v.pivot_text, v.risk, v.reasons
    FROM rows r LEFT JOIN variants v ON v.row_id = r.id LEFT JOIN rows p ON p.id = v.parent_id
"""


@dataclass(frozen=True)
class RowFilter:
    search: str = ""
    splits: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    """The empty label stands for unlabelled rows."""
    statuses: tuple[str, ...] = ()


def add_rows(store: Store, corpus_id: int, rows: pd.DataFrame) -> range:
    """Store rows, and give their ids. Columns are named as in the schema; missing ones are null."""
    first = (store.value("SELECT seq FROM sqlite_sequence WHERE name = 'rows'") or 0) + 1
    store.connection.executemany(
        f"INSERT INTO rows ({', '.join(_STORED)}, corpus_id, folded) VALUES ({'?, ' * len(_STORED)} ?, ?)",
        ((*values, corpus_id, fold(values[-1])) for values in records(rows.reindex(columns=_STORED))),
    )
    for (split, label), count in rows[["split", "label"]].fillna("").value_counts().to_dict().items():
        count_rows(store, corpus_id, split, label, count)
    return range(first, first + len(rows))


def count_rows(store: Store, corpus_id: int, split: str, label: str | None, change: int) -> None:
    store.execute(
        "INSERT INTO counts VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET rows = rows + excluded.rows",
        [corpus_id, split, label or "", change],
    )
    store.execute("UPDATE corpora SET revision = revision + 1 WHERE id = ?", [corpus_id])


def records(frame: pd.DataFrame) -> Iterator[tuple[Any, ...]]:
    """Rows as tuples of plain Python values, with None for what is missing."""
    for start in range(0, len(frame), _CHUNK):
        chunk = frame.iloc[start : start + _CHUNK]
        yield from zip(
            *(column.to_numpy(dtype=object, na_value=None).tolist() for _, column in chunk.items()), strict=True
        )


def load_rows(store: Store, corpus: Corpus, splits: Sequence[str] = ()) -> pd.DataFrame:
    """A corpus's rows in order, with their current text and label. Variants and translations name their parents."""
    where, values = _conditions(RowFilter(splits=tuple(splits)))
    return _load(store, f"r.corpus_id = ? {where} ORDER BY r.id", [corpus.id, *values], lineage=corpus.kind != "corpus")


def rows_by_id(store: Store, ids: Iterable[int]) -> pd.DataFrame:
    """These rows in the given order, less any that have been deleted."""
    wanted = [int(row) for row in ids]
    rows = _load(store, "r.id IN (SELECT value FROM json_each(?))", [json.dumps(wanted)], lineage=True)
    position = {row: i for i, row in enumerate(wanted)}
    return rows.sort_values("row", key=lambda column: column.map(position), ignore_index=True)


def usable(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows that a model may learn from or be tested on."""
    kept = rows["label"].notna() & (rows["status"] != "discarded")
    return rows[kept & (rows["parent_status"] != "discarded") if "parent_status" in rows else kept]


def extra_columns(rows: pd.DataFrame, corpus: Corpus) -> pd.DataFrame:
    names = corpus.extra_columns
    values = json.loads(f"[{','.join(rows['extra'].fillna('[]').tolist())}]")
    return (
        pd.DataFrame(values, index=rows.index, dtype="str")
        .reindex(columns=range(len(names)))
        .set_axis(names, axis=1)
        .fillna("")
    )


def pack_extra(columns: pd.DataFrame) -> pd.Series[Any] | None:
    if columns.columns.empty:
        return None
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
    return pd.Series(map(encode, records(columns.fillna(""))), index=columns.index, dtype="str")


def find_rows(
    store: Store, corpus: Corpus, wanted: RowFilter, limit: int = -1, offset: int = 0
) -> tuple[list[int], int]:
    """The ids of one page of matching rows, and how many match in all."""
    where, values = _conditions(wanted)
    if not where:
        page = store.execute(
            "SELECT id FROM rows WHERE corpus_id = ? ORDER BY id LIMIT ? OFFSET ?", [corpus.id, limit, offset]
        )
        return [row[0] for row in page], corpus.size()

    # Reading a stretch of the table is several times as fast as following the index into it. The page and the
    # count share one pass.
    first, last = (
        store.value(f"SELECT {end}(id) FROM rows WHERE corpus_id = ?", [corpus.id]) for end in ("min", "max")
    )
    stretch = f"FROM rows r WHERE r.id BETWEEN ? AND ? AND +r.corpus_id = ? {where}"
    most = limit + offset if limit >= 0 else -1
    ids = [
        row[0]
        for row in store.execute(f"SELECT id {stretch} ORDER BY id LIMIT ?", [first, last, corpus.id, *values, most])
    ]
    rest = (
        store.value(f"SELECT count(*) {stretch}", [ids[-1] + 1, last, corpus.id, *values])
        if ids and len(ids) == most
        else 0
    )
    return ids[offset:], len(ids) + rest


def browse(store: Store, name: str, wanted: RowFilter, limit: int = 50, offset: int = 0) -> tuple[pd.DataFrame, int]:
    """One page of a corpus's matching rows, with its extra columns beside them, and how many match in all."""
    corpus = get_corpus(store, name)
    ids, total = find_rows(store, corpus, wanted, limit, offset)
    rows = rows_by_id(store, ids)
    shown = rows[["id", "text", "label", "split"]].assign(review_status=rows["status"].map(STATUSES))
    return shown.join(extra_columns(rows, corpus)).set_axis(rows["row"]), total


def _conditions(wanted: RowFilter) -> tuple[str, list[str]]:
    where, values = "", list[str]()
    for column, choices in (("split", wanted.splits), ("label", wanted.labels), ("status", wanted.statuses)):
        if choices:
            where += f" AND coalesce(r.{column}, '') IN ({','.join('?' * len(choices))})"
            values += choices
    if phrase := fold(wanted.search):
        where += " AND r.folded GLOB ?"
        values.append("*" + "".join(f"[{letter}]" if letter in "*?[" else letter for letter in phrase[:1000]) + "*")
    return where, values


def _load(store: Store, where: str, values: Sequence[Any], *, lineage: bool) -> pd.DataFrame:
    rows = store.frame(f"{_SELECT} {_LINEAGE if lineage else 'FROM rows r'} WHERE {where}", values)
    types = dict.fromkeys(_STRINGS, "str") | {"row": "int64", "family": "int64", "parent": "Int64", "risk": "float64"}
    return rows.astype({name: kind for name, kind in types.items() if name in rows})
