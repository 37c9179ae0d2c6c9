"""Augmenting, translating, flagging and reviewing."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from ..base import HateLensError, Split
from ..registry import (
    MASKED_MODEL,
    METHODS,
    TRANSLATORS,
)
from .common import Language, Location, Name, Seed, Several, Spec, default_encoder, one_of
from .corpora import ReadSpec


class TranslatorSpec(Spec):
    translator: Annotated[str, one_of("translator", TRANSLATORS)] = "neural"
    translation_model: Location | None = None
    """For `neural`: a Hugging Face name or a folder. By default, the OPUS-MT model of each pair."""
    translator_url: str | None = None
    """For `libre`: the server. Its key is read from LIBRETRANSLATE_API_KEY, and is never stored."""


class MethodSpec(TranslatorSpec):
    """How to make a variant of one text."""

    method: Annotated[str, one_of("method", METHODS)] = "dropout"
    rate: Annotated[float, Field(ge=0, le=1)] | None = None
    """Each word's chance of being edited; for `synonym`, the thesis's constant. By default, the method's own."""
    protect: bool = True
    """False: as published, with any word open to change."""
    protected_words: Several = ()
    pivots: tuple[Language, ...] = ()
    masked_model: Location = MASKED_MODEL
    seed: Seed = 0


class AugmentSpec(MethodSpec):
    corpus: str
    name: Name
    copies: Annotated[int, Field(ge=1, le=100)] | None = None
    size: Annotated[int, Field(ge=1)] | None = None
    """The number of originals and variants together."""
    flags: bool = True
    encoder: Location = Field(default_factory=default_encoder)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.copies is None) == (self.size is None):
            raise HateLensError("Give either the copies to make of each row or the final size.")
        return self


class SweepSpec(MethodSpec):
    """Diversity against validity across strengths, on a sample of a corpus."""

    corpus: str
    rows: Annotated[int, Field(ge=1, le=2000)] = 40
    encoder: Location = Field(default_factory=default_encoder)


class TranslateSpec(TranslatorSpec):
    corpus: str
    name: Name
    target: Language
    splits: tuple[Split, ...] = ("train", "dev", "test")


class FlagSpec(Spec):
    corpus: str
    """A set of variants, or a translation."""
    run: str | None = None
    encoder: Location = Field(default_factory=default_encoder)


class PairsSpec(ReadSpec):
    out: Location
    language: Language
    hate: Several = ()
    run: str | None = None
    encoder: Location = Field(default_factory=default_encoder)


class AuditSpec(Spec):
    corpus: str
    out: Location | None = None
    encoder: Location = Field(default_factory=default_encoder)


class BulkSpec(Spec):
    """One decision on many rows."""

    action: Literal["keep", "discard", "discard flagged", "undo"]
    target: str
    """The queue whose remaining items are kept or discarded, the flagged set, or the batch to undo."""
    annotator: str


class QueueSpec(Spec):
    name: Name
    kind: Literal["risky", "doubtful", "errors", "disagreements", "unlabelled", "search", "selection", "random"]
    corpus: str | None = None
    """Needed by all but `errors` and `selection`."""
    run: str | None = None
    search: str = ""
    rows: tuple[int, ...] = ()
    size: Annotated[int, Field(ge=1)] | None = None
    """By default: all that qualify, or 100 where every row has a rank."""
    overlap: Annotated[int, Field(ge=1, le=20)] = 1
    """How many people see each item."""
    seed: Seed = 0
    encoder: Location = Field(default_factory=default_encoder)
