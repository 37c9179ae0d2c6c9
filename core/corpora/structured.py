"""Formats that say where their cells are: Excel, Parquet, JSON and JSON Lines."""

import itertools
import json
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

lazy import pandas as pd

from ..base import HateLensError, quoted
from .table import MAX_COLUMNS, MAX_FILE_BYTES, SetAside, Table, build_table, check_rows, distinct_names

_CHUNK = 50_000


class _Number(str):
    """A JSON number, as it was written."""

    __slots__ = ()


_decode_json = json.JSONDecoder(parse_int=_Number, parse_float=_Number, parse_constant=lambda _: None).decode


def read_workbook(path: Path, sheet: str | None, header: bool | None, asked: Sequence[str]) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                _check_unpacked(path, sum(member.file_size for member in archive.infolist()))
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        if sheet is not None and sheet not in book.sheet_names:
            raise HateLensError(f"There is no sheet {quoted([sheet])}; the sheets are {quoted(book.sheet_names)}.")
        load = partial(book.get_sheet_by_name, load_merged_cells=False)
        sheet = sheet or max(book.sheet_names, key=lambda name: load(name).height)
        rows = load(sheet).to_python(skip_empty_area=False)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise HateLensError(f"{path.name} is not a readable workbook; if it is an archive, unpack it first.") from error
    records = ((line, [_cell(value) for value in row]) for line, row in enumerate(rows, 1))
    table = build_table(records, len(rows[0]) if rows else 0, header, asked)
    others = [name for name in book.sheet_names if name != sheet]
    return table.noting(f"Read the sheet {quoted([sheet])}, and not {quoted(others)}.") if others else table


def read_parquet(path: Path) -> Table:
    with _parquet(path) as file:
        check_rows(file.metadata.num_rows)
        _check_unpacked(path, sum(file.metadata.row_group(i).total_byte_size for i in range(file.num_row_groups)))
        return _from_arrow(file.read())


def parquet_parts(path: Path, size: int) -> Iterator[Table]:
    with _parquet(path) as file:
        yield from map(_from_arrow, file.iter_batches(size))


@contextmanager
def _parquet(path: Path) -> Iterator[Any]:
    import pyarrow as pa
    from pyarrow import parquet

    try:
        yield parquet.ParquetFile(path, buffer_size=2**20, pre_buffer=False)
    except (pa.ArrowException, OSError) as error:
        raise HateLensError(f"{path.name} is not a readable Parquet file; it may have been cut short.") from error


def _from_arrow(data: Any) -> Table:
    import pyarrow as pa

    # Hugging Face stores class labels as numbers, and their names in the schema.
    features = json.loads((data.schema.metadata or {}).get(b"huggingface", "{}")).get("info", {}).get("features", {})
    columns = {}
    for name, column in zip(distinct_names(data.column_names), data.columns, strict=True):
        if isinstance(features.get(name), dict) and (names := features[name].get("names")):
            column = pa.array(None if value is None or value < 0 else names[value] for value in column.to_pylist())
        elif not (pa.types.is_integer(column.type) or column.type in (pa.string(), pa.large_string())):
            column = pa.array(map(_cell, column.to_pylist()))
        columns[name] = column.cast(pa.large_string()).to_pandas()
    return _numbered(pd.DataFrame(columns, dtype="str"))


def read_json(lines: list[str], name: str) -> Table:
    """One JSON document, or one on each line."""
    filled = [(number, line) for number, line in enumerate(lines, 1) if line.strip()]
    if is_json_lines([line for _, line in filled[:5]]):
        check_rows(len(filled))
        parts = list(json_lines_parts(lines, _CHUNK))
        return Table(
            pd.concat([part.cells for part in parts]).fillna(""), [row for one in parts for row in one.set_aside]
        )
    try:
        document = _decode_json("".join(lines))
    except json.JSONDecodeError as error:
        raise HateLensError(f"{name} is not valid JSON: {error.msg.lower()} on line {error.lineno}.") from None
    except RecursionError:
        raise HateLensError(f"{name} is nested too deeply to be a table.") from None
    return _numbered(_frame([_flatten(item) for item in _items(document)]))


def is_json_lines(start: list[str]) -> bool:
    return len(start) > 1 and any(isinstance(_parse(line), dict) for line in start) and start[0].lstrip()[:1] != "["


def json_lines_parts(lines: Iterable[str], size: int) -> Iterator[Table]:
    filled = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    while chunk := list(itertools.islice(filled, size)):
        rows, set_aside = {}, []
        for number, line in chunk:
            if isinstance(item := _parse(line), dict):
                rows[number] = _flatten(item)
            else:
                set_aside.append(SetAside(number, "is not a JSON object", line.strip()))
        yield Table(_frame(list(rows.values())).set_axis(list(rows)).fillna(""), set_aside)


def _parse(line: str) -> Any:
    try:
        return _decode_json(line)
    except json.JSONDecodeError, RecursionError:
        return None


def _items(document: Any) -> Iterator[Any]:
    """The rows of a document in any of the shapes that people and pandas write."""
    if not isinstance(document, dict):
        yield from document if isinstance(document, list) else [document]
        return
    values = list(document.values())
    lists = {
        key: value
        for key, value in document.items()
        if isinstance(value, list) and value and isinstance(value[0], dict)
    }
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        yield from (dict(zip(map(str, document["columns"]), row, strict=False)) for row in document["data"])
    elif "data" in lists or len(lists) == 1:
        yield from lists.get("data") or next(iter(lists.values()))
    elif lists:
        yield from ({"split": key} | _flatten(item) for key, items in lists.items() for item in items)
    elif values and all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        yield from (dict(zip(document, row, strict=True)) for row in zip(*values, strict=True))
    elif values and all(isinstance(value, dict) for value in values):
        if all(key.isdecimal() for key in values[0]):
            yield from ({column: cells.get(key) for column, cells in document.items()} for key in values[0])
        else:
            yield from ({"id": key} | item for key, item in document.items())
    else:
        yield document


def _flatten(item: Any, prefix: str = "") -> dict[str, str]:
    if isinstance(item, list):
        return {f"column {position}": _cell(value) for position, value in enumerate(item, 1)}
    if not isinstance(item, dict):
        return {"text": _cell(item)}
    cells: dict[str, str] = {}
    for key, value in item.items():
        cells.update(
            _flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key.strip(): _cell(value)}
        )
    return cells


def _frame(rows: list[dict[str, str]]) -> pd.DataFrame:
    check_rows(len(rows))
    if len({name for row in rows for name in row}) > MAX_COLUMNS:
        raise HateLensError(f"The records have more than {MAX_COLUMNS:,} different fields, the most that can be read.")
    return pd.DataFrame(rows, dtype="str")


def _numbered(frame: pd.DataFrame) -> Table:
    return Table(frame.fillna("").set_axis(range(1, len(frame) + 1)))


def _cell(value: Any) -> str:
    if value is None or value != value:
        return ""
    if isinstance(value, str):  # A tweet cut in the middle of an emoji leaves half a surrogate pair in JSON.
        return str(value) if value.isascii() else value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, float):  # Past 15 digits it has lost the end of an id, and is shown as a spreadsheet shows it.
        return str(int(value)) if value.is_integer() and abs(value) < 1e15 else repr(value)
    if isinstance(value, list):
        return _cell(value[0]) if len(value) == 1 else _cell(json.dumps(value, ensure_ascii=False, default=str))
    return str(value)


def _check_unpacked(path: Path, size: int) -> None:
    if size > 2 * MAX_FILE_BYTES:
        raise HateLensError(
            f"{path.name} unpacks to more than {2 * MAX_FILE_BYTES // 1024**3} GB, the most that can be read."
        )
