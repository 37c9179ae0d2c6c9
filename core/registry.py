"""The models, augmentation methods and translators on offer. An entry here is all that pages and commands need.

Each names its class, which is imported only when it is used.
"""

from dataclasses import dataclass
from importlib import import_module
from typing import Any, Literal

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"
FAST_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
INSTRUCTED_ENCODER = "intfloat/multilingual-e5-large-instruct"
MULTILINGUAL_BERT = "google-bert/bert-base-multilingual-cased"
MASKED_MODEL = "FacebookAI/xlm-roberta-base"
LARGE_ENCODER = "FacebookAI/xlm-roberta-large"
MORE_ENCODERS = {DEFAULT_ENCODER: {"large": INSTRUCTED_ENCODER, "second": LARGE_ENCODER}}
"""What `best` uses as well, by member. An encoder of the user's choice stays the only one."""


@dataclass(frozen=True)
class Part:
    title: str
    place: str
    """Its module under `core`, a colon, and its class."""

    def create(self, *arguments: Any) -> Any:
        module, name = self.place.split(":")
        return getattr(import_module(f".{module}", __package__), name)(*arguments)


@dataclass(frozen=True)
class ModelKind(Part):
    reads: Literal["text", "means", "tokens", "word vectors"] = "text"
    """What it is given of a text. `means` and `tokens` come from the encoder."""
    settings: Literal["head", "tuning"] | None = None
    """The part of a run's spec that it follows."""
    random: bool = False
    """Whether a seed changes what it learns from the same rows. Those that it does are also the slow ones."""
    cost: float = 0.0003
    """Rough seconds for each training row on two cores, and for each epoch if it has any."""
    encoder: str = DEFAULT_ENCODER
    """What it takes in place of the default encoder."""
    instruction: str = ""
    """What its encoder reads before each text. Saved models depend on these very words."""

    @property
    def uses_encoder(self) -> bool:
        return self.reads in ("means", "tokens")


@dataclass(frozen=True)
class Preset:
    rate: float
    batch: int
    rnn_size: int = 128
    rnn_dropout: float = 0.0

    def __str__(self) -> str:
        return f"rate {self.rate:g}, batch {self.batch}, RNN {self.rnn_size} with dropout {self.rnn_dropout:g}"


@dataclass(frozen=True)
class Method(Part):
    about: str
    rate: float | None
    """Its default strength, if it has one."""
    instant: bool = True
    """Needs no neural network and no outside program, so a preview can follow every change of a setting."""


# Table 6 of Stappen, Brunn & Schuller (2020).
HEAD_PRESETS = {
    "A": Preset(1e-3, 32),
    "B": Preset(1e-3, 32, rnn_dropout=0.2),
    "C": Preset(5e-4, 16, rnn_dropout=0.2),
    "D": Preset(5e-5, 64),
    "E": Preset(5e-5, 64),
    "F": Preset(5e-4, 64),
    "G": Preset(1e-5, 64),
    "H": Preset(5e-4, 32, 64, 0.2),
    "I": Preset(5e-4, 32, rnn_dropout=0.2),
    "J": Preset(5e-4, 64, rnn_dropout=0.2),
    "K": Preset(5e-5, 32),
    "L": Preset(5e-5, 32),
}
_HEADS = {
    "axel": "AXEL",
    "dense": "First token",
    "maxpool": "Max pooling",
    "avgpool": "Average pooling",
    "lstm": "BiLSTM",
    "lstm2": "Two-layer BiLSTM",
    "attention": "Attention",
    "rcab": "RCAB",
    "cbam": "CBAM",
    "csar": "CSAR",
    "ram": "RAM",
    "axel-no-max": "AXEL without max pooling",
    "axel-no-avg": "AXEL without average pooling",
    "axel-unshared": "AXEL without shared weights",
    "axel-sum": "AXEL with a sum for its convolution",
    "axel-tanh": "AXEL with tanh",
    "axel-variance": "AXEL with variance pooling",
}
_OVER_WORDS = {"lstm": "BiLSTM", "lstm2": "Two-layer BiLSTM", "attention": "Attention"}
_KERNEL = "models.default:KernelModel"
MODELS = {
    "default": ModelKind("Default model", _KERNEL, "means", cost=0.001),
    "fast": ModelKind("Fast: a smaller encoder", _KERNEL, "means", cost=0.0008, encoder=FAST_ENCODER),
    "large": ModelKind(
        "Large: a bigger encoder",
        _KERNEL,
        "means",
        cost=0.001,
        encoder=INSTRUCTED_ENCODER,
        instruction="Instruct: Is this post hate speech?\nQuery: ",
    ),
    "best": ModelKind("Best: a large, slow mixture", "models.mixture:Mixture", "means", random=True, cost=0.23),
    "finetune": ModelKind("Fine-tuned encoder", "models.tuning:Tuned", "tokens", "tuning", True, 0.04),
    "finetune-top": ModelKind("Fine-tuned top layers", "models.tuning:Tuned", "tokens", "tuning", True, 0.013),
    "svm": ModelKind("TF-IDF SVM", "models.baselines:Svm"),
    "majority": ModelKind("Majority label", "models.baselines:Majority", cost=0),
    "always-hate": ModelKind("Always hate", "models.baselines:AlwaysHate", cost=0),
    **{
        name: ModelKind(title, "models.heads.model:Head", "tokens", "head", True, 0.0006 if "lstm" in name else 0.0001)
        for name, title in _HEADS.items()
    },
    **{
        f"vectors-{name}": ModelKind(
            f"{title} over word vectors", "models.heads.word_vectors:WordVectorHead", "word vectors", "head", True
        )
        for name, title in _OVER_WORDS.items()
    },
}
BASELINES = ("svm", "majority", "always-hate")

METHODS = {
    "dropout": Method("Word dropout", "augment.edits:Dropout", "Deletes words at random.", 0.15),
    "synonym": Method("Synonyms", "augment.synonyms:Synonyms", "Replaces words that say little about the label.", 0.3),
    "swap": Method("Word swap", "augment.edits:Swap", "Swaps neighbouring words.", 0.15),
    "spelling": Method(
        "Spelling tricks", "augment.edits:Spelling", "Disguises words, as people do to evade filters.", 0.15
    ),
    "contextual": Method(
        "Contextual",
        "augment.contextual:Contextual",
        "Replaces words by a language model's guesses.",
        0.15,
        instant=False,
    ),
    "backtranslation": Method(
        "Back-translation",
        "augment.backtranslation:BackTranslation",
        "Translates into a pivot language and back.",
        None,
        instant=False,
    ),
}

# A translator's title says where the text goes.
TRANSLATORS = {
    "neural": Part("OPUS-MT or another model, on this machine", "augment.translators.neural:Neural"),
    "apertium": Part("Apertium, on this machine", "augment.translators.apertium:Apertium"),
    "google": Part("Google Translate: sends the texts to Google", "augment.translators.online:Google"),
    "libre": Part("LibreTranslate: sends the texts to the server that you name", "augment.translators.online:Libre"),
}
