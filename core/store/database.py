"""A workspace folder and the connection to its SQLite file."""

import os
import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import platformdirs
from filelock import FileLock
lazy import pandas as pd

from ..base import HateLensError
from . import schema

_ROWS_PER_FETCH = 50_000


def workspace_folder(folder: str | Path | None = None) -> Path:
    given = folder or os.environ.get("HATELENS_WORKSPACE") or platformdirs.user_data_dir("hatelens", appauthor=False)
    return Path(given).expanduser().resolve()


class Store:
    """Safe to share between threads: each has its own connection."""

    def __init__(self, folder: Path, on_create: Callable[[Store], None] | None = None) -> None:
        self.folder = folder
        self.cache_folder = folder / "cache"
        self.models_folder = folder / "models"
        self._file = folder / "workspace.db"
        self._local = threading.local()
        try:
            folder.mkdir(parents=True, exist_ok=True)
            if self._version() < len(schema.MIGRATIONS):
                self._migrate(on_create)
        except (OSError, sqlite3.DatabaseError) as error:
            raise HateLensError(
                f"The workspace {folder} cannot be opened: {getattr(error, 'strerror', error)}."
            ) from error

    @property
    def connection(self) -> sqlite3.Connection:
        if not hasattr(self._local, "connection"):
            connection = sqlite3.connect(self._file, timeout=120, isolation_level=None)
            connection.row_factory = sqlite3.Row
            for pragma in (
                "foreign_keys = ON",
                "synchronous = FULL",
                "mmap_size = 2000000000",
                "journal_size_limit = 67108864",
            ):
                connection.execute(f"PRAGMA {pragma}")
            self._local.connection, self._local.holding = connection, False
        return self._local.connection  # type: ignore[no-any-return]

    def execute(self, query: str, parameters: Sequence[Any] = ()) -> sqlite3.Cursor:
        return self.connection.execute(query, parameters)

    def value(self, query: str, parameters: Sequence[Any] = ()) -> Any:
        """The first column of the first row, or None."""
        cursor = self.execute(query, parameters)
        row = cursor.fetchone()
        cursor.close()
        return row[0] if row else None

    def frame(self, query: str, parameters: Sequence[Any] = ()) -> pd.DataFrame:
        cursor = self.connection.cursor()
        cursor.row_factory = None
        names = [column[0] for column in cursor.execute(query, parameters).description]
        parts = [pd.DataFrame(rows, columns=names) for rows in iter(lambda: cursor.fetchmany(_ROWS_PER_FETCH), [])]
        return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=names)

    @contextmanager
    def write(self) -> Iterator[None]:
        """A transaction: all of it is stored, or none. One opened inside another joins it."""
        with self._transaction("BEGIN IMMEDIATE", keep_open=getattr(self._local, "holding", False)):
            yield

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Several reads that see the same state."""
        with self._transaction("BEGIN", keep_open=False):
            yield

    @contextmanager
    def one_commit(self) -> Iterator[None]:
        """Writes in this block are committed together at its end. No lock is taken before the first of them."""
        connection = self.connection
        self._local.holding = True
        try:
            with connection:
                yield
        finally:
            self._local.holding = False

    def keep(self) -> None:
        """Within `one_commit`: commit what is written so far, so that a long job does not lock the workspace."""
        self.connection.commit()

    @contextmanager
    def _transaction(self, begin: str, keep_open: bool) -> Iterator[None]:
        if self.connection.in_transaction:
            yield
            return
        self.execute(begin)
        if keep_open:
            yield
        else:
            with self.connection:
                yield

    def _version(self) -> int:
        with self.snapshot():
            version: int = self.value("PRAGMA user_version")
            if (
                self.value("SELECT 1 FROM sqlite_master")
                and self.value("PRAGMA application_id") != schema.APPLICATION_ID
            ):
                raise HateLensError(f"{self._file} is not a HateLens workspace; choose another folder.")
        if version > len(schema.MIGRATIONS):
            self.connection.close()
            raise HateLensError(
                f"The workspace {self.folder} was saved by a newer HateLens; upgrade HateLens to open it."
            )
        return version

    def _migrate(self, on_create: Callable[[Store], None] | None) -> None:
        with FileLock(self.folder / "migration.lock"):  # Switching to WAL does not wait for other connections.
            self.execute("PRAGMA journal_mode = WAL")
            with self.write():
                version = self._version()
                for script in schema.MIGRATIONS[version:]:
                    for statement in script.split(";\n"):  # executescript would commit half a migration.
                        self.execute(statement)
                self.execute(f"PRAGMA application_id = {schema.APPLICATION_ID}")
                self.execute(f"PRAGMA user_version = {len(schema.MIGRATIONS)}")
                if version == 0 and on_create:
                    on_create(self)
