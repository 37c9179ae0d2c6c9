"""Trying methods out before a set is saved: on one text, or across strengths on a sample."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

lazy import pandas as pd

from ..augment.base import Augmenter, Request, Variant
from ..augment.sets import augmenter_for, originals, outcome
from ..base import HateLensError, Progress, silent
from ..corpora.splits import draw
from ..models import hub
from ..models.encoder import Encoder
from ..registry import METHODS
from ..specs import DownloadSpec, MethodSpec, SweepSpec, default_encoder
from ..store.corpora import get_corpus
from ..store.database import Store
from ..store.rows import records
from ..text.diff import changed_share
from ..text.lexicon import load_lexicon
from . import judges
from .flags import RISKY, Assessment
from .risk import assess_pairs

_RATES = (0.05, 0.1, 0.2, 0.3, 0.5)


@dataclass(frozen=True)
class SweepPoint:
    rate: float
    diversity: float
    """The mean share of words changed."""
    validity: float
    """The share of new variants that are not flagged."""
    variants: int


def preview(
    store: Store, corpus: str, spec: MethodSpec, text: str, label: str | None, language: str, copy: int = 0
) -> Variant:
    """The variant that a saved set would hold for this text."""
    found = get_corpus(store, corpus)
    lists = str(load_lexicon(language, store.folder).as_lists())
    return _augmenter(store, corpus, (found.id, found.revision, lists), spec, language).augment(
        [Request(text, label, copy)]
    )[0]


def assess(
    store: Store, pairs: Sequence[tuple[str, str, str | None]], language: str, *, models: bool = True
) -> list[Assessment]:
    """The risk of each (original, variant, label). Without models, only the word lists speak."""
    frame = pd.DataFrame(pairs, columns=["original", "variant", "label"]).assign(language=language)
    return assess_pairs(store, frame, Encoder(default_encoder(), store.cache_folder) if models else None)


def sweep(store: Store, spec: SweepSpec, progress: Progress = silent) -> list[SweepPoint]:
    if METHODS[spec.method].rate is None:
        raise HateLensError(f"{METHODS[spec.method].title} has no strength to vary.")
    corpus = get_corpus(store, spec.corpus)
    rows = originals(store, corpus)
    rows, made = draw(rows, min(spec.rows, len(rows)), spec.seed), []
    for rate in _RATES:
        for language, part in rows.groupby("language"):
            requests = [Request(*row) for row in records(part[["text", "label"]])]
            variants = augmenter_for(store, corpus, spec.changed(rate=rate), str(language), progress).augment(requests)
            made += [
                (rate, one.text, new.text, one.label, language)
                for one, new in zip(requests, variants, strict=True)
                if not outcome(one.text, new)
            ]
    pairs = pd.DataFrame(made, columns=["rate", "original", "variant", "label", "language"])
    found = assess_pairs(store, pairs, Encoder(spec.encoder, store.cache_folder, progress), progress=progress)
    pairs = pairs.assign(
        valid=[one.risk < RISKY for one in found],
        changed=list(map(changed_share, pairs["original"], pairs["variant"], strict=True)),
    )
    parts = ((rate, pairs[pairs["rate"] == rate]) for rate in _RATES)
    return [
        SweepPoint(rate, float(part["changed"].mean()), float(part["valid"].mean()), len(part))
        for rate, part in parts
        if len(part)
    ]


def encoder_is_ready(store: Store) -> bool:
    """Whether flags can use the encoder with no download and no long wait."""
    name = default_encoder()
    return hub.local_folder(name) is not None and not Encoder(name, store.cache_folder).missing(judges.sample_texts())


def prepare_encoder(store: Store, spec: DownloadSpec, progress: Progress = silent) -> None:
    Encoder(spec.model, store.cache_folder, progress).prepare(judges.sample_texts())


@lru_cache(maxsize=32)
def _augmenter(store: Store, corpus: str, state: object, spec: MethodSpec, language: str) -> Augmenter:
    return augmenter_for(store, get_corpus(store, corpus), spec, language)
