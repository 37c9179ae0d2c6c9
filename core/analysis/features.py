"""The rows to be analysed, and the three ways to turn them into vectors."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
lazy import pandas as pd

from ..base import Progress
from ..models import hub, quick
from ..models.encoder import Encoder
from ..specs import ClusterSpec
from ..store.corpora import Corpus, parent_corpus
from ..store.database import Store
from ..store.rows import extra_columns, load_rows
from ..text.cleaning import clean, repair
from ..text.languages import stop_words
from ..text.tokens import words
from .scores import Array

DIMENSIONS = 64
_ROWS_TO_FIT_AXES = 5_000


@dataclass(frozen=True)
class Counts:
    matrix: Any
    """Rows by terms."""
    terms: Array


def with_originals(store: Store, corpora: Sequence[Corpus]) -> list[Corpus]:
    """Variants are shown beside the rows that they came from."""
    parents = [parent_corpus(store, corpus) for corpus in corpora if corpus.kind == "variants"]
    return list({corpus.id: corpus for corpus in [*parents, *corpora]}.values())


def gather(store: Store, corpora: Sequence[Corpus], splits: Sequence[str], column: str | None = None) -> pd.DataFrame:
    """The rows that are not discarded, with `corpus`, and as `group` the named column."""
    parts = []
    for corpus in corpora:
        rows = load_rows(store, corpus, splits).assign(corpus=corpus.name)
        if column in ("label", "corpus", "language", "split"):
            rows["group"] = rows[column]
        else:
            rows["group"] = (
                extra_columns(rows, corpus)[column].replace("", None) if column in corpus.extra_columns else None
            )
        parts.append(rows[rows["status"] != "discarded"])
    return pd.concat(parts, ignore_index=True)


def count_terms(documents: Iterable[list[str]]) -> Counts:
    from sklearn.feature_extraction.text import CountVectorizer

    vectorizer = CountVectorizer(analyzer=lambda terms: terms, dtype=np.float32)
    matrix = vectorizer.fit_transform([*documents, [""]])  # The last one keeps the vocabulary from being empty.
    return Counts(matrix[:-1, 1:], vectorizer.get_feature_names_out()[1:])


def count_words(rows: pd.DataFrame) -> Counts:
    """Whole words, hashtags and emoji, without the stop words of each row's language."""
    stops = {language: stop_words(language) | {"rt"} for language in rows["language"].unique()}
    texts = zip(rows["text"].tolist(), rows["language"].tolist(), strict=True)
    return count_terms(
        [word for word in words(repair(text).replace("’", "'")) if word not in stops[language]]
        for text, language in texts
    )


def tfidf(counts: Counts) -> Any:
    from sklearn.feature_extraction.text import TfidfTransformer

    return TfidfTransformer().fit_transform(counts.matrix)


def count_wordpieces(rows: pd.DataFrame, model: str, progress: Progress) -> Counts:
    """What the thesis calls the BERT representation."""
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(hub.tokenizer_file(model, progress)))
    tokenizer.no_padding()
    texts = clean(rows["text"].tolist(), rows["language"].tolist(), "thesis")
    return count_terms(tokenizer.encode(text, add_special_tokens=False).tokens for text in texts)


def embeddings(rows: pd.DataFrame, spec: ClusterSpec, cache_folder: Path, progress: Progress) -> Array:
    return reduce(Encoder(spec.encoder, cache_folder, progress).sentence_vectors(quick.cleaned(rows)))


def reduce(vectors: Any) -> Array:
    """The first principal components, of dense or sparse rows."""
    from sklearn.utils.extmath import randomized_svd

    some = vectors[:: vectors.shape[0] // _ROWS_TO_FIT_AXES + 1]
    if isinstance(vectors, np.ndarray):
        centred = some - some.mean(axis=0)
        axes = np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :DIMENSIONS]
        return np.asarray(vectors @ np.ascontiguousarray(axes) - some.mean(axis=0) @ axes)
    used = np.flatnonzero(some.getnnz(axis=0))
    axes = randomized_svd(some[:, used], min(DIMENSIONS, some.shape[0], len(used)), n_iter=3, random_state=0)[2]
    return reduce(vectors[:, used] @ axes.T)


def distinctive_terms(counts: Counts, chosen: Array, most: int = 10) -> list[str]:
    """The terms most over-represented among the chosen rows, by the z-score of their log-odds (Monroe et al. 2008)."""
    everywhere = np.asarray(counts.matrix.sum(axis=0), dtype=float).ravel()
    inside = np.asarray(counts.matrix[chosen].sum(axis=0), dtype=float).ravel()
    outside, prior = everywhere - inside, 0.01 + 0.05 * everywhere
    log_odds = [np.log(side + prior) - np.log((side + prior).sum() - (side + prior) + 1) for side in (inside, outside)]
    z = (log_odds[0] - log_odds[1]) / np.sqrt(1 / (inside + prior) + 1 / (outside + prior))
    return top_terms(counts.terms, np.where(inside > 0, z - z.min(initial=0) + 1, 0), most)


def top_terms(terms: Array, weights: Array, most: int = 10) -> list[str]:
    return [str(terms[i]) for i in np.argsort(-weights, kind="stable")[:most] if weights[i] > 0]
