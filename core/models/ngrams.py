"""TF-IDF features that can be saved without pickle."""

from collections.abc import Sequence
from typing import Any, Literal, Self

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from ..text.tokens import words
from .protocol import Array

_MAX_TERMS = 300_000


def _words_or_blank(text: str) -> list[str]:
    return words(text) or [""]


class Tfidf:
    """Over whole words, or over character 2- to 5-grams within words."""

    def __init__(self, unit: Literal["words", "characters"]) -> None:
        self._settings: dict[str, Any] = {"dtype": np.float32, "max_features": _MAX_TERMS}
        if unit == "words":
            self._settings |= {"analyzer": _words_or_blank}
        else:
            self._settings |= {"analyzer": "char_wb", "ngram_range": (2, 5), "sublinear_tf": True}
        self._vectorizer = TfidfVectorizer(**self._settings)

    def fit_transform(self, texts: Sequence[str]) -> Any:
        return self._vectorizer.fit_transform(text or "." for text in texts)

    def transform(self, texts: Sequence[str]) -> Any:
        return self._vectorizer.transform(text or "." for text in texts)

    @property
    def terms(self) -> list[str]:
        return list(self._vectorizer.get_feature_names_out())

    @property
    def idf(self) -> Array:
        return np.asarray(self._vectorizer.idf_)

    def restore(self, terms: list[str], idf: Array) -> Self:
        self._vectorizer = TfidfVectorizer(**self._settings, vocabulary=terms)
        self._vectorizer.idf_ = idf
        return self
