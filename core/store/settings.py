"""A workspace's own settings. An environment variable beats what is stored."""

import os
from pathlib import Path
from typing import Any

from ..specs import Settings

_FILE = "settings.json"


def load_settings(folder: Path) -> Settings:
    given = {name: value for name in Settings.model_fields if (value := os.environ.get(f"HATELENS_{name.upper()}"))}
    return _stored(folder).changed(**given)


def change_settings(folder: Path, changes: dict[str, Any]) -> None:
    text = _stored(folder).changed(**changes).model_dump_json()
    (draft := folder / f".{os.getpid()}-{_FILE}").write_text(text, encoding="utf-8")
    draft.replace(folder / _FILE)


def _stored(folder: Path) -> Settings:
    return Settings.from_file(folder / _FILE) if (folder / _FILE).is_file() else Settings()
