"""TF-IDF synonym replacement: Rodriguez & Saynova (2020), equations 2.7 and 3.1."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable

from ..text.tokens import is_address, pieces
from . import wordnet
from .base import SIDES, Context, Request, WordEditor, cased_like


def label_scores(rows: Iterable[tuple[str, str]]) -> dict[str, dict[str, float]]:
    """For each label and word: the word's share of all words under that label, times log10(N / df)."""
    by_label: dict[str, Counter[str]] = defaultdict(Counter)
    texts_with: Counter[str] = Counter()
    texts = 0
    for text, label in rows:
        words = [word for word in pieces(text.lower())[1::2] if not is_address(word)]
        by_label[label].update(words)
        texts_with.update(set(words))
        texts += 1
    totals = {label: counts.total() for label, counts in by_label.items()}
    return {
        label: {word: count / totals[label] * math.log10(texts / texts_with[word]) for word, count in counts.items()}
        for label, counts in by_label.items()
    }


def replacement_chances(scores: list[float], constant: float) -> list[float]:
    """min(1, constant * (max - score) / mean). Where no word has a score, each has the constant as its chance."""
    if not any(scores):
        return [constant] * len(scores)
    top, mean = max(scores), sum(scores) / len(scores)
    return [min(1.0, constant * (top - score) / mean) for score in scores]


class Synonyms(WordEditor):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._synonyms = wordnet.thesaurus(
            context.language, context.workspace / "cache" / "nltk_data", context.progress
        )
        self._scores = label_scores(context.training_rows())

    def choose(self, request: Request, words: list[str]) -> list[int]:
        scores = self._scores.get(request.label or "", {})
        positions = [i for i, word in enumerate(words) if not is_address(word)]
        chances = replacement_chances([scores.get(words[i].lower(), 0.0) for i in positions], self.rate)
        rolls = self.dice(request, len(words))
        return [
            i
            for i, chance in zip(positions, chances, strict=True)
            if rolls[i] < chance * SIDES and self.is_open(words, i)
        ]

    def edit(self, request: Request, parts: list[str], chosen: list[int]) -> None:
        rolls = self.dice(request, len(parts), "synonym")
        for at in chosen:
            if options := self._synonyms(parts[at].lower()):
                parts[at] = cased_like(parts[at], options[rolls[at] % len(options)])
