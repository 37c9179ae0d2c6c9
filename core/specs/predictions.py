"""Using a run's model."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from ..base import HateLensError
from .common import Language, Location, Name, Spec
from .corpora import ReadSpec


class AnswerSpec(Spec):
    """How probabilities become answers. By default the likeliest label wins."""

    threshold: Annotated[float, Field(ge=0, le=1)] | None = None
    """Answer hate from this probability on."""
    share: Annotated[float, Field(gt=0, lt=1)] | None = None
    """The expected share of hate, in place of the one that the model assumes."""

    @model_validator(mode="after")
    def _check_answer(self) -> Self:
        if self.threshold is not None and self.share is not None:
            raise HateLensError("Give either a threshold or an expected share of hate.")
        return self


class PredictSpec(ReadSpec, AnswerSpec):
    run: str
    out: Location
    source: Location = ""
    corpus: str | None = None
    """In place of a file."""
    match_share: bool = False
    """Shift the scores until these very texts have the `share`. A text's answer then depends on the others."""

    @model_validator(mode="after")
    def _check_source(self) -> Self:
        if bool(self.source) == bool(self.corpus):
            raise HateLensError("Give either a file or a corpus to score.")
        if self.match_share and self.share is None:
            raise HateLensError("Matching the share of hate needs that share.")
        return self


class ThresholdSpec(Spec):
    run: str
    precision: Annotated[float, Field(gt=0, le=1)] | None = None
    recall: Annotated[float, Field(gt=0, le=1)] | None = None
    corpus: str | None = None
    """Whose dev rows to use. By default, those of the training corpora."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.precision is None) == (self.recall is None):
            raise HateLensError("Give either the precision or the recall that you want.")
        return self


class HateCheckSpec(Spec):
    run: str
    language: Language = "en"
    mirror: Location | None = None


class ExportModelSpec(Spec):
    run: str
    out: Location
    """A new folder, or a .zip file."""


class ImportModelSpec(Spec):
    model_folder: Location
    """Or a .zip file of it."""
    name: Name
