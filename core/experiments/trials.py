"""One seed's rows as a model reads them: drawn, augmented, translated and cleaned."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
lazy import pandas as pd

from ..augment.sets import passing_variants
from ..augment.translators import Translator
from ..base import Frame, HateLensError, Progress
from ..corpora.splits import duplicate_keys, related
from ..specs import MethodSpec, RunSpec, TranslatorSpec
from ..store.database import Store
from ..text.cleaning import clean
from ..text.languages import base_language
from .rows import RunRows, Shelf, gather_rows, leaking

_SHOT_WEIGHT = 7.0


@dataclass(frozen=True)
class Trial:
    """Its frames add `input` and `spoken` to those of `RunRows`: the text and the language that the model is given."""

    rows: RunRows
    train: Frame
    shots: Frame
    test: Frame

    def payload(self) -> dict[str, Any]:
        """All that fitting and testing need, as plain values."""
        rows = pd.concat([self.train, self.shots])
        is_shot = np.arange(len(rows)) >= len(self.train)
        return {
            "texts": rows["input"].tolist(),
            "languages": rows["spoken"].tolist(),
            "labels": pd.Index(self.rows.labels).get_indexer(pd.Index(rows["label"])).tolist(),
            "classes": len(self.rows.labels),
            "groups": related(rows["key"], rows["family"]).tolist(),
            "weights": np.where(is_shot & bool(len(self.train)), _SHOT_WEIGHT, 1.0).tolist(),
            "shots": len(self.shots) if len(self.train) else 0,
            "test": [self.test["input"].tolist(), self.test["spoken"].tolist()],
        }


def trials(shelf: Shelf, spec: RunSpec, progress: Progress) -> Iterator[Trial]:
    cleaned: dict[tuple[str, str], str] = {}

    def read(rows: pd.DataFrame, into: str | None = None) -> pd.DataFrame:
        texts, tags = _translated(shelf.store, rows, into, spec, progress)
        pairs = list(zip(texts, tags, strict=True))
        if fresh := list(set(pairs).difference(cleaned)):
            found = clean((text for text, _ in fresh), (tag for _, tag in fresh), spec.cleaning, spec.abbreviations)
            cleaned.update(zip(fresh, found, strict=True))
        return rows.assign(input=[cleaned[pair] for pair in pairs], spoken=list(map(base_language, tags)))

    for seed in range(spec.seed_count):
        if not seed or redraws_training(spec):
            rows = gather_rows(shelf, spec, seed)
        train, shots = rows.train.iloc[: 0 if spec.shots_only else None], rows.shots(spec, seed)
        if spec.augment and len(train):
            train = pd.concat([train, _variants(shelf.store, train, rows.test, spec, seed, progress)])
        into = translation_target(rows, spec)
        yield Trial(
            rows,
            read(train, into if spec.translate == "train" else None),
            read(shots[shots["label"].isin(rows.labels)], into if spec.translate == "test" else None),
            read(rows.test, into if spec.translate == "test" else None),
        )


def redraws_training(spec: RunSpec) -> bool:
    return bool(spec.redeal or spec.size or spec.balanced)


def translation_target(rows: RunRows, spec: RunSpec) -> str | None:
    if not spec.translate:
        return None
    side, name = (rows.test, "test") if spec.translate == "train" else (rows.train, "training")
    if len(languages := set(map(base_language, side["language"].unique()))) != 1:
        raise HateLensError(f"Translate-{spec.translate} needs {name} rows, all in one language.")
    return languages.pop()


def _translated(
    store: Store, rows: pd.DataFrame, into: str | None, spec: RunSpec, progress: Progress
) -> tuple[list[str], list[str]]:
    """Texts and their languages. One that cannot be translated stays as it is."""
    texts, tags = rows["text"].tolist(), rows["language"].tolist()
    for tag in sorted({tag for tag in set(tags) if into and base_language(tag) != into}):
        at = [i for i, own in enumerate(tags) if own == tag]
        found = Translator(spec, store.cache_folder, progress).translate([texts[i] for i in at], tag, str(into))
        for i, text in zip(at, found, strict=True):
            if text:
                texts[i], tags[i] = text, into
    return texts, tags


def _variants(
    store: Store, train: pd.DataFrame, test: pd.DataFrame, spec: RunSpec, seed: int, progress: Progress
) -> pd.DataFrame:
    """They are numbered below zero, since they are no rows of the workspace."""
    originals = train[~train["is_variant"].astype(bool)]
    if not len(originals) < (size := spec.final_size or 2 * len(originals)) <= 101 * len(originals):
        raise HateLensError(f"The final size must be above the {len(originals):,} originals, by at most 100 times.")
    # Where seeds already differ in their originals, a row keeps its variants, which then need encoding only once.
    method = MethodSpec(
        method=spec.augment,
        rate=spec.augment_rate,
        protect=spec.protect,
        seed=0 if spec.size else seed,
        **spec.model_dump(include=set(TranslatorSpec.model_fields)),
    )
    made = passing_variants(store, originals, method, size, progress)
    made = made.assign(row=-1 - np.arange(len(made)), key=duplicate_keys(made["text"]).to_numpy(), is_variant=True)
    return made[~leaking(made, test, spec).to_numpy()]
