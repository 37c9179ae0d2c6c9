"""Models, runs and experiments."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from ..base import HateLensError
from ..registry import (
    DEFAULT_ENCODER,
    HEAD_PRESETS,
    METHODS,
    MODELS,
    MORE_ENCODERS,
)
from ..text.cleaning import PRESETS
from .common import Corpora, Location, Name, Several, Spec, default_encoder, one_of, tagged_file
from .corpora import FetchSpec
from .variants import TranslatorSpec


class HeadSpec(Spec):
    """For the models that are heads on a frozen encoder or on word vectors."""

    layers: Annotated[str, Field(pattern=r"^(middle|first|last|last4|\d{1,3})$")] = "middle"
    """`middle` is two thirds of the way up."""
    preset: Annotated[str, one_of("preset", HEAD_PRESETS)] = "F"
    epochs: Annotated[int, Field(ge=1, le=1000)] = 30
    """At most: training stops when five epochs have brought no gain."""


class TuningSpec(Spec):
    """For fine-tuning. The defaults are those of Rodriguez & Saynova (2020), with early stopping added."""

    rate: Annotated[float, Field(gt=0, le=1)] = 2e-5
    hidden_dropout: Annotated[float, Field(ge=0, lt=1)] = 0.25
    attention_dropout: Annotated[float, Field(ge=0, lt=1)] = 0.2
    epochs: Annotated[int, Field(ge=1, le=1000)] = 30
    batch: Annotated[int, Field(ge=1, le=1024)] = 32
    patience: Annotated[int, Field(ge=0)] = 3
    """Epochs without a gain on a tenth of the rows before it stops. With 0, all rows train for all epochs."""
    top: Annotated[int, Field(ge=1)] = 4
    """For `finetune-top`: how many layers learn."""


class ModelSpec(Spec):
    model: Annotated[str, one_of("model", MODELS)] = "default"
    encoder: Location = Field(default_factory=default_encoder)
    """`fast` and `large` take their own in place of the default."""
    head: HeadSpec = Field(default_factory=HeadSpec)
    tuning: TuningSpec = Field(default_factory=TuningSpec)
    vectors: Several = ()
    """Files of word vectors. Aligned ones are given for each language, as TAG=FILE."""

    @property
    def encoder_name(self) -> str:
        return MODELS[self.model].encoder if self.encoder == DEFAULT_ENCODER else self.encoder

    @property
    def more_encoders(self) -> dict[str, str]:
        return MORE_ENCODERS.get(self.encoder, {}) if self.model == "best" else {}

    @property
    def files(self) -> list[str]:
        """What may be a file or a folder on this machine."""
        return [self.encoder_name, *(tagged_file(entry)[1] for entry in self.vectors)]


class RunSpec(ModelSpec, TranslatorSpec):
    """One kind of run. Each seed deals and draws its rows anew, in the order of the fields from `redeal` on."""

    train: Corpora
    test: Several = ()
    """Empty: the training corpora's own test splits."""
    test_split: Literal["test", "dev"] = "test"
    cleaning: Annotated[str, one_of("cleaning preset", PRESETS)] = "default"
    abbreviations: dict[str, str] | None = None
    variants: Literal["all", "unflagged", "reviewed"] = "all"
    seeds: Annotated[int, Field(ge=1, le=100)] | None = None
    """By default ten where a seed changes anything and the model is cheap, and else one."""
    keep_overlap: bool = False
    """Keep training rows whose text is also tested, as the papers' protocols do."""
    redeal: Annotated[int, Field(ge=2)] | None = None
    """Ignore the stored splits: test on this many balanced rows of each corpus, and train on the rest."""
    size: Annotated[int, Field(ge=1)] | None = None
    """Train on a sample of this many originals."""
    balanced: bool = False
    shots: Annotated[int, Field(ge=0)] = 0
    """Rows to add from the training split of each test corpus."""
    shot_percent: Annotated[float, Field(ge=0, le=100)] = 0
    """The same, as a share of that split."""
    shots_only: bool = False
    """The control for a few-shot run: its shots, and no other rows."""
    augment: Annotated[str, one_of("method", METHODS)] | None = None
    augment_rate: Annotated[float, Field(ge=0, le=1)] | None = None
    protect: bool = True
    final_size: Annotated[int, Field(ge=1)] | None = None
    """The number of originals and variants together. By default, twice the originals."""
    translate: Literal["train", "test"] | None = None
    """Which side to translate into the other's language."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.shots and self.shot_percent:
            raise HateLensError("Give the shots either as a count or as a percentage.")
        if self.shots_only and not self.few_shot:
            raise HateLensError("A run on shots only needs some shots.")
        if MODELS[self.model].reads == "word vectors" and not self.vectors:
            raise HateLensError(f"The model {self.model} needs a file of word vectors.")
        return self

    @property
    def few_shot(self) -> bool:
        return bool(self.shots or self.shot_percent)

    @property
    def draws(self) -> bool:
        """Whether seeds differ in their rows."""
        return bool(self.few_shot or self.redeal or self.size or self.balanced or self.augment)

    @property
    def seed_count(self) -> int:
        if MODELS[self.model].random:
            return self.seeds or 1
        return (self.seeds or 10) if self.draws else 1


class TrainSpec(RunSpec):
    name: Name


class FirstRunSpec(FetchSpec):
    """Fetch a catalogue corpus unless it is here, and train the default model on it."""


class GridSpec(Spec):
    """Runs that differ from `base` in every combination of the values in `vary`."""

    name: Name
    base: RunSpec
    vary: Annotated[dict[str, Annotated[tuple[Any, ...], Field(min_length=1)]], Field(min_length=1)]
    """By field, such as `size` or `tuning.rate`."""


class ReproduceSpec(TranslatorSpec):
    tables: Corpora
    scale: Literal["quick", "full"] = "quick"
    lines: Several = ()
    """Only the lines with these titles."""
    seeds: Annotated[int, Field(ge=1, le=100)] | None = None
    epochs: Annotated[int, Field(ge=1, le=1000)] | None = None
    encoder: Location = Field(default_factory=default_encoder)
    paper_encoder: Location | None = None
    """In place of the papers' own."""
    vectors: dict[Literal["glove", "fasttext", "aligned"], Several] = Field(default_factory=dict)
    columns: Annotated[tuple[Literal["paper", "default"], ...], Field(min_length=1)] = ("paper", "default")
    """Which of our figures to work out: by the paper's method, and by the default model."""
    corpora: dict[str, str] = Field(default_factory=dict)
    """The workspace's name for each of the papers' corpora, where it is not recognised."""
