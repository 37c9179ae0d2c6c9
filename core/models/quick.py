"""A smoother default model, fitted on a frame of rows in one call, for the parts that ask it for an opinion."""

import numpy as np
lazy import pandas as pd

from ..text.cleaning import clean
from ..text.languages import base_language
from .encoder import Encoder
from .protocol import Array, Setting, TrainingSet
lazy from .default import SmoothModel

MIN_ROWS_PER_LABEL = 2


def cleaned(rows: pd.DataFrame) -> list[str]:
    return clean(rows["text"].tolist(), rows["language"].tolist())


def can_fit(rows: pd.DataFrame, labels: list[str], least: int = MIN_ROWS_PER_LABEL) -> bool:
    return len(labels) > 1 and bool(rows["label"].value_counts().reindex(labels, fill_value=0).min() >= least)


def fit(
    encoder: Encoder, rows: pd.DataFrame, labels: list[str], groups: Array | None = None, trust: float = 1.0
) -> SmoothModel:
    """`rows` has `text`, `language` and `label`. With less trust in the labels, the fit is smoother."""
    positions = pd.Index(labels).get_indexer(pd.Index(rows["label"]))
    groups = np.arange(len(rows)) if groups is None else groups
    languages = list(map(base_language, rows["language"].tolist()))
    return SmoothModel(Setting(lambda: encoder)).fit(
        TrainingSet(cleaned(rows), positions, len(labels), groups, np.full(len(rows), trust), languages)
    )


def predict(model: SmoothModel, rows: pd.DataFrame) -> Array:
    return model.predict_proba(cleaned(rows), list(map(base_language, rows["language"].tolist())))
