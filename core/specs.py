"""What to do, as validated values. A page, a command and a notebook all hand the workspace the same spec."""

import json
import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from .base import HateLensError, Split, quoted
from .registry import (
    DEFAULT_ENCODER,
    FAST_ENCODER,
    HEAD_PRESETS,
    MASKED_MODEL,
    METHODS,
    MODELS,
    MULTILINGUAL_BERT,
    TRANSLATORS,
)
from .text.cleaning import PRESETS
from .text.languages import language_tag


def default_encoder() -> str:
    return os.environ.get("HATELENS_ENCODER") or DEFAULT_ENCODER


def checked_name(value: str) -> str:
    if not value.strip() or len(value) > 200:
        raise HateLensError("A name needs between 1 and 200 characters.")
    return value.strip()


def tagged_file(entry: str) -> tuple[str, str]:
    """`es=wiki.es.vec` as a language and a file. Without a language, the first is empty."""
    found = re.fullmatch(r"([A-Za-z]{2,3}(?:-\w+)?)=(.+)", entry)
    return (found[1], found[2]) if found else ("", entry)


def _one_of(what: str, choices: Any) -> AfterValidator:
    def check(value: str) -> str:
        if value not in choices:
            raise HateLensError(f"There is no {what} {quoted([value])}; choose from {quoted(choices)}.")
        return value

    return AfterValidator(check)


Name = Annotated[str, AfterValidator(checked_name)]
Language = Annotated[str, AfterValidator(language_tag)]
Location = Annotated[str, BeforeValidator(str)]
Several = Annotated[tuple[str, ...], BeforeValidator(lambda value: (value,) if isinstance(value, str | int) else value)]
Corpora = Annotated[Several, Field(min_length=1), AfterValidator(lambda names: tuple(dict.fromkeys(names)))]
Seed = Annotated[int, Field(ge=0, lt=2**31)]


class Spec(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True, defer_build=True)

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            first = error.errors()[0]
            field, problem = first["loc"][0], first["msg"][0].lower() + first["msg"][1:]
            given = "" if first["type"] == "missing" else f" {quoted([first['input']])}"
            raise HateLensError(f"The setting {field}{given} is not valid: {problem}.") from None

    def changed(self, **values: Any) -> Self:
        """A name may reach into a part, as `tuning.rate` does."""
        fields = self.model_dump()
        for name, value in values.items():
            part, _, inner = name.partition(".")
            fields |= (
                {part: fields[part] | {inner: value}} if inner and isinstance(fields.get(part), dict) else {name: value}
            )
        return type(self)(**fields)

    @classmethod
    def from_file(cls, path: Path, **changes: Any) -> Self:
        try:
            return cls(**json.loads(path.read_bytes()) | changes)
        except OSError as error:
            raise HateLensError(f"The file {path} cannot be read: {error.strerror}.") from error
        except (ValueError, TypeError) as error:
            raise HateLensError(f"The file {path.name} does not hold settings as a JSON object.") from error


class Settings(Spec):
    """Of a workspace."""

    scheduler: str | None = None
    """The address of a Dask scheduler."""
    cache_gb: Annotated[float, Field(gt=0)] = 4
    """The most that each cache holds."""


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


class PredictSpec(ReadSpec):
    run: str
    out: Location


class ProfileSpec(Spec):
    corpus: str
    phrases: dict[str, tuple[str, ...]] | None = None
    """By default, those of Stappen et al. (2020)."""


class TranslatorSpec(Spec):
    translator: Annotated[str, _one_of("translator", TRANSLATORS)] = "neural"
    translation_model: Location | None = None
    """For `neural`: a Hugging Face name or a folder. By default, the OPUS-MT model of each pair."""
    translator_url: str | None = None
    """For `libre`: the server. Its key is read from LIBRETRANSLATE_API_KEY, and is never stored."""


class MethodSpec(TranslatorSpec):
    """How to make a variant of one text."""

    method: Annotated[str, _one_of("method", METHODS)] = "dropout"
    rate: Annotated[float, Field(ge=0, le=1)] | None = None
    """Each word's chance of being edited; for `synonym`, the thesis's constant. By default, the method's own."""
    protect: bool = True
    """False: as published, with any word open to change."""
    protected_words: Several = ()
    pivots: tuple[Language, ...] = ()
    masked_model: Location = MASKED_MODEL
    seed: Seed = 0


class HeadSpec(Spec):
    """For the models that are heads on a frozen encoder or on word vectors."""

    layers: Annotated[str, Field(pattern=r"^(middle|first|last|last4|\d{1,3})$")] = "middle"
    """`middle` is two thirds of the way up."""
    preset: Annotated[str, _one_of("preset", HEAD_PRESETS)] = "F"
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
    model: Annotated[str, _one_of("model", MODELS)] = "default"
    encoder: Location = Field(default_factory=default_encoder)
    """`fast` takes a smaller one in place of the default."""
    head: HeadSpec = Field(default_factory=HeadSpec)
    tuning: TuningSpec = Field(default_factory=TuningSpec)
    vectors: Several = ()
    """Files of word vectors. Aligned ones are given for each language, as TAG=FILE."""

    @property
    def encoder_name(self) -> str:
        return FAST_ENCODER if (self.model, self.encoder) == ("fast", DEFAULT_ENCODER) else self.encoder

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
    cleaning: Annotated[str, _one_of("cleaning preset", PRESETS)] = "default"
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
    augment: Annotated[str, _one_of("method", METHODS)] | None = None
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
    vectors: dict[Literal["glove", "fasttext", "aligned"], Several] = {}
    columns: Annotated[tuple[Literal["paper", "default"], ...], Field(min_length=1)] = ("paper", "default")
    """Which of our figures to work out: by the paper's method, and by the default model."""
    corpora: dict[str, str] = {}
    """The workspace's name for each of the papers' corpora, where it is not recognised."""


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


class DownloadSpec(Spec):
    model: Location = Field(default_factory=default_encoder)


class AuditSpec(Spec):
    corpus: str
    out: Location | None = None
    encoder: Location = Field(default_factory=default_encoder)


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
