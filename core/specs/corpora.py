"""Bringing corpora in, reshaping them and writing them out."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from ..base import HateLensError, Split
from .common import Corpora, Language, Location, Name, Seed, Several, Spec


class ReadSpec(Spec):
    """How to read a table. What is left as None is worked out from the file."""

    source: Location
    """A file, or `hf:OWNER/NAME` for a Hugging Face data set."""
    header: bool | None = None
    encoding: str | None = None
    sheet: str | None = None
    language: Language | None = None
    text: str | None = None
    """A column is a name, or a position from 1."""


class ImportSpec(ReadSpec):
    """A column left as None is recognised by its name; an empty string says that there is none."""

    name: Name
    language: Language
    label: str | None = None
    id: str | None = None
    split_column: str | None = None
    language_column: str | None = None
    votes: Several = ()
    group: str | None = None
    """Rows that agree in this column are dealt into the same split."""
    hate: Several = ()
    """Label values that mean hate. With these or `not_hate`, every value not named elsewhere means not hate."""
    not_hate: Several = ()
    own_class: Several = ()
    drop: Several = ()
    split: Split | None = None
    seed: Seed = 0
    preset: str | None = None


class FetchSpec(Spec):
    name: str
    mirror: Location | None = None
    drop: Several = ()


class DeriveSpec(Spec):
    """A new corpus from the rows of others: merged, then sampled, then perhaps split anew."""

    name: Name
    sources: Corpora
    splits: tuple[Split, ...] = ("train", "dev", "test")
    size: Annotated[int, Field(ge=1)] | None = None
    """Rows to draw: from the training split if the splits are kept, else from all rows."""
    balanced: bool = False
    resplit: (
        tuple[Annotated[float, Field(ge=0)], Annotated[float, Field(ge=0)], Annotated[float, Field(ge=0)]] | None
    ) = None
    """The proportions of train, dev and test."""
    group: str | None = None
    phrases: dict[str, tuple[str, ...]] | None = None
    """Named lists of key phrases, on which a new split is stratified besides the label."""
    seed: Seed = 0

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.resplit is not None and not sum(self.resplit):
            raise HateLensError("The proportions of train, dev and test cannot all be zero.")
        return self


class ExportSpec(Spec):
    corpus: str
    out: Location


class ProfileSpec(Spec):
    corpus: str
    phrases: dict[str, tuple[str, ...]] | None = None
    """By default, those of Stappen et al. (2020)."""
