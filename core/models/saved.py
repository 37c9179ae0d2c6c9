"""A fitted model with all that it needs to label raw text, and its folder: JSON and safetensors, never pickle."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file
lazy import pandas as pd

from ..base import HateLensError, Progress, quoted, silent
from ..registry import MODELS
from ..specs import ModelSpec
from ..spread import local_path
from ..text.cleaning import clean
from ..text.languages import base_language, given_or_detected
from .encoder import Encoder
from .protocol import Array, Classifier, Setting, State
from .upgrades import upgraded

FORMAT = 5
BUNDLED_ENCODER = "encoder"


@dataclass(frozen=True)
class Recipe:
    model: str
    labels: list[str]
    cleaning: str
    abbreviations: dict[str, str] | None
    encoder: str | None
    encoder_revision: str | None
    head: dict[str, Any]
    tuning: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Predictor:
    recipe: Recipe
    classifier: Classifier
    encoder: Callable[[], Encoder]

    def predict(self, texts: str | Sequence[str], language: str | Sequence[str | None] | None = None) -> pd.DataFrame:
        """`language` is a tag for all texts or for each, or None to detect it. A blank text gets no answer."""
        texts, recipe = [texts] if isinstance(texts, str) else list(texts), self.recipe
        tags = [language] * len(texts) if language is None or isinstance(language, str) else language
        languages = [given_or_detected(text, tag) for text, tag in zip(texts, tags, strict=True)]
        filled = [i for i, text in enumerate(texts) if text.strip()]
        chances = np.full((len(texts), len(recipe.labels)), np.nan)
        predictions = np.full(len(texts), None)
        if filled:
            chances[filled] = self.probabilities([texts[i] for i in filled], [languages[i] for i in filled])
            predictions[filled] = np.array(recipe.labels)[chances[filled].argmax(axis=1)]
        columns = {f"p_{label}": chances[:, i] for i, label in enumerate(recipe.labels)}
        return pd.DataFrame({"language": languages, "prediction": pd.array(predictions, dtype="str"), **columns})

    def probabilities(self, texts: Sequence[str], languages: Sequence[str]) -> Array:
        cleaned = clean(texts, languages, self.recipe.cleaning, self.recipe.abbreviations)
        return self.classifier.predict_proba(cleaned, list(map(base_language, languages)))

    def save(self, folder: Path) -> None:
        write_model(folder, self.recipe, self.classifier.state())

    @classmethod
    def load(cls, folder: str | Path, cache_folder: Path | None = None, progress: Progress = silent) -> Predictor:
        """Outside a workspace, texts are cached in the user's cache folder."""
        cache_folder = cache_folder or platformdirs.user_cache_path("hatelens", appauthor=False) / "cache"
        recipe, state = read_model(local_path(folder))

        @cache
        def encoder() -> Encoder:
            own = local_path(folder) / BUNDLED_ENCODER
            name, instruction = str(own if own.is_dir() else recipe.encoder), MODELS[recipe.model].instruction
            found = Encoder(name, cache_folder, progress, recipe.encoder_revision, instruction)
            if found.fingerprint != recipe.encoder_revision:
                raise HateLensError(
                    f"The encoder {quoted([recipe.encoder])} has changed since this run; train the run again."
                )
            return found

        spec = ModelSpec(model=recipe.model, head=recipe.head, tuning=recipe.tuning)
        return cls(recipe, MODELS[recipe.model].create(Setting(encoder, spec)).restore(state), encoder)


def write_model(folder: Path, recipe: Recipe, state: State) -> None:
    values, arrays = state
    folder.mkdir(parents=True, exist_ok=True)
    save_file({name: np.ascontiguousarray(array) for name, array in arrays.items()}, folder / "model.safetensors")
    description = {"format": FORMAT, "recipe": asdict(recipe), "state": values}
    (folder / "model.json").write_text(json.dumps(description), encoding="utf-8")


def read_model(folder: Path) -> tuple[Recipe, State]:
    if not (folder / "model.json").is_file():
        raise HateLensError(f"There is no saved model in {folder}: it has no model.json.")
    try:
        description = json.loads((folder / "model.json").read_text(encoding="utf-8"))
        if description["format"] > FORMAT:
            raise HateLensError(f"The model in {folder} was saved by a newer HateLens; upgrade HateLens to use it.")
        return Recipe(**description["recipe"]), upgraded(description, load_file(folder / "model.safetensors"))
    except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
        raise HateLensError(
            f"The saved model in {folder} is damaged; copy it again, or train the run again."
        ) from error


@lru_cache(maxsize=3)
def load_predictor(folder: Path, cache_folder: Path) -> Predictor:
    """Kept in memory, for callers that ask about one text at a time."""
    return Predictor.load(folder, cache_folder)
