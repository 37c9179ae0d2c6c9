"""A lasting cache by content, for what is slow to compute: text vectors and translations."""

import hashlib
import itertools
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

_KEYS_PER_QUERY = 900


class Cache:
    """Maps texts to bytes within a scope, which names everything else that the bytes depend on."""

    def __init__(self, path: Path, scope: str) -> None:
        self._path = path
        self._scope = hashlib.blake2b(scope.encode(), digest_size=32).digest()

    def get(self, texts: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """The texts that are cached, each with its value, in no particular order."""
        return self._select("value", texts)

    def missing(self, texts: Iterable[str]) -> list[str]:
        """The distinct texts that are not cached, in order."""
        wanted = dict.fromkeys(texts)
        found = {text for text, _ in self._select("NULL", wanted)}
        return [text for text in wanted if text not in found]

    def put(self, values: Mapping[str, bytes]) -> None:
        with self._connect() as connection:
            rows = ((self._key(text), value) for text, value in values.items())
            connection.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?)", rows)

    def trim(self, most_bytes: int) -> None:
        """Drop the oldest entries, of any scope, until the rest fit. Their room in the file is used again."""
        if self._path.exists() and self._path.stat().st_size > most_bytes:
            newer = "SELECT rowid AS id, sum(length(value)) OVER (ORDER BY rowid DESC) AS size FROM entries"
            with self._connect() as connection:
                query = f"DELETE FROM entries WHERE rowid <= (SELECT max(id) FROM ({newer}) WHERE size > ?)"
                connection.execute(query, [most_bytes])

    def _select(self, column: str, texts: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        remaining = iter(texts)
        with self._connect() as connection:
            while keys := {self._key(text): text for text in itertools.islice(remaining, _KEYS_PER_QUERY)}:
                query = f"SELECT key, {column} FROM entries WHERE key IN ({','.join('?' * len(keys))})"
                for key, value in connection.execute(query, list(keys)).fetchall():
                    yield keys[key], value

    def _key(self, text: str) -> bytes:
        return hashlib.blake2b(text.encode(), digest_size=16, key=self._scope).digest()

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self._path, timeout=60)) as connection, connection:
            connection.execute("CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, value BLOB NOT NULL)")
            yield connection
