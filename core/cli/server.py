"""Starting the app."""

import os
import runpy
import sys
from pathlib import Path
from typing import Annotated

import typer

from ..base import ROOT
from .common import settings, workspace

Host = Annotated[str, typer.Option(help="The address to listen on. Any but loopback needs --team.")]
Port = Annotated[int | None, typer.Option(min=1, max=65535, help="By default, the first free one from 8501.")]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Do not open a browser.")]
TeamFile = Annotated[Path | None, typer.Option(help="Require sign-in, by this file. Also HATELENS_TEAM.")]


def serve(host: Host = "127.0.0.1", port: Port = None, no_browser: NoBrowser = False, team: TeamFile = None) -> None:
    """Open the app."""
    from ..server.team import TEAM_VARIABLE, team_for

    if team:
        os.environ[TEAM_VARIABLE] = str(team.resolve())
    team_for(host)
    if settings.folder:
        os.environ["HATELENS_WORKSPACE"] = str(workspace().folder)
    options = [
        f"--server.address={host}",
        *([f"--server.port={port}"] if port else []),
        *(["--server.headless=true"] * no_browser),
    ]
    sys.argv = ["streamlit", "run", str(ROOT / "app.py"), *options]
    runpy.run_module("streamlit", run_name="__main__")
