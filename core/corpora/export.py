"""A corpus as one table, with its review and lineage. Importing that table gives the same corpus."""

import json
from dataclasses import dataclass

lazy import pandas as pd

from ..base import Progress, silent
from ..specs import ExportSpec
from ..store import decisions
from ..store.corpora import get_corpus
from ..store.database import Store
from ..store.rows import extra_columns, load_rows
from .columns import VOTE_PREFIX
from .writing import EXPORT_COLUMNS, check_output, write_table


@dataclass(frozen=True)
class Written:
    path: str
    rows: int


def corpus_table(store: Store, name: str) -> pd.DataFrame:
    with store.snapshot():
        corpus = get_corpus(store, name)
        rows, votes = load_rows(store, corpus), decisions.votes(store, corpus.id)
    table = rows[[*EXPORT_COLUMNS, "language"]].assign(review_status=rows["status"])
    if rows["original_text"].notna().any():
        table["original_text"] = rows["original_text"].astype("str")
    if corpus.kind != "corpus":
        table = table.join(rows[["parent_id", "parent_text", "method", "risk"]]).assign(
            reasons=rows["reasons"].map(reasons_text)
        )
        if rows["pivot_text"].notna().any():
            table = table.join(rows[["pivot_language", "pivot_text"]])
    for annotator, given in votes.dropna(subset="label").groupby("annotator"):
        table[f"{VOTE_PREFIX}{annotator}"] = rows["row"].map(given.set_index("row")["label"]).astype("str")
    return table.join(extra_columns(rows, corpus))


def reasons_text(stored: object) -> str:
    """A variant's stored reasons, as sentences."""
    return " ".join(reason["message"] for reason in json.loads(stored)) if isinstance(stored, str) else ""


def export(store: Store, spec: ExportSpec, progress: Progress = silent) -> Written:
    path = check_output(spec.out)
    progress("Collecting the rows", 0)
    table = corpus_table(store, spec.corpus)
    progress("Writing the file", 0.5)
    write_table(table, path)
    return Written(str(path), len(table))
