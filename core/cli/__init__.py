"""The command line. A command turns its options into a spec, calls the workspace and prints the result."""

import io
import sys
from pathlib import Path
from typing import Annotated

import typer

from ..base import collect_rarely, explained
from . import analysis, augment, corpora, experiments, predictions, review, runs, server, upkeep
from .common import Scheduler, settings

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command("app")(server.serve)
for module in (corpora, augment, review, runs, experiments, predictions, analysis, upkeep):
    app.add_typer(module.commands)


@app.callback(invoke_without_command=True)
def start(
    context: typer.Context,
    workspace: Annotated[
        Path | None, typer.Option(envvar="HATELENS_WORKSPACE", help="By default, in your data folder.")
    ] = None,
    scheduler: Scheduler = None,
    host: server.Host = "127.0.0.1",
    port: server.Port = None,
    no_browser: server.NoBrowser = False,
    team: server.TeamFile = None,
) -> None:
    """Hate-speech detection in languages with few labels. With no command, opens the app."""
    settings.folder = workspace
    if context.invoked_subcommand is None:
        server.serve(host, port, no_browser, team)


def main(arguments: list[str] | None = None) -> int:
    collect_rarely()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Not every console can print every script.
    try:
        return app(arguments, prog_name="hatelens", standalone_mode=False) or 0
    except typer.Abort:
        return 130
    except Exception as error:
        if not (message := error.format_message() if isinstance(error, typer.TyperException) else explained(error)):
            raise
        print(" ".join(message.split()), file=sys.stderr)
        return 2
