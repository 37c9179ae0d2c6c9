"""A fitted model with all that it needs to label raw text, and its folder: JSON and safetensors, never pickle."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from safetensors.numpy import load_file, save_file

from ..base import HateLensError, Progress, quoted, silent
from ..registry import MODELS
from ..specs import HeadSpec
from ..text.cleaning import clean
from ..text.languages import base_language, detect_language, language_tag
from .encoder import Encoder
from .protocol import Array, Classifier, Setting

FORMAT = 1


@dataclass(frozen=True)
class Recipe:
    model: str
    labels: list[str]
    cleaning: str
    abbreviations: dict[str, str] | None
    encoder: str | None
    encoder_revision: str | None
    head: dict[str, Any]


@dataclass(frozen=True)
class Predictor:
    recipe: Recipe
    classifier: Classifier

    def predict(self, texts: Sequence[str], language: str | None = None) -> pd.DataFrame:
        """A blank text gets no prediction."""
        recipe, tag = self.recipe, language and language_tag(language)
        languages = [tag or detect_language(text) for text in texts]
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
        values, arrays = self.classifier.state()
        folder.mkdir(parents=True)
        save_file({name: np.ascontiguousarray(array) for name, array in arrays.items()}, folder / "model.safetensors")
        description = {"format": FORMAT, "recipe": asdict(self.recipe), "state": values}
        (folder / "model.json").write_text(json.dumps(description), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path, cache_folder: Path, progress: Progress = silent) -> "Predictor":
        if not (folder / "model.json").is_file():
            raise HateLensError(f"The saved model in {folder} is missing; train the run again.")
        description = json.loads((folder / "model.json").read_text(encoding="utf-8"))
        recipe = Recipe(**description["recipe"])

        def encoder() -> Encoder:
            found = Encoder(str(recipe.encoder), cache_folder, progress, recipe.encoder_revision)
            if found.fingerprint != recipe.encoder_revision:
                raise HateLensError(
                    f"The encoder {quoted([recipe.encoder])} has changed since this run; train the run again."
                )
            return found

        classifier = MODELS[recipe.model].create(Setting(encoder, recipe.model, HeadSpec(**recipe.head)))
        return cls(recipe, classifier.restore((description["state"], load_file(folder / "model.safetensors"))))


@lru_cache(maxsize=3)
def load_predictor(folder: Path, cache_folder: Path) -> Predictor:
    """Kept in memory, for callers that ask about one text at a time."""
    return Predictor.load(folder, cache_folder)
