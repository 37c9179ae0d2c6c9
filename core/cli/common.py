"""What the commands share: the workspace, the progress bar and the two ways to print."""

import json
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from ..base import HateLensError, Progress, quoted
lazy from ..specs import Spec
lazy from ..workspace import Workspace

Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Out = Annotated[Path, typer.Argument(help="Its ending picks the format: .csv, .tsv, .xlsx, .json, .jsonl or .parquet.")]
Seed = Annotated[int, typer.Option(help="The same seed gives the same result.")]
Encoder = Annotated[str | None, typer.Option(help="A Hugging Face name or a folder. Also HATELENS_ENCODER.")]
NoHeader = Annotated[bool, typer.Option("--no-header", help="The first line is data.")]
Encoding = Annotated[str | None, typer.Option(help="By default, detected.")]
TextColumn = Annotated[
    str | None, typer.Option(metavar="COL", help="A name, or a position from 1. By default, recognised.")
]


Report = Annotated[Path | None, typer.Option(help="Write the results to this .csv, .xlsx, .tex, .md or .html file.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Only count the runs and estimate the time.")]


def _use_scheduler(address: str | None) -> None:
    if address:
        os.environ["HATELENS_SCHEDULER"] = address  # A job's process inherits it.


Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", callback=_use_scheduler, help="Compute on this Dask cluster.")
]


@dataclass
class Settings:
    folder: Path | None = None


settings = Settings()


def workspace() -> Workspace:
    return Workspace(settings.folder)


def given(**options: Any) -> dict[str, Any]:
    """The options that the user set, so that the spec's defaults hold for the rest."""
    return {name: value for name, value in options.items() if value is not None}


def pairs(option: str, entries: Iterable[str] | None) -> Iterator[tuple[str, str]]:
    for entry in entries or ():
        if "=" not in entry:
            raise HateLensError(f"{option} takes NAME=VALUE, and not {quoted([entry])}.")
        name, _, value = entry.partition("=")
        yield name.strip(), value.strip()


def as_job(opened: Workspace, spec: Spec) -> None:
    """So that it outlives a closed terminal. Ctrl-C cancels it."""
    job = opened.submit(spec)
    try:
        with progress_bar() as progress:
            opened.wait(job.id, progress)
    except KeyboardInterrupt:
        opened.cancel(job.id)
        raise
    opened.dismiss(job.id)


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


class SeveralValues(typer.core.TyperCommand):
    """Lets `--train a b` mean `--train a --train b`."""

    def parse_args(self, ctx, args):  # type: ignore[no-untyped-def]
        spread: list[str] = []
        option = None
        for argument in args:
            if argument.startswith("-"):
                option = argument.partition("=")[0] if argument.partition("=")[0] in ("--train", "--test") else None
            elif option and spread[-1] != option:
                spread.append(option)
            spread.append(argument)
        return super().parse_args(ctx, spread)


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
