"""The one place where a user's file becomes a table."""

import io
import itertools
import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

from ..base import HateLensError, quoted
from ..specs import ReadSpec
from ..text.languages import base_language
from . import structured
from .delimited import delimited_parts, read_delimited
from .table import MAX_FILE_BYTES, MAX_ROWS, Table, check_rows
from .writing import restore_formulas

HUB_PREFIX = "hf:"

_BYTES_AT_ONCE = 4 * 1024**2
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

# A few accents cannot tell one legacy code page from another, but the corpus's language can.
_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_WESTERN = ["cp1252", "iso8859-1", "mac-roman", "cp850"]
_CODE_PAGES = {
    "ar fa ur": ["cp1256", "iso8859-6"],
    "be bg mk ru sr uk": ["cp1251", "koi8-r", "koi8-u"],
    "el": ["cp1253", "iso8859-7"],
    "he": ["cp1255"],
    "ja": ["cp932", "euc-jp"],
    "ko": ["cp949"],
    "th": ["cp874"],
    "zh": ["gb18030", "big5"],
    "bs cs hr hu pl ro sk sl sq": ["cp1250", "iso8859-2"],
    "et lt lv": ["cp1257"],
    "tr": ["cp1254"],
    "vi": ["cp1258"],
}
_OTHER_SCRIPTS = ["cp1256", "cp1251", "cp1253", "cp1255", "cp932", "cp949", "cp874", "gb18030", "big5"]


def read_table(spec: ReadSpec, asked: Sequence[str] = ()) -> Table:
    """`asked` holds the column names that the user gave, which help to find the header."""
    if spec.source.startswith(HUB_PREFIX):
        from .hub import read_data_set

        return read_data_set(spec.source.removeprefix(HUB_PREFIX), lambda path: read_table(spec.changed(source=path)))
    path = Path(spec.source).expanduser()
    try:
        table = _read_file(path, spec, [name for name in (spec.text, *asked) if name])
    except FileNotFoundError:
        raise HateLensError(f"The file {path} does not exist.") from None
    except OSError as error:
        raise HateLensError(f"The file {path} cannot be read: {error.strerror}.") from error
    if table.cells.empty:
        first = table.set_aside[0] if table.set_aside else None
        cause = f"has no whole row: line {first.line} {first.reason}" if first else "is empty: it has no rows"
        raise HateLensError(f"The file {path.name} {cause}.")
    return table


def read_in_parts(spec: ReadSpec, size: int) -> Iterator[Table]:
    """A table of any length, in parts of at most `size` rows. Only a workbook or one JSON document is held whole."""
    path = Path(spec.source).expanduser()
    if os.access(path, os.R_OK) and path.stat().st_size > _BYTES_AT_ONCE:
        with path.open("rb") as file:
            start = file.read(_BYTES_AT_ONCE)
        if start.startswith(b"PAR1"):
            yield from structured.parquet_parts(path, size)
            return
        if not start.startswith(_WORKBOOKS):
            sample = _first_part_beyond_ascii(path) or start
            lines = _decoded(path.open("rb"), start, _encoding(sample + b" ", path, spec, most=len(sample)), path)
            lines = itertools.chain(first := list(itertools.islice(lines, 5)), lines)
            if not _is_json(first, path):
                parts = delimited_parts(lines, path.suffix.lower(), spec.header, [spec.text] if spec.text else [], size)
                yield from map(restore_formulas, parts)
                return
            if structured.is_json_lines(first):
                yield from structured.json_lines_parts(lines, size)
                return
    table = read_table(spec)
    for at in range(0, len(table.cells), size):
        low, high = (
            table.cells.index[at] if at else 0,
            min(table.cells.index[at + size : at + size + 1], default=math.inf),
        )
        yield Table(table.cells.iloc[at : at + size], [row for row in table.set_aside if low <= row.line < high])


def source_name(source: str) -> str:
    return source if source.startswith(HUB_PREFIX) else Path(source).name


def _read_file(path: Path, spec: ReadSpec, asked: list[str]) -> Table:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise HateLensError(
            f"The file {path.name} is over {MAX_FILE_BYTES // 1024**3} GB, the most that can be read; split it."
        )
    with path.open("rb") as file:
        magic = file.read(4)
    if magic in _WORKBOOKS:
        return structured.read_workbook(path, spec.sheet, spec.header, asked)
    if magic == b"PAR1":
        return structured.read_parquet(path)

    data = path.read_bytes()
    check_rows(data.count(b"\n") - MAX_ROWS)  # Leaves room for line breaks within texts.
    encoding = _encoding(data, path, spec, most=len(data) or 1)
    lines = list(_decoded(io.BytesIO(data), data, encoding, path))
    del data
    if _is_json(lines, path):
        table = structured.read_json(lines, path.name)
    else:
        table = restore_formulas(read_delimited(lines, path.suffix.lower(), spec.header, asked))
    certain = spec.encoding or encoding.lower().startswith(("utf", "ascii"))
    return (
        table if certain else replace(table, legacy=True).noting(f"The file is not UTF-8, and was read as {encoding}.")
    )


def _is_json(lines: list[str], path: Path) -> bool:
    start = "".join("".join(lines[:3])[:100].split())
    return bool(start) and (path.suffix.lower() in (".json", ".jsonl", ".ndjson") or start.startswith(('{"', '[{"')))


def _first_part_beyond_ascii(path: Path) -> bytes:
    with path.open("rb") as file:
        return next(itertools.filterfalse(bytes.isascii, iter(lambda: file.read(_BYTES_AT_ONCE), b"")), b"")


def _encoding(data: bytes, path: Path, spec: ReadSpec, most: int) -> str:
    import chardet

    language = base_language(spec.language or "")
    local = next(
        (pages for tags, pages in _CODE_PAGES.items() if language in tags.split()),
        _WESTERN + _OTHER_SCRIPTS * (not language),
    )
    limits: dict[str, Any] = {
        "max_bytes": most,
        "include_encodings": _UNICODE + local,
        "no_match_encoding": None,
    }
    encoding = spec.encoding or chardet.detect(data, **limits)["encoding"]
    if encoding is None:
        raise HateLensError(f"The file {path.name} is not text in a known encoding; if it is packed, unpack it first.")
    return encoding


def _decoded(file: BinaryIO, start: bytes, encoding: str, path: Path) -> Iterator[str]:
    line_end = "\r" if start.count(b"\r") > 2 * start.count(b"\n") else "\n"
    try:
        with file:
            for line in io.TextIOWrapper(file, encoding, newline=line_end):
                yield line.removeprefix("\ufeff")
    except (LookupError, UnicodeError) as error:
        raise HateLensError(
            f"The file {path.name} cannot be read with the encoding {quoted([encoding])}; name its own."
        ) from error
