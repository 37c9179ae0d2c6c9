"""Writing a table in the format that a file's ending names, with users' text staying text."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

lazy import pandas as pd

from ..base import HateLensError, quoted
from ..specs import Spec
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
EXCEL_ROWS = 1_048_575
_EXCEL_CELL = 32_767
SHEET_LIMITS = f"A sheet holds {EXCEL_ROWS:,} rows of {_EXCEL_CELL:,} characters a cell; use CSV or Parquet for this."


def check_output(out: str | Path, endings: tuple[str, ...] = tuple(FORMATS)) -> Path:
    """Refuse, before any work is done, a file that could not be written."""
    path = Path(out).expanduser()
    if path.suffix.lower() not in endings:
        raise HateLensError(f"The ending of {path.name} names no format; use one of {quoted(endings)}.")
    if not path.parent.is_dir():
        raise HateLensError(f"The folder {path.parent} does not exist.")
    return path


def write_table(frame: pd.DataFrame, out: str | Path) -> None:
    frame = frame.infer_objects()
    write_parts([frame], out, ascii_only=is_ascii(frame))


def write_parts(frames: Iterable[pd.DataFrame], out: str | Path, *, ascii_only: bool) -> None:
    """One table from parts with the same columns, of which only one is held at a time."""
    with replacing(path := check_output(out)) as draft:
        match path.suffix.lower():
            case ".csv" | ".tsv" as ending:
                # Excel takes a CSV file for UTF-8 only if it starts with a byte-order mark.
                with draft.open("w", encoding="utf-8" if ascii_only else "utf-8-sig", newline="") as file:
                    for at, frame in enumerate(map(_defuse_formulas, frames)):
                        separator = "," if ending == ".csv" else "\t"
                        frame.to_csv(file, sep=separator, index=False, header=not at, lineterminator="\r\n")
            case ".jsonl" | ".json" as ending:
                with draft.open("w", encoding="utf-8", newline="") as file:
                    for at, frame in enumerate(frames):
                        text = frame.to_json(orient="records", lines=ending == ".jsonl", force_ascii=False)
                        file.write(text if ending == ".jsonl" else ("," if at else "[") + text[1:-1])
                    file.write("]" * (ending == ".json"))
            case ".parquet":
                _write_parquet(iter(frames), draft)
            case ".xlsx":
                _write_workbook(frames, draft)


def write_spec(spec: Spec, out: str | Path) -> None:
    with replacing(check_output(out, (".json",))) as draft:
        draft.write_text(spec.model_dump_json(indent=2) + "\n", encoding="utf-8")


def is_ascii(frame: pd.DataFrame) -> bool:
    return all(map(str.isascii, frame.columns)) and all(
        frame[name].str.isascii().all() for name in _text_columns(frame)
    )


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


def _write_parquet(frames: Iterator[pd.DataFrame], path: Path) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    first = pa.Table.from_pandas(next(frames), preserve_index=False)
    with parquet.ParquetWriter(path, first.schema) as writer:
        writer.write_table(first)
        for frame in frames:
            writer.write_table(pa.Table.from_pandas(frame, first.schema, preserve_index=False))


def _write_workbook(frames: Iterable[pd.DataFrame], path: Path) -> None:
    import xlsxwriter

    with path.open("wb") as file, xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        sheet, written = book.add_worksheet(), 0
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        sheet.freeze_panes(1, 0)
        for frame in frames:
            long = any(frame[name].str.len().max() > _EXCEL_CELL for name in _text_columns(frame))
            if long or written + len(frame) > EXCEL_ROWS:
                raise HateLensError(SHEET_LIMITS)
            if not written:
                sheet.write_row(0, 0, list(frame.columns))
            for position, values in enumerate(records(frame), written + 1):
                sheet.write_row(position, 0, values)
            written += len(frame)
