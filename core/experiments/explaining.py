"""Why a run gave its answer: the words that moved it, the nearest training examples, and how far to trust it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
lazy import pandas as pd

from ..base import Frame, HateLensError
from ..corpora.table import MAX_TEXT_LENGTH
from ..models.protocol import Array
from ..registry import MODELS
from ..specs import AnswerSpec
from ..store.database import Store
from ..store.runs import Run, get_run, run_rows
from ..text.cleaning import clean
from ..text.languages import base_language, language_name
from ..text.tokens import is_address, tokenize
from .predicting import predict, predictor

UNSURE_BELOW = 0.6
_WORDS_TO_READ = 2_500  # All shortened copies of a text together. A long text is shortened by stretches of words.
_WORDS_READ = 400
_LEAST_EFFECT = 0.05
_EXAMPLES = 20_000
_MOST_TO_ENCODE = 400  # About two seconds, while a person waits.
_PROBES = 300
_STRANGE_SHARE = 0.01


@dataclass(frozen=True)
class Reading:
    language: str
    prediction: str
    chances: dict[str, float]
    standing: str
    """What is known of the run in this language."""

    @property
    def summary(self) -> str:
        chance = self.chances[self.prediction]
        return f"{chance:.0%} likely{', so the model is unsure' if chance < UNSURE_BELOW else ''}"


@dataclass(frozen=True)
class Mark:
    start: int
    end: int
    effect: float
    """How far the log-odds of the label fall without these words. Below zero, they speak against it."""


@dataclass(frozen=True)
class Likeness:
    WARNING = "This text is unlike any that the run was trained or tested on, so its probability means little."

    nearest: Frame
    """Training rows with `text`, `label`, `language` and `likeness`, the nearest first."""
    strange: bool
    """Further from every training and test row than all but one in a hundred of those are from the others."""


def read(store: Store, run: str, text: str, language: str | None = None, answer: AnswerSpec | None = None) -> Reading:
    if not 0 < len(text.strip()) <= MAX_TEXT_LENGTH:
        raise HateLensError(f"A text needs between 1 and {MAX_TEXT_LENGTH:,} characters.")
    found, result = get_run(store, run), predict(store, run, text, language, answer).iloc[0]
    chances = {label: float(result[f"p_{label}"]) for label in found.labels}
    return Reading(result["language"], result["prediction"], chances, _standing(found, result["language"]))


def explain(store: Store, run: str, text: str, language: str, label: str) -> list[Mark]:
    """By deleting each word in turn. The strongest come first."""
    found = get_run(store, run)
    words = [word for word in tokenize(text) if found.spec.cleaning == "none" or not is_address(word.text)][
        :_WORDS_READ
    ]
    stride = max(1, -(-(len(words) ** 2) // _WORDS_TO_READ))
    spans = [(words[at].start, words[at : at + stride][-1].end) for at in range(0, len(words), stride)]
    copies = [text, *(text[:start] + text[end:] for start, end in spans)]
    chances = predictor(store, found).probabilities(copies, [language] * len(copies))[:, found.labels.index(label)]
    odds = np.log(chances + 1e-9) - np.log(1 - chances + 1e-9)
    marks = (Mark(*span, float(odds[0] - without)) for span, without in zip(spans, odds[1:], strict=True))
    return sorted((mark for mark in marks if abs(mark.effect) >= _LEAST_EFFECT), key=lambda mark: -abs(mark.effect))


def likeness(store: Store, run: str, text: str, language: str, count: int = 5) -> Likeness | None:
    """None for an imported model, which comes without its rows."""
    found = get_run(store, run)
    if not (known := _known(store, found.name, found.model_folder)):
        return None
    rows, vectors, place, least = known
    near = _dense(vectors @ place(clean([text], [language], found.spec.cleaning, found.spec.abbreviations)).T).ravel()
    nearest = rows.assign(likeness=near)[rows["trained"]].nlargest(count, "likeness")
    return Likeness(nearest[["text", "label", "language", "likeness"]], bool(near.max() < least))


def _standing(run: Run, language: str) -> str:
    tag, name = base_language(language), language_name(language)
    trained = "was trained on" if tag in run.languages else "was not trained on"
    scores = [
        f"{one.scores[run.spec.model]['macro_f1'].value:.1f} on {one.corpus}"
        for one in run.evaluations
        if one.languages == [tag]
    ]
    if not scores:
        return f"This run {trained} {name}, and has no score in it."
    return f"This run {trained} {name}. Its macro-F1 there is {' and '.join(scores)}."


def warm_up(store: Store, run: str) -> None:
    """Load all that a run's first prediction would wait for."""
    model = predictor(store, found := get_run(store, run))
    if MODELS[found.spec.model].reads == "means":
        model.encoder().load()
    model.predict("warm")
    _known(store, found.name, found.model_folder)


@lru_cache(maxsize=2)
def _known(store: Store, name: str, folder: Path) -> tuple[pd.DataFrame, Any, Callable[[list[str]], Any], float] | None:
    """A run's rows as unit vectors: by meaning if their vectors are cached, and else by spelling."""
    run = get_run(store, name)
    parts = (run_rows(store, run, role).assign(trained=role != "test") for role in ("train", "shot", "test"))
    rows = pd.concat(parts).query("seed <= 0 and row > 0").drop_duplicates("text")
    if rows.empty:
        return None
    rows = rows.sample(min(len(rows), _EXAMPLES), random_state=0, ignore_index=True)
    texts = clean(rows["text"], rows["language"], run.spec.cleaning, run.spec.abbreviations)
    place: Callable[[list[str]], Any]
    encoder = predictor(store, run).encoder() if MODELS[run.spec.model].reads == "means" else None
    if encoder and len(encoder.missing(texts)) <= _MOST_TO_ENCODE:
        vectors = (place := encoder.sentence_vectors)(texts)
    else:
        from ..models.ngrams import Tfidf

        vectors, place = (ngrams := Tfidf("characters")).fit_transform(texts), ngrams.transform
    among = _dense(vectors[:_PROBES] @ vectors.T)
    np.fill_diagonal(among, -1)
    return rows, vectors, place, float(np.quantile(among.max(axis=1), _STRANGE_SHARE))


def _dense(products: Any) -> Array:
    return np.asarray(products if isinstance(products, np.ndarray) else products.toarray())
