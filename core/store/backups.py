"""A live workspace as one ZIP file, and back."""

import sqlite3
import tempfile
import zipfile
import zlib
from contextlib import closing
from pathlib import Path

from ..base import HateLensError, Progress, explained, silent
from ..specs import BackupSpec
from .database import Store

_DATABASE = "workspace.db"
_OTHERS = ("settings.json", "words")


def backup(store: Store, spec: BackupSpec, progress: Progress = silent) -> str:
    """The database as it was at one moment, with its models, settings and word lists. Caches and logs are left out."""
    out = Path(spec.out).expanduser()
    if out.suffix.lower() != ".zip" or not out.parent.is_dir():
        raise HateLensError(f"A backup is a .zip file in a folder that exists, and {out} is not.")
    try:
        with tempfile.TemporaryDirectory(dir=out.parent, prefix=".") as draft:
            progress("Copying the database", 0)
            with closing(sqlite3.connect(copy := Path(draft) / _DATABASE)) as snapshot, snapshot:
                store.connection.backup(snapshot)
                # Their processes belong to the original, and the copy must never take them for its own.
                snapshot.execute("UPDATE jobs SET status = 'interrupted' WHERE status IN ('queued', 'running')")
                snapshot.execute("UPDATE jobs SET dismissed = 1 WHERE kind = 'backup'")
                models = [store.models_folder / name for (name,) in snapshot.execute("SELECT model_folder FROM runs")]
            places = [*models, *(store.folder / name for name in _OTHERS)]
            files = [file for place in places for file in (place, *place.rglob("*")) if file.is_file()]
            with zipfile.ZipFile(packed := Path(draft) / out.name, "w") as archive:
                archive.write(copy, _DATABASE, zipfile.ZIP_DEFLATED, compresslevel=1)
                for done, file in enumerate(files):
                    progress("Packing the models", done / len(files))
                    archive.write(file, file.relative_to(store.folder))
            packed.replace(out)
    except OSError as error:
        raise HateLensError(explained(error) or f"The backup could not be written: {error.strerror}.") from error
    return str(out)


def restore(file: Path, folder: Path) -> None:
    """Into a folder that is new or empty, so that nothing is ever overwritten."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise HateLensError(f"{folder} is not empty; restore into a new folder, named with --workspace.")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(file) as archive, tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as draft:
            archive.getinfo(_DATABASE)
            archive.extractall(whole := Path(draft) / "workspace")
            Store(whole).connection.close()
            if folder.exists():
                folder.rmdir()
            whole.rename(folder)
    except (zipfile.BadZipFile, zlib.error, KeyError) as error:
        raise HateLensError(f"{file.name} is not a whole HateLens backup.") from error
    except OSError as error:
        raise HateLensError(explained(error) or f"{file} could not be restored: {error.strerror}.") from error
