"""Writing a table in the format that a file's ending names, with users' text staying text."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ..base import HateLensError, quoted
from ..store.rows import records
from .table import Table, distinct_names

FORMATS = {
    ".csv": "CSV",
    ".xlsx": "Excel",
    ".jsonl": "JSON Lines",
    ".parquet": "Parquet",
    ".tsv": "TSV",
    ".json": "JSON",
}
EXPORT_COLUMNS = ("id", "text", "label", "original_label", "split")

# What a spreadsheet would calculate: anything after =, a sign before anything but a plain number, and @ before a
# function call. A tweet that opens with a mention is left alone.
_FORMULA = r"\s*(?:=|[-+](?![\d.]*\Z)|@[\w.]*\s*[(|])"
_EXCEL_ROWS = 1_048_575
_EXCEL_CELL = 32_767


def check_output(out: str | Path, endings: tuple[str, ...] = tuple(FORMATS)) -> Path:
    """Refuse, before any work is done, a file that could not be written."""
    path = Path(out).expanduser()
    if path.suffix.lower() not in endings:
        raise HateLensError(f"The ending of {path.name} names no format; use one of {quoted(endings)}.")
    if not path.parent.is_dir():
        raise HateLensError(f"The folder {path.parent} does not exist.")
    return path


def write_table(frame: pd.DataFrame, out: str | Path) -> None:
    path, frame = check_output(out), frame.infer_objects()
    with replacing(path) as draft:
        match path.suffix.lower():
            case ".csv" | ".tsv" as ending:
                # Excel takes a CSV file for UTF-8 only if it starts with a byte-order mark.
                plain = all(map(str.isascii, frame.columns)) and all(
                    frame[name].str.isascii().all() for name in _text_columns(frame)
                )
                encoding, separator = "utf-8" if plain else "utf-8-sig", "," if ending == ".csv" else "\t"
                _defuse_formulas(frame).to_csv(
                    draft, sep=separator, index=False, encoding=encoding, lineterminator="\r\n"
                )
            case ".jsonl" | ".json" as ending:
                frame.to_json(draft, orient="records", lines=ending == ".jsonl", force_ascii=False)
            case ".parquet":
                frame.to_parquet(draft, index=False)
            case ".xlsx":
                _write_workbook(frame, draft)


def with_results(table: Table, results: pd.DataFrame) -> pd.DataFrame:
    """A user's table with new columns beside it, and the rows that could not be read back in their places."""
    names = distinct_names(f"source_{name}" if name in results else name for name in table.cells.columns)
    frame = pd.concat(
        [table.cells.set_axis(names, axis=1).reset_index(drop=True), results.reset_index(drop=True)], axis=1
    )
    if not table.set_aside:
        return frame
    unread = pd.Series(
        {row.line: f"Line {row.line} {row.reason}: {row.content}" for row in table.set_aside}, name="unread"
    )
    return pd.concat([frame.set_axis(table.cells.index), unread.to_frame()]).sort_index(kind="stable")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft that takes the file's place only once it is whole."""
    draft = path.with_name(f".{os.getpid()}-{path.name}")
    try:
        yield draft
        draft.replace(path)
    except OSError as error:
        raise HateLensError(f"The file {path} cannot be written: {error.strerror or error}.") from error
    finally:
        draft.unlink(missing_ok=True)


def is_export(table: Table) -> bool:
    return all(name in table.cells for name in EXPORT_COLUMNS)


def restore_formulas(table: Table) -> Table:
    """Take off the apostrophes that an export put on. In anybody else's file an apostrophe is part of the text."""
    if not is_export(table):
        return table
    restored = _rewrite(table.cells, rf"^'(?='*{_FORMULA})", "")
    return replace(table, cells=restored)


def _defuse_formulas(frame: pd.DataFrame) -> pd.DataFrame:
    return _rewrite(frame, rf"^(?='*{_FORMULA})", "'")


def _rewrite(frame: pd.DataFrame, pattern: str, replacement: str) -> pd.DataFrame:
    frame = frame.set_axis(frame.columns.astype(object).str.replace(pattern, replacement, regex=True), axis=1)
    for name in _text_columns(frame):
        suspects = frame[name].str.match(r"'*\s*[-=+@]").to_numpy()
        if suspects.any():
            frame.loc[suspects, name] = (
                frame.loc[suspects, name].astype(object).str.replace(pattern, replacement, regex=True).to_numpy()
            )
    return frame


def _text_columns(frame: pd.DataFrame) -> list[str]:
    return [str(name) for name, kind in frame.dtypes.items() if kind == "str"]


def _write_workbook(frame: pd.DataFrame, path: Path) -> None:
    import xlsxwriter

    if len(frame) > _EXCEL_ROWS or any(frame[name].str.len().max() > _EXCEL_CELL for name in _text_columns(frame)):
        raise HateLensError(
            f"A sheet holds {_EXCEL_ROWS:,} rows of {_EXCEL_CELL:,} characters a cell; use CSV or Parquet for this."
        )
    with path.open("wb") as file, xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, list(frame.columns))
        for position, values in enumerate(records(frame), 1):
            sheet.write_row(position, 0, values)
