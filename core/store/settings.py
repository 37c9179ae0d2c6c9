"""A workspace's own settings. An environment variable beats what is stored."""

import os
from pathlib import Path

from ..specs import Settings

_FILE = "settings.json"


def load_settings(folder: Path) -> Settings:
    stored = Settings.from_file(folder / _FILE) if (folder / _FILE).is_file() else Settings()
    given = {name: value for name in Settings.model_fields if (value := os.environ.get(f"HATELENS_{name.upper()}"))}
    return stored.changed(**given)


def save_settings(folder: Path, settings: Settings) -> None:
    (draft := folder / f".{os.getpid()}-{_FILE}").write_text(settings.model_dump_json(), encoding="utf-8")
    draft.replace(folder / _FILE)
