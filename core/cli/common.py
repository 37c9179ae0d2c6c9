"""What the commands share: the workspace, the progress bar and the two ways to print."""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..base import Progress

if TYPE_CHECKING:
    from ..workspace import Workspace

Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Out = Annotated[Path, typer.Argument(help="Its ending picks the format: .csv, .tsv, .xlsx, .json, .jsonl or .parquet.")]
Seed = Annotated[int, typer.Option(help="The same seed gives the same result.")]
Encoder = Annotated[str | None, typer.Option(help="A Hugging Face name or a folder. Also HATELENS_ENCODER.")]
NoHeader = Annotated[bool, typer.Option("--no-header", help="The first line is data.")]
Encoding = Annotated[str | None, typer.Option(help="By default, detected.")]
TextColumn = Annotated[
    str | None, typer.Option(metavar="COL", help="A name, or a position from 1. By default, recognised.")
]


@dataclass
class Settings:
    folder: Path | None = None


settings = Settings()


def workspace() -> "Workspace":
    from ..workspace import Workspace

    return Workspace(settings.folder)


def given(**options: Any) -> dict[str, Any]:
    """The options that the user set, so that the spec's defaults hold for the rest."""
    return {name: value for name, value in options.items() if value is not None}


def header(no_header: bool) -> bool | None:
    return False if no_header else None


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """On stderr. It appears only after a second, so that a quick command or a refusal prints nothing else."""
    from tqdm import tqdm

    layout = "{desc}: {percentage:3.0f}%|{bar}| {remaining} left"
    with tqdm(
        total=1, bar_format=layout, delay=1, leave=False, miniters=0, mininterval=0.2 if sys.stderr.isatty() else 10
    ) as bar:

        def report(step: str, share: float) -> None:
            bar.set_description_str(step, refresh=False)
            bar.update(share - bar.n)

        yield report


def show(result: object, as_json: bool, *lines: str) -> None:
    if as_json:
        from pydantic_core import to_json

        typer.echo(json.dumps(json.loads(to_json(result, inf_nan_mode="null")), indent=2))
    else:
        typer.echo("\n".join(lines))


def table(lines: Sequence[Mapping[str, object]]) -> Iterable[str]:
    """Aligned columns under the keys of the first line."""
    rows = (
        [list(lines[0]), *([" ".join(str(cell).split()) for cell in line.values()] for line in lines)] if lines else []
    )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in rows)
