"""Clusters, maps and shift."""

from typing import Annotated, Literal

from pydantic import Field

from ..base import Split
from ..registry import (
    MULTILINGUAL_BERT,
)
from .common import Corpora, Location, Seed, Several, Spec, default_encoder


class ClusterSpec(Spec):
    corpora: Corpora
    k: Annotated[int, Field(ge=2, le=100)]
    features: Literal["tfidf", "wordpiece", "embedding"] = "tfidf"
    against: str = "label"
    """label, corpus, language, split, or an extra column."""
    splits: tuple[Split, ...] = ()
    sweep: tuple[Annotated[int, Field(ge=2, le=100)], ...] = ()
    """Other values of k to score."""
    seed: Seed = 0
    encoder: Location = Field(default_factory=default_encoder)
    wordpieces: Location = MULTILINGUAL_BERT


class MapSpec(Spec):
    map: str
    """The `map` of a clustering."""


class ShiftSpec(Spec):
    sides: Annotated[Several, Field(min_length=2)]
    """Corpora, each perhaps followed by a colon and a split. Phrases are compared between the first two."""
    seed: Seed = 0
