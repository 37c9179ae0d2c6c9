"""TF-IDF over character and word n-grams. A term is a 64-bit hash, which arrays can count and store."""

import itertools
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Literal, Self

import numpy as np
from scipy import sparse
lazy import pandas as pd

from ..text.tokens import words
from .protocol import Array

Unit = Literal["words", "word pairs", "characters"]

_MAX_TERMS = 300_000
_FACTOR = np.uint64(0x9E3779B97F4A7C15)
_words = lru_cache(maxsize=20_000)(words)  # The seeds of an experiment draw the same texts again and again.


class Tfidf:
    """Over whole words, over words and pairs of them, or over character 2- to 5-grams within words."""

    def __init__(self, unit: Unit) -> None:
        self._unit = unit
        self.terms: Array = np.empty(0, np.uint64)
        self.idf: Array = np.empty(0, np.float32)

    def fit_transform(self, texts: Sequence[str], labels: Array | None = None) -> Any:
        """With labels, a term also weighs more the better it tells them apart (after Wang & Manning 2012).

        Rows labelled -1 have no part in that.
        """
        terms, counts = self._count(texts)
        kept = np.sort(np.argsort(-counts.sum(axis=0), kind="stable")[:_MAX_TERMS])
        self.terms, counts = terms[kept], counts if len(kept) == len(terms) else counts[:, kept]
        self.idf = np.log((1 + len(texts)) / (1 + np.bincount(counts.indices)), dtype=np.float32) + 1
        if labels is not None:
            seen = (counts[labels == label].indices for label in range(labels.max() + 1))
            rows = np.array([np.bincount(columns, minlength=len(kept)) for columns in seen])
            shares = np.log((rows + 1) / (rows + 1).sum(axis=1, keepdims=True))
            self.idf *= np.sqrt(np.ptp(shares, axis=0) + 1e-6)
        return self._weigh(counts)

    def transform(self, texts: Sequence[str]) -> Any:
        terms, counts = self._count(texts)
        column = np.searchsorted(self.terms, terms).clip(max=len(self.terms) - 1)
        known = np.flatnonzero(self.terms[column] == terms)
        return self._weigh(counts @ _tally(known, column[known], (len(terms), len(self.terms))))

    def restore(self, terms: Array, idf: Array) -> Self:
        self.terms, self.idf = terms, idf
        return self

    def _count(self, texts: Sequence[str]) -> tuple[Array, Any]:
        """The distinct terms in order, and how often each text has each."""
        split = [(text.lower().split() if self._unit == "characters" else _words(text)) or [""] for text in texts]
        owner = np.repeat(np.arange(len(texts)), [len(parts) for parts in split])
        numbers: dict[str, int] = {}
        found = np.array([numbers.setdefault(word, len(numbers)) for word in itertools.chain(*split)], dtype=np.intp)
        if self._unit == "characters":
            word, hashes = character_hashes([f" {word or '.'} " for word in numbers], range(2, 6))
            terms, column = np.unique(hashes, return_inverse=True)
            by_word = _tally(word, column, (len(numbers), len(terms)))
            return terms, _tally(owner, found, (len(texts), len(numbers))) @ by_word
        hashes = word_hashes(list(numbers))[found]
        if self._unit == "word pairs":
            paired = owner[1:] == owner[:-1]
            hashes = np.concatenate([hashes, (hashes[:-1] * _FACTOR + hashes[1:])[paired]])
            owner = np.concatenate([owner, owner[1:][paired]])
        terms, column = np.unique(hashes, return_inverse=True)
        return terms, _tally(owner, column, (len(texts), len(terms)))

    def _weigh(self, counts: Any) -> Any:
        counts.data = (counts.data if self._unit == "words" else 1 + np.log(counts.data)) * self.idf[counts.indices]
        row = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
        counts.data /= np.sqrt(np.bincount(row, counts.data**2))[row]
        return counts


def word_hashes(found: list[str]) -> Array:
    return np.asarray(pd.util.hash_array(np.array(found, dtype=object), categorize=False))


def character_hashes(strings: list[str], sizes: range) -> tuple[Array, Array]:
    """For every n-gram of these sizes: the position of its string, and its hash."""
    letters = np.frombuffer("".join(strings).encode("utf-32-le", "surrogatepass"), "<u4").astype(np.uint64) + 1
    owner, hashes, found = np.repeat(np.arange(len(strings)), [len(string) for string in strings]), letters, []
    for size in range(2, sizes.stop):
        hashes = hashes[:-1] * _FACTOR + letters[size - 1 :]
        if size in sizes:
            within = owner[: len(hashes)] == owner[size - 1 :]
            found.append((owner[size - 1 :][within], hashes[within]))
    return np.concatenate([part for part, _ in found]), np.concatenate([part for _, part in found])


def _tally(rows: Array, columns: Array, shape: tuple[int, int]) -> Any:
    places = rows.astype(np.int32), columns.astype(np.int32)
    return sparse.csr_array((np.ones(len(rows), np.float32), places), shape)
