"""What every augmenter is given, and the word-by-word editing that most of them share."""

import hashlib
import struct
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..base import Progress, silent
from ..registry import METHODS
from ..specs import MethodSpec
from ..text.lexicon import load_lexicon
from ..text.tokens import is_address, pieces

SIDES = 65536


class Request(NamedTuple):
    text: str
    label: str | None
    copy: int = 0


class Variant(NamedTuple):
    text: str
    pivot_language: str | None = None
    pivot_text: str | None = None
    failure: str | None = None
    """Why there is no variant, if the text is empty for a reason other than the edit."""


@dataclass(frozen=True)
class Context:
    spec: MethodSpec
    language: str
    workspace: Path
    training_rows: Callable[[], list[tuple[str, str]]]
    """Texts and labels of the corpus's training split, for methods that learn from them."""
    progress: Progress = silent


class Augmenter(ABC):
    def __init__(self, context: Context) -> None:
        spec = context.spec
        self.context = context
        self.rate = (METHODS[spec.method].rate or 0) if spec.rate is None else spec.rate
        self.lexicon = load_lexicon(context.language, context.workspace)
        self._protected = self.lexicon.protected(spec.protected_words) if spec.protect else None

    @abstractmethod
    def augment(self, requests: Sequence[Request]) -> list[Variant]:
        """One variant for each request. It depends on that request and the spec alone."""

    def dice(self, request: Request, count: int, use: str = "") -> tuple[int, ...]:
        """Numbers below SIDES that follow from the seed, the text and the copy, in any batch and any process."""
        key = f"{self.context.spec.method} {self.context.spec.seed} {request.copy} {use} {request.text}"
        return struct.unpack(f"<{count}H", hashlib.shake_128(key.encode()).digest(2 * count))

    def is_open(self, words: Sequence[str], position: int) -> bool:
        return self._protected is None or not (is_address(words[position]) or self._protected.covers(words, position))


class WordEditor(Augmenter):
    """Picks words at random and edits them in place. All else in the text stays as it was."""

    def augment(self, requests: Sequence[Request]) -> list[Variant]:
        variants = []
        for done, request in enumerate(requests):
            if done % 16 == 0:
                self.context.progress("Making variants", done / len(requests))
            parts = pieces(request.text)
            if chosen := self.choose(request, parts[1::2]):
                self.edit(request, parts, [2 * position + 1 for position in chosen])
            variants.append(Variant("".join(parts)))
        return variants

    def choose(self, request: Request, words: list[str]) -> list[int]:
        limit = self.rate * SIDES
        return [i for i, roll in enumerate(self.dice(request, len(words))) if roll < limit and self.is_open(words, i)]

    @abstractmethod
    def edit(self, request: Request, parts: list[str], chosen: list[int]) -> None:
        """Change `parts`, the text's gaps and words in turn, at the chosen positions."""


def create_augmenter(context: Context) -> Augmenter:
    augmenter: Augmenter = METHODS[context.spec.method].create(context)
    return augmenter


def cased_like(model: str, word: str) -> str:
    if len(model) > 1 and model.isupper():
        return word.upper()
    return word[:1].upper() + word[1:] if model[:1].isupper() else word
