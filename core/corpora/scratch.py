"""Files on their way between a browser and the workspace."""

import hashlib
import re
import shutil
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

_KEPT_SECONDS = 24 * 3600


def scratch_file(workspace: Path, name: str, key: bytes) -> Path:
    """A place for a file that a job reads or writes. It is cleared after a day."""
    root = workspace / "scratch"
    for old in root.glob("*"):
        with suppress(FileNotFoundError):
            if time.time() - old.stat().st_mtime > _KEPT_SECONDS:
                shutil.rmtree(old, ignore_errors=True)
    folder = root / hashlib.sha256(key).hexdigest()[:16]
    folder.mkdir(parents=True, exist_ok=True)
    return folder / file_name(name)


def file_name(name: str) -> str:
    return re.sub(r"[^\w.-]+", "_", name).strip("._")[-80:] or "table"


def as_bytes(workspace: Path, name: str, write: Callable[[Path], object]) -> bytes:
    path = scratch_file(workspace, name, uuid.uuid4().bytes)
    try:
        write(path)
        return path.read_bytes()
    finally:
        shutil.rmtree(path.parent, ignore_errors=True)
