"""A table as read from any source: every cell a string, and every row either in it or set aside."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

lazy import pandas as pd

from ..base import Frame, HateLensError, counted, quoted

MAX_FILE_BYTES = 1024**3
MAX_ROWS = 3_000_000
MAX_COLUMNS = 1_000
MAX_TEXT_LENGTH = 20_000

USUAL_NAMES = {
    "text": ("text", "tweet", "full_text", "tweet_text", "test_case", "texto", "teks", "comment_text", "comment",
             "post", "sentence", "content", "message", "body", "tweets", "original", "نص", "文本"),
    "label": ("label", "label_gold", "labels", "class", "hs", "annotation", "hatespeech_comb", "gold", "etiqueta",
              "clase", "is_hate", "hate", "hateful", "hate_speech", "hatespeech", "category"),
    "id": ("id", "tweet_id", "id_str", "case_id", "mhc_case_id", "post_id", "comment_id", "text_id"),
    "split": ("split", "partition", "subset", "set"),
}  # fmt: skip
"""Column names by role, the likeliest first."""

_LOOK_AHEAD = 200
_TITLE_ROWS = 20
_CHUNK = 50_000
_NUMBER = re.compile(r"[-+]?\d[\d.,]*([eE][-+]?\d+)?")

Record = tuple[int, list[str]]
"""A line number and the cells that start there."""


class SetAside(NamedTuple):
    line: int
    reason: str
    content: str


@dataclass(frozen=True)
class Table:
    cells: Frame
    """Indexed by line number."""
    set_aside: list[SetAside] = field(default_factory=list)
    has_header: bool = True
    notes: tuple[str, ...] = ()
    unnamed: tuple[str, ...] = ()
    """Columns that had no title."""
    legacy: bool = False
    """Its code page was guessed, so knowing its language may read it better."""

    def column(self, name: str) -> str:
        """The column with this name, in any case, or at this position from 1."""
        names: list[str] = list(self.cells.columns)
        if name in names:
            return name
        if found := [known for known in names if column_key(known) == column_key(name)]:
            return found[0]
        if name.isdecimal() and 1 <= int(name) <= len(names):
            return names[int(name) - 1]
        raise HateLensError(f"There is no column {quoted([name])}; the columns are {quoted(names, most=30)}.")

    def noting(self, *notes: str) -> Table:
        return replace(self, notes=(*notes, *self.notes))


def column_key(name: str) -> str:
    return "_".join(name.casefold().split())


def names_columns(cells: Sequence[str], asked: Iterable[str] = ()) -> bool:
    """Whether a row holds a name that only a header would. `hate` does not count: it is as often a label."""
    known = {
        *USUAL_NAMES["text"],
        *USUAL_NAMES["id"],
        "label",
        *(column_key(name) for name in asked if not name.isdecimal()),
    }
    return any(column_key(cell) in known for cell in cells)


def filled_width(cells: Sequence[str]) -> int:
    return next((len(cells) - i for i, cell in enumerate(reversed(cells)) if cell.strip()), 0)


def check_rows(rows: int) -> None:
    if rows > MAX_ROWS:
        raise HateLensError(
            f"The table has more than {MAX_ROWS:,} rows, the most that one corpus can hold; split it first."
        )


def build_table(records: Iterable[Record], width: int, header: bool | None, asked: Sequence[str]) -> Table:
    parts, count = [], 0
    for part in table_parts(records, width, header, asked, _CHUNK):
        check_rows(count := count + len(part.cells))
        parts.append(part)
    frame = pd.concat([part.cells for part in parts])
    empty = [name for name in parts[0].unnamed if len(frame) and (frame[name] == "").all()]
    return replace(parts[0], cells=frame.drop(columns=empty), set_aside=[row for one in parts for row in one.set_aside])


def table_parts(
    records: Iterable[Record], width: int, header: bool | None, asked: Sequence[str], size: int
) -> Iterator[Table]:
    """Find the header among the first records, and give the records below it, `size` at a time."""
    if width > MAX_COLUMNS:
        raise HateLensError(f"The table has {width:,} columns, and at most {MAX_COLUMNS:,} can be read.")
    # Empty rows are skipped, but in a table of one column an empty cell that was written out is a row without text.
    records = itertools.dropwhile(lambda record: not any(map(str.strip, record[1])), records)
    filled = (record for record in records if any(map(str.strip, record[1])) or len(record[1]) == width == 1)
    head = list(itertools.islice(filled, _LOOK_AHEAD))
    at = None if header is False or not head else _header_position([cells for _, cells in head], width, header, asked)
    titles = [] if at is None else (head[at][1] + [""] * width)[:width]
    names = distinct_names(titles or (["text"] if width == 1 else [""] * width))
    unnamed = tuple(name for name, title in zip(names, titles or [""] * width, strict=True) if not title.strip())
    notes = [f"Skipped {counted(at, 'line')} above the header."] if at else []
    if at is None and header is None:
        notes.append("The first line looks like data, so the columns are numbered.")

    below, first = itertools.chain(head[0 if at is None else at + 1 :], filled), True
    while (chunk := list(itertools.islice(below, size))) or first:
        set_aside, first = list[SetAside](), False
        rows = list(_whole_rows(chunk, width, titles, set_aside))
        index = pd.Index([line for line, _ in rows], dtype="int64")
        frame = pd.DataFrame([cells for _, cells in rows], index=index, columns=names, dtype="str")
        yield Table(frame, set_aside, at is not None, tuple(notes), unnamed)


def distinct_names(titles: Iterable[str]) -> list[str]:
    names: dict[str, None] = {}
    for position, title in enumerate(titles, 1):
        name = " ".join(title.split()) or f"column {position}"
        while name in names:
            name += f" ({position})"
        names[name] = None
    return list(names)


def _whole_rows(
    records: Iterable[Record], width: int, titles: list[str], set_aside: list[SetAside]
) -> Iterator[Record]:
    needed = filled_width(titles) or width
    for line, cells in records:
        if len(cells) != width and len(cells) >= needed and filled_width(cells) <= width:
            cells = (cells + [""] * width)[:width]
        if len(cells) != width:
            set_aside.append(
                SetAside(line, f"has {counted(len(cells), 'cell')} where the table has {width}", " | ".join(cells))
            )
        elif cells == titles and width > 1:
            set_aside.append(SetAside(line, "repeats the header", " | ".join(cells)))
        else:
            yield line, cells


def _header_position(rows: list[list[str]], width: int, header: bool | None, asked: Sequence[str]) -> int | None:
    # A title fills one cell of a wide table. In a table of one column only the first row can be the header.
    wide = [i for i, cells in enumerate(rows[:_TITLE_ROWS]) if sum(bool(cell.strip()) for cell in cells) > 1] or [0]
    for position in wide:
        if names_columns(rows[position], asked) and (
            position == wide[0] or not _is_data(rows[position], rows[position + 1 :])
        ):
            return position
    first = next((i for i in wide if len(rows[i]) == width), wide[0])
    return first if header or (width > 1 and not _is_data(rows[first], rows[first + 1 :])) else None


def _is_data(cells: list[str], below: list[list[str]]) -> bool:
    """A header's cells are short, are not numbers and do not come back further down their column."""
    if [cell for cell in cells if cell] == [str(i) for i in range(sum(map(bool, cells)))] and len(cells) > 1:
        return False  # What pandas writes for columns without names.
    for position, cell in enumerate(cells):
        repeats = any(row[position : position + 1] == [cell] for row in below if row != cells)
        if cell.strip() and (repeats or _NUMBER.fullmatch(cell.strip()) or len(cell.split()) > 4):
            return True
    return False
