"""Splitting lines into cells: which separator, and whether quotes mean anything."""

import csv
import itertools
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from .table import Record, Table, build_table, names_columns, table_parts

_SEPARATORS = "\t;|,"
_NO_SEPARATOR = "\x1f"
_SAMPLE = 300
_LINES_FOR_LAYOUT = 20_000
_QUOTED_TSV_CELL = r'(?:"(?:[^"]|"")*+"|[^"\t]*+)'
_QUOTED_TSV_LINE = re.compile(rf"{_QUOTED_TSV_CELL}(?:\t{_QUOTED_TSV_CELL})*")


@dataclass(frozen=True)
class _Layout:
    separator: str
    width: int
    quoted: bool = True
    spaced: bool = False
    """A space follows each separator."""


def read_delimited(lines: list[str], ending: str, header: bool | None, asked: Sequence[str]) -> Table:
    """`lines` keep their line ends."""
    layout = _layout(lines, ending, asked)
    return build_table(_records(lines, layout), layout.width, header, asked)


def delimited_parts(
    lines: Iterator[str], ending: str, header: bool | None, asked: Sequence[str], size: int
) -> Iterator[Table]:
    """The same without holding the file. Its first lines decide the layout."""
    layout = _layout(start := list(itertools.islice(lines, _LINES_FOR_LAYOUT)), ending, asked)
    return table_parts(_records(itertools.chain(start, lines), layout), layout.width, header, asked, size)


def _layout(lines: list[str], ending: str, asked: Sequence[str]) -> _Layout:
    sample = list(itertools.islice((line for line in lines if line.strip()), _SAMPLE))
    one_column = _Layout(_NO_SEPARATOR, 1, quoted=ending in (".csv", ".tsv"))
    fits = [fit for separator in _SEPARATORS if (fit := _fit(sample, separator, ending, asked))]
    if not fits:
        return one_column
    named, _, layout = max(fits, key=lambda fit: fit[:2])
    if not named and names_columns([sample[0].strip().strip('"')], asked):
        return one_column
    if layout.separator == "\t" and not _tabs_are_quoted(lines, layout.width):
        return _Layout("\t", layout.width, quoted=False)
    return layout


def _fit(sample: list[str], separator: str, ending: str, asked: Sequence[str]) -> tuple[bool, float, _Layout] | None:
    """Whether this separator gives a header with a known name, the share of rows that it fits, and its layout."""
    rows = [cells for _, cells in _records(sample, _Layout(separator, 0)) if any(map(str.strip, cells))]
    for position, cells in enumerate(rows[:20]):
        below = rows[position + 1 :]
        share = sum(len(row) == len(cells) for row in below) / len(below) if below else 1
        if len(cells) > 1 and names_columns(cells, asked) and (share >= 0.5 or (position == 0 and ending != ".txt")):
            spaced = separator != "\t" and all(cell.startswith(" ") for cell in cells[1:])
            return True, share, _Layout(separator, len(cells), spaced=spaced)
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    if not widths:
        return None
    width, count = widths.most_common(1)[0]
    last_cells = [cells[-1] for cells in rows if len(cells) == width]
    prose = separator != "\t" and sum(cell.startswith(" ") and " " in cell.strip() for cell in last_cells) > count / 2
    prose |= ending == ".txt" and separator != "\t" and all(cell.startswith(" ") for cell in last_cells)
    return None if prose or count < 0.7 * len(rows) else (False, count / len(rows), _Layout(separator, width))


def _tabs_are_quoted(lines: list[str], width: int) -> bool:
    """Tab-separated files come both ways. A line with a quote speaks for quoting if a CSV writer could have
    written it. One that makes no whole row without quoting speaks for itself and for the line that completes it."""
    with_quotes = [line.rstrip("\r\n") for line in lines if '"' in line]
    votes = (2 if line.count("\t") != width - 1 else bool(_QUOTED_TSV_LINE.fullmatch(line)) for line in with_quotes)
    return 2 * sum(votes) >= len(with_quotes)


def _records(lines: Iterable[str], layout: _Layout) -> Iterator[Record]:
    """A line whose quotes do not make a whole row is read on its own and literally, so it cannot swallow others."""
    source, again, taken, number = iter(lines), deque[str](), list[str](), 1

    def feed() -> Iterator[str]:
        while (line := again.popleft() if again else next(source, None)) is not None:
            taken.append(line)
            yield line

    while True:
        if layout.quoted:
            with suppress(csv.Error):
                for cells in csv.reader(
                    feed(), delimiter=layout.separator, strict=True, skipinitialspace=layout.spaced
                ):
                    if len(taken) > 1 and layout.width and len(cells) != layout.width:
                        break
                    yield number, cells
                    number += len(taken)
                    taken.clear()
            again.extendleft(reversed(taken))
            taken.clear()
        if (line := again.popleft() if again else next(source, None)) is None:
            return
        yield number, line.rstrip("\r\n").split(layout.separator) if line.strip() else []
        number += 1
