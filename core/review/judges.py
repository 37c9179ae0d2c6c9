"""The models' side of the flags: how far a variant moved, and whether a classifier still believes its label."""

from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
lazy import pandas as pd

from ..base import ASSETS, HATE, NOT_HATE, HateLensError, Progress, ordered_labels, quoted
from ..corpora.reading import read_table
from ..corpora.sample import sample_tables
from ..corpora.splits import duplicate_keys, related
from ..models import hub, quick
from ..models.encoder import Encoder
from ..models.protocol import Array
from ..models.saved import Predictor
from ..specs import ReadSpec
from ..store.database import Store
from ..store.runs import get_run, run_rows
from ..text.languages import UNKNOWN, base_language
from ..text.scripts import Devanagari
lazy from ..models.default import KernelModel

_FOLDS = 5
_ROWS_TO_LEARN_FROM = 4_000
_LEAST_PER_LABEL = 20

_sample_models: dict[str, KernelModel] = {}


def legible(encoder: Encoder, rows: pd.DataFrame) -> pd.DataFrame:
    texts = zip(rows["text"], rows["language"].map(base_language), strict=True)
    return rows.assign(text=[_devanagari(encoder.folder)(text) if tag == "hi" else text for text, tag in texts])


@lru_cache(maxsize=1)
def _devanagari(encoder_folder: Path) -> Devanagari:
    return Devanagari(hub.whole_words(encoder_folder))


def distances(encoder: Encoder, before: pd.DataFrame, after: pd.DataFrame) -> Array:
    old, new = (encoder.sentence_vectors(quick.cleaned(rows)) for rows in (before, after))
    return np.asarray(1 - np.einsum("ij,ij->i", old, new))


def hostility(encoder: Encoder, rows: pd.DataFrame) -> Array:
    """The log-odds of hate by a model of the bundled sample. It uses no n-grams, so every language is judged alike."""
    if encoder.fingerprint not in _sample_models:
        _sample_models[encoder.fingerprint] = quick.fit(encoder, sample_rows(), [HATE, NOT_HATE])
    chances = _sample_models[encoder.fingerprint].predict_proba(quick.cleaned(rows), [UNKNOWN] * len(rows))
    return np.asarray(np.log(chances[:, 0] / chances[:, 1]))


@lru_cache(maxsize=1)
def sample_rows() -> pd.DataFrame:
    """The sample's posts, and pairs of a hostile and a harmless sentence in nearly the same words."""
    contrasts = read_table(ReadSpec(source=ASSETS / "sample" / "contrasts.tsv", encoding="utf-8")).cells
    posts = [table.cells.assign(language=spec.language) for table, spec in sample_tables()]
    return pd.concat([*posts, contrasts.melt("language", var_name="label", value_name="text")])


@lru_cache(maxsize=1)
def sample_texts() -> list[str]:
    return quick.cleaned(sample_rows())


def fold_beliefs(encoder: Encoder, before: pd.DataFrame, after: pd.DataFrame, progress: Progress) -> Array:
    """The label's probability before and after, from models of the other folds' originals. NaN if they are too few."""
    from ..models.calibration import folds

    beliefs, labels = np.full((len(before), 2), np.nan), ordered_labels(before["label"].dropna().unique())
    keys = duplicate_keys(before["text"])
    fold = folds(related(keys, before["family"]), _FOLDS)
    for held in range(_FOLDS):
        progress("Asking classifiers", held / _FOLDS)
        known = before[(fold != held) & before["label"].notna() & ~keys.duplicated()]
        known = known.sample(min(len(known), _ROWS_TO_LEARN_FROM), random_state=0)
        if (fold == held).any() and quick.can_fit(known, labels, _LEAST_PER_LABEL):
            model = quick.fit(encoder, known, labels)
            beliefs[fold == held] = _beliefs(
                partial(quick.predict, model), labels, before[fold == held], after[fold == held]
            )
    return beliefs


def run_beliefs(store: Store, name: str, before: pd.DataFrame, after: pd.DataFrame, progress: Progress) -> Array:
    """The same from a trained run. NaN for the families that it trained on."""
    run = get_run(store, name)
    if not before["label"].isin(run.labels).any():
        raise HateLensError(
            f"The run {quoted([name])} knows the labels {quoted(run.labels)}, and no pair has one; "
            "say which value means hate."
        )
    seen = pd.concat([run_rows(store, run, role) for role in ("train", "shot")])
    fresh = ~(
        before["family"].isin(seen["family"]) | duplicate_keys(before["text"]).isin(duplicate_keys(seen["text"]))
    ).to_numpy()
    beliefs = np.full((len(before), 2), np.nan)
    if fresh.any():
        beliefs[fresh] = _beliefs(_chances(run.model_folder, store, progress), run.labels, before[fresh], after[fresh])
    return beliefs


def _chances(folder: Path, store: Store, progress: Progress) -> Callable[[pd.DataFrame], Array]:
    model = Predictor.load(folder, store.cache_folder, progress)
    return lambda rows: model.probabilities(rows["text"].tolist(), rows["language"].tolist())


def _beliefs(
    predict: Callable[[pd.DataFrame], Array], labels: list[str], before: pd.DataFrame, after: pd.DataFrame
) -> Array:
    position = pd.Index(labels).get_indexer(pd.Index(before["label"]))
    beliefs = np.column_stack([predict(rows)[np.arange(len(rows)), position] for rows in (before, after)])
    return np.where(position[:, None] >= 0, beliefs, np.nan)
