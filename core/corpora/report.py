"""What an import tells its user."""

from collections.abc import Sequence
from dataclasses import dataclass

lazy import pandas as pd

from ..base import HATE, listed_counts, quoted
from .columns import Columns
from .table import SetAside


@dataclass(frozen=True)
class ImportReport:
    name: str
    rows_read: int
    rows_kept: int
    set_aside: list[SetAside]
    columns: Columns
    labels: dict[str, int]
    splits: dict[str, int]
    notes: list[str]

    @property
    def summary(self) -> str:
        kept = f"{self.rows_kept:,} kept + {len(self.set_aside):,} set aside"
        return f"{self.name}: {self.rows_read:,} rows read = {kept}."

    @property
    def details(self) -> list[str]:
        labels = f", labels from {quoted([self.columns.label])}" if self.columns.label else ""
        return [
            f"Text from {quoted([self.columns.text])}{labels}.",
            f"Labels: {listed_counts(self.labels) or 'none'}. Splits: {listed_counts(self.splits)}.",
            *self.notes,
        ]


def remarks(rows: pd.DataFrame, labels: dict[str, int], columns: Columns) -> Sequence[str]:
    notes, ids = [], rows["source_id"]
    damaged = ids[ids.str.fullmatch(r"\d([.,]\d+)?[eE]\+\d+|\d{14,15}0{4,}")]
    if len(damaged):
        notes.append(
            f"Ids that a spreadsheet seems to have rounded: {len(damaged):,}, such as {damaged.iloc[0]}. "
            "They are kept as written."
        )
    if blank := int((ids == "").sum()):
        notes.append(f"Rows without an id: {blank:,}.")
    if not columns.label and not columns.votes:
        notes.append("No label column was chosen or recognised, so the rows are unlabelled.")
    elif unlabelled := len(rows) - sum(labels.values()):
        notes.append(f"Rows without a label: {unlabelled:,}. They can be annotated and predicted.")
    if len(labels) == 1:
        notes.append(
            f"Every labelled row is {quoted(labels)}, "
            "so a model can be tested on these rows but not trained on them alone."
        )
    elif labels and HATE not in labels:
        notes.append("No label value was marked as hate, so the labels stay as they are.")
    return notes
