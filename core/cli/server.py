"""Starting the app."""

import os
import runpy
import sys
from typing import Annotated

import typer

from ..base import ROOT, HateLensError, quoted
from .common import settings, workspace

Host = Annotated[str, typer.Option(help="A loopback address to listen on.")]
Port = Annotated[int | None, typer.Option(min=1, max=65535, help="By default, the first free one from 8501.")]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Do not open a browser.")]


def serve(host: Host = "127.0.0.1", port: Port = None, no_browser: NoBrowser = False) -> None:
    """Open the app."""
    if host not in ("127.0.0.1", "localhost", "::1"):
        raise HateLensError(
            f"The app has no sign-in, so it listens only on loopback and not on {quoted([host])}; use an SSH tunnel."
        )
    if settings.folder:
        os.environ["HATELENS_WORKSPACE"] = str(workspace().folder)
    options = [
        f"--server.address={host}",
        *([f"--server.port={port}"] if port else []),
        *(["--server.headless=true"] * no_browser),
    ]
    sys.argv = ["streamlit", "run", str(ROOT / "app.py"), *options]
    runpy.run_module("streamlit", run_name="__main__")
