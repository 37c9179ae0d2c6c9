"""Downloading catalogue corpora from their authors or a mirror, checked by hash."""

import os
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ..base import MIRROR_VARIABLE, HateLensError, Progress, quoted, silent
from ..specs import FetchSpec, ImportSpec
from ..store.corpora import find_corpus, require_free_name
from ..store.database import Store
from .catalogue import Entry, find_entries
from .importing import import_table
from .reading import read_table
from .report import ImportReport
from .table import Table


@dataclass(frozen=True)
class FetchReport:
    imports: list[ImportReport]


def fetch(store: Store, spec: FetchSpec, progress: Progress = silent) -> FetchReport:
    """Import a catalogue corpus under its own name, or those of a collection that are not here yet."""
    entries = find_entries(spec.name)
    if entries[0].file is None:
        raise HateLensError(
            f"{entries[0].title} is not public: {entries[0].ask}, then import the files with the preset {spec.name}."
        )
    entries = [entry for entry in entries if not find_corpus(store, entry.name)] or entries
    require_free_name(store, entries[0].name)
    mirror = spec.mirror or os.environ.get(MIRROR_VARIABLE)
    tables = []
    for position, entry in enumerate(entries):
        progress(f"Downloading {entry.title}", position / len(entries))
        tables.append(_read(entry, store.cache_folder / "downloads", mirror, spec.drop))
    with store.write():
        reports = [
            import_table(store, *read, guideline=entry.definition) for entry, read in zip(entries, tables, strict=True)
        ]
    return FetchReport(reports)


def _read(entry: Entry, folder: Path, mirror: str | None, drop: tuple[str, ...]) -> tuple[Table, ImportSpec]:
    assert entry.file
    source = _download(entry.file, folder, mirror)
    spec = ImportSpec(source=source, name=entry.name, language=entry.language, drop=drop, **entry.settings)
    table = read_table(spec)
    if entry.votes_file and spec.id:
        votes = read_table(spec.changed(source=_download(entry.votes_file, folder, mirror))).cells.set_index(spec.id)
        table = replace(table, cells=table.cells.join(votes[list(spec.votes)], on=spec.id).fillna(""))
    return table, spec


def _download(file: dict[str, str], folder: Path, mirror: str | None) -> Path:
    import pooch
    import requests

    pooch.get_logger().setLevel("WARNING")
    name, origin = file["name"], mirror or "its authors"
    downloader: Any = pooch.HTTPDownloader(timeout=30, chunk_size=65536)
    address = f"{mirror.rstrip('/')}/{quote(name)}" if mirror else file["url"]
    if mirror and not mirror.startswith(("http://", "https://")):
        copy = next(
            (path for depth in ("", "*/") for path in Path(mirror).expanduser().glob(depth + name) if path.is_file()),
            None,
        )
        if copy is None:
            raise HateLensError(f"The mirror folder {mirror} has no file {quoted([name])}.")
        address, downloader = str(copy), lambda source, target, _: shutil.copyfile(source, target)
    try:
        return Path(pooch.retrieve(address, file["sha256"], fname=name, path=folder, downloader=downloader))
    except requests.RequestException as error:
        cause = f"HTTP {error.response.status_code}" if error.response is not None else "the connection failed"
        raise HateLensError(
            f"{name} could not be downloaded from {origin} ({cause}); try again, or name a mirror."
        ) from error
    except ValueError as error:
        raise HateLensError(
            f"The copy of {name} from {origin} is not the published file: its SHA-256 differs."
        ) from error
