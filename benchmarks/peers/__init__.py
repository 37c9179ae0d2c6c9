"""Peers that need an older transformers, in a process and an environment of their own.

The environment is made on first use, or `HATELENS_PEERS` names one. It has Python 3.14, since ONNX Runtime has no
build for 3.15.
"""

import json
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent


@contextmanager
def peers() -> Iterator[Callable[..., Any]]:
    """Gives a function that calls one of `serve.py` by name."""
    python = Path(os.environ.get("HATELENS_PEERS", HERE.parents[1] / "build" / "peers")) / "bin" / "python"
    if not python.exists():
        subprocess.run(["python3.14", "-m", "venv", python.parents[1]], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", "-r", HERE / "requirements.txt"], check=True)
    settings = os.environ | {"CI": "true"}  # Which turns OpenVINO's telemetry off.
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen([python, HERE / "serve.py"], cwd=folder, env=settings, **pipes) as process,
    ):

        def call(name: str, *arguments: object) -> Any:
            assert process.stdin and process.stdout
            print(json.dumps([name, arguments]), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield call
