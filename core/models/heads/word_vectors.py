"""The AXEL paper's baselines: a head over GloVe or fastText vectors, from the files that their authors publish."""

import gzip
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np

from ...base import HateLensError, quoted
from ...specs import tagged_file
from ...spread import local_path
from ...text.languages import base_language, language_name, language_tag
from ...text.tokens import words
from ..encoder import MAX_TOKENS
from ..protocol import Array, State, TrainingSet
from .model import Head

COMMON_WORDS = 100_000
"""A model keeps a file's first words, which are its commonest, and any others that the training rows have."""


def vector_files(entries: Sequence[str]) -> dict[str, Path]:
    """The file for each language. The one under the empty tag serves the rest."""
    files = {tag and base_language(language_tag(tag)): local_path(name) for tag, name in map(tagged_file, entries)}
    if lacking := [path for path in files.values() if not path.is_file()]:
        raise HateLensError(f"There is no file of word vectors at {lacking[0]}.")
    return files


def read_vectors(path: Path, wanted: set[str]) -> dict[str, Array]:
    """From lines of a word and its numbers, perhaps after a line of two counts, and perhaps gzipped."""
    found: dict[str, Array] = {}
    width = 0
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig", errors="replace") as file:
            for number, line in enumerate(file):
                word, _, rest = line.partition(" ")
                if (word := word.lower()) in found or (number > COMMON_WORDS and word not in wanted):
                    continue
                values = rest.split()
                width = width or (len(values) if len(values) > 1 else 0)
                if width and len(values) == width:  # GloVe has a few entries with spaces in them.
                    found[word] = np.array(values, np.float32).astype(np.float16)
    except ValueError, OSError, EOFError:
        found = {}
    if not found:
        raise HateLensError(
            f"{quoted([path.name])} holds no word vectors as text: a word and its numbers on each line."
        )
    return found


class WordVectorHead(Head):
    """A word without a vector is left out."""

    def fit(self, rows: TrainingSet) -> Self:
        wanted = {word for text in rows.texts for word in words(text)}
        tables = {tag: read_vectors(path, wanted) for tag, path in vector_files(self._setting.spec.vectors).items()}
        if lacking := set() if "" in tables else set(rows.languages) - set(tables):
            raise HateLensError(f"No file of word vectors is given for {language_name(min(lacking))}.")
        vectors = [vector for table in tables.values() for vector in table.values()]
        if len({len(vector) for vector in vectors}) > 1:
            raise HateLensError("The files of word vectors differ in width, so they are not aligned.")
        if all(wanted.isdisjoint(table) for table in tables.values()):
            raise HateLensError("The word vectors have none of the training rows' words.")
        self._keep({tag: list(table) for tag, table in tables.items()}, np.array([0 * vectors[0], *vectors]))
        return super().fit(rows)

    def state(self) -> State:
        values, arrays = super().state()
        return values | {"words": self._words}, arrays | {"vectors": self._vectors}

    def restore(self, state: State) -> Self:
        self._keep(state[0]["words"], state[1]["vectors"])
        return super().restore(state)

    def _keep(self, known: dict[str, list[str]], vectors: Array) -> None:
        self._words, self._vectors, numbers = known, vectors, iter(range(1, len(vectors)))
        self._rows = {tag: dict(zip(own, numbers, strict=False)) for tag, own in known.items()}
        self._any = {word: row for own in reversed(self._rows.values()) for word, row in own.items()}

    def _read(self, texts: Sequence[str], languages: Sequence[str]) -> list[Array]:
        """Each text opens with a row of zeros, as an encoder's opens with its first token."""
        tables = (self._rows.get(language) or self._rows.get("") or self._any for language in languages)
        return [
            self._vectors[[0, *(table[word] for word in words(text)[:MAX_TOKENS] if word in table)]]
            for text, table in zip(texts, tables, strict=True)
        ]
