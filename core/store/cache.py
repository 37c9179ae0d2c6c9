"""A lasting cache by content, for what is slow to compute: text vectors and translations.

Any entry may go at any time: to keep under the size cap, when the user clears the cache, or if it is damaged.
"""

import hashlib
import itertools
import shutil
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from ..base import HateLensError, quoted
from .database import Store
from .settings import load_settings

CACHES = {
    "vectors": ("Text vectors", "vectors.db"),
    "states": ("Token states", "states.db"),
    "translations": ("Translations", "translations.db"),
    "checkpoints": ("Unfinished training and scoring", "checkpoints"),
    "downloads": ("Downloaded corpora", "downloads"),
}
_KEYS_PER_QUERY = 900
_USED_PAGES = "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count"


class Cache:
    """Maps texts to bytes within a scope, which names everything else that the bytes depend on."""

    def __init__(self, path: Path, scope: str) -> None:
        self._path = path
        self._scope = hashlib.blake2b(scope.encode(), digest_size=32).digest()

    def get(self, texts: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """The texts that are cached, each with its value, in no particular order."""
        for text, value, checksum in self._select("CAST(value AS BLOB), checksum", texts):
            if value is not None and checksum in (None, _checksum(text, value)):
                yield text, value

    def missing(self, texts: Iterable[str]) -> list[str]:
        """The distinct texts that are not cached, in order."""
        wanted = dict.fromkeys(texts)
        found = {text for text, _ in self._select("NULL", wanted)}
        return [text for text in wanted if text not in found]

    def put(self, values: Mapping[str, bytes]) -> None:
        """Past the cap, the oldest entries of any scope go, and their room in the file is used again."""
        most = load_settings(self._path.parent.parent).cache_gb * 1e9
        with self._surviving_damage(), self._connect() as connection:
            rows = ((self._key(text), value, _checksum(text, value)) for text, value in values.items())
            connection.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows)
            if connection.execute(f"{_USED_PAGES}, pragma_page_size").fetchone()[0] > most:
                sizes = "SELECT rowid AS id, sum(length(value) + 60) OVER (ORDER BY rowid DESC) AS size FROM entries"
                query = f"DELETE FROM entries WHERE rowid <= (SELECT max(id) FROM ({sizes}) WHERE size > ?)"
                connection.execute(query, [0.7 * most])

    def _select(self, columns: str, texts: Iterable[str]) -> Iterator[tuple[Any, ...]]:
        remaining = iter(texts)
        with self._surviving_damage(), self._connect() as connection:
            while keys := {self._key(text): text for text in itertools.islice(remaining, _KEYS_PER_QUERY)}:
                query = f"SELECT CAST(key AS BLOB), {columns} FROM entries WHERE key IN ({','.join('?' * len(keys))})"
                for key, *found in connection.execute(query, list(keys)).fetchall():
                    if key in keys:
                        yield keys[key], *found

    def _key(self, text: str) -> bytes:
        return hashlib.blake2b(text.encode(), digest_size=16, key=self._scope).digest()

    @contextmanager
    def _surviving_damage(self) -> Iterator[None]:
        try:
            yield
        except UnicodeDecodeError:  # SQLite's complaint quotes the damaged schema.
            self._path.unlink(missing_ok=True)
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")):
                self._path.unlink(missing_ok=True)
            elif error.sqlite_errorname != "SQLITE_READONLY_DBMOVED":  # That is a cache cleared while in use.
                raise

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self._path, timeout=60)) as connection, connection:
            if len(connection.execute("PRAGMA table_info(entries)").fetchall()) < 3:
                connection.execute("CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, value BLOB NOT NULL)")
                with suppress(sqlite3.OperationalError):  # Another process was first.
                    connection.execute("ALTER TABLE entries ADD COLUMN checksum INTEGER")
            yield connection


def _checksum(text: str, value: bytes) -> int:
    """Of both, since a damaged index can lead from a text to another's value."""
    return zlib.crc32(value, zlib.crc32(text.encode()))


def cache_sizes(store: Store) -> dict[str, int]:
    """Bytes on disk, by the name of the cache."""
    places = {name: store.cache_folder / place for name, (_, place) in CACHES.items()}
    return {
        name: sum(file.stat().st_size for file in (place, *place.rglob("*")) if file.is_file())
        for name, place in places.items()
    }


def clear_cache(store: Store, name: str) -> None:
    if name not in CACHES:
        raise HateLensError(f"There is no cache {quoted([name])}; choose from {quoted(CACHES)}.")
    if (place := store.cache_folder / CACHES[name][1]).is_dir():
        shutil.rmtree(place, ignore_errors=True)
    else:
        place.unlink(missing_ok=True)
