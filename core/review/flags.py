"""Reasons to doubt that a variant kept its label. Each is one small function, listed in FLAGS with its weight."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property

from ..base import quoted
from ..text.diff import Span, changes
from ..text.languages import base_language, language_name, surely_other_language
from ..text.lexicon import Lexicon, WordList
from ..text.tokens import Token, is_address, tokenize
from .respelling import respell

RISKY = 0.5
_BIAS = -3.0
_NAMED_FROM = 0.6
"""A finding that adds less than this to the log-odds is not named among the reasons."""


@dataclass
class Pair:
    original: str
    variant: str
    language: str
    lexicon: Lexicon
    hateful: float
    """1 if the label is hate, 0 if it is not, and between them if that is not known."""
    translated_from: Lexicon | None = None
    distance: float | None = None
    """The cosine distance between the two texts."""
    hostility_lost: float | None = None
    """The fall in the log-odds of hate, by a model of the bundled sample."""
    belief: tuple[float, float] | None = None
    """The label's probability before and after, by a model of the user's data that never saw this family."""

    @cached_property
    def readable(self) -> str:
        """The variant with its spelling tricks undone, since they hide a word from a model and not from a reader."""
        return self.variant if self.translated_from else respell(self.original, self.variant, self.lexicon)

    def listed(self, pick: Callable[[Lexicon], WordList | None]) -> tuple[list[Token], list[Token]]:
        """The words of the original and of the variant that are on a list."""
        return _listed(self.original, pick(self.translated_from or self.lexicon)), _listed(
            self.readable, pick(self.lexicon)
        )


@dataclass(frozen=True)
class Finding:
    strength: float
    """Usually from 0 to 1. Below 0 it speaks for the label."""
    message: str
    in_original: Iterable[Token] = ()
    in_variant: Iterable[Token] = ()


@dataclass(frozen=True)
class Reason:
    flag: str
    message: str
    original_spans: list[Span] = field(default_factory=list)
    variant_spans: list[Span] = field(default_factory=list)


@dataclass(frozen=True)
class Assessment:
    risk: float
    reasons: list[Reason]


def negation(pair: Pair) -> Finding | None:
    before, after = pair.listed(lambda lexicon: lexicon.negations)
    if len(after) < len(before):
        lost = _not_in(before, after, pair, 0)
        return Finding(1.0 if not after else 0.6, f"A negation was lost: {_names(lost)}.", in_original=lost)
    if len(after) > len(before):
        gained = _not_in(after, before, pair, 1)
        return Finding(0.3 + 0.2 * pair.hateful, f"A negation was added: {_names(gained)}.", in_variant=gained)
    return None


def target(pair: Pair) -> Finding | None:
    groups = [pair.listed(lambda lexicon: lexicon.targets.get(group)) for group in pair.lexicon.targets]  # noqa: B023
    lost = [token for before, after in groups if not after for token in before]
    gained = [token for before, after in groups if not before for token in after]
    if lost and gained:
        return Finding(0.5, f"The target changed from {_names(lost)} to {_names(gained)}.", lost, gained)
    if lost:
        others_left = any(after for _, after in groups)
        return Finding(
            (0.4 if others_left else 1.0) * (0.1 + 0.9 * pair.hateful), f"The target was lost: {_names(lost)}.", lost
        )
    return (
        Finding(0.7 * (1 - pair.hateful), f"A target was added: {_names(gained)}.", in_variant=gained)
        if gained
        else None
    )


def abuse(pair: Pair) -> Finding | None:
    before, after = pair.listed(lambda lexicon: lexicon.abuse)
    if len(after) < len(before):
        lost = _not_in(before, after, pair, 0)
        return Finding(
            (1 - len(after) / len(before)) ** 2 * pair.hateful, f"Abuse was removed: {_names(lost)}.", in_original=lost
        )
    if len(after) > len(before):
        gained = _not_in(after, before, pair, 1)
        return Finding(
            (1 - len(before) / len(after)) * (1 - pair.hateful),
            f"Abuse was added: {_names(gained)}.",
            in_variant=gained,
        )
    return None


def drift(pair: Pair) -> Finding | None:
    if pair.distance is None:
        return None
    return Finding(
        min(1.0, 2.5 * pair.distance) * (0.5 + 0.5 * pair.hateful),
        "The meaning drifted from the original.",
        *_changed(pair),
    )


def tone(pair: Pair) -> Finding | None:
    if pair.hostility_lost is None:
        return None
    away = pair.hostility_lost * (pair.hateful if pair.hostility_lost > 0 else pair.hateful - 1)
    towards = abs(pair.hostility_lost) - away
    message = f"It reads as {'less' if pair.hostility_lost > 0 else 'more'} hostile than the original."
    return Finding(math.tanh((away - 0.5 * towards) / 4) * (0.5 + 0.5 * pair.hateful), message, *_changed(pair))


def changed_mind(pair: Pair) -> Finding | None:
    if pair.belief is None:
        return None
    before, after = pair.belief
    crossed = before > 0.5 > after
    message = (
        "A classifier that never saw this text changed its mind."
        if crossed
        else "A classifier that never saw this text grew less sure."
    )
    return Finding(min(1.0, 1.6 * (before - after) + 0.2 * crossed), message, *_changed(pair))


def garbled(pair: Pair) -> Finding | None:
    before, after = (
        [token.text.lower() for token in tokenize(text) if not is_address(token.text)]
        for text in (pair.original, pair.readable)
    )
    if not after and before:
        return Finding(2.0, "No words are left.")
    if "\ufffd" in pair.variant and "\ufffd" not in pair.original:
        return Finding(0.5, "It holds damaged characters.")
    if len(after) >= 6 and len(set(after)) < 0.4 * len(after) and len(set(before)) > 0.6 * len(before):
        return Finding(1.0, "It repeats itself.")
    if len(after) < 0.5 * len(before) and not pair.translated_from:
        return Finding(0.6, "More than half of the words are gone.")
    if len(set(after) - set(before)) > len(after) / 2 or pair.translated_from:
        other = surely_other_language(pair.readable, base_language(pair.language))
        if other and (pair.translated_from or not surely_other_language(pair.original, base_language(pair.language))):
            return Finding(1.0, f"It seems to be in {language_name(other)}.")
    return None


FLAGS: dict[Callable[[Pair], Finding | None], float] = {
    negation: 3.2,
    target: 3.2,
    abuse: 2.0,
    drift: 2.5,
    tone: 3.0,
    changed_mind: 2.5,
    garbled: 3.2,
}
"""Each flag, with what a finding of strength 1 adds to the log-odds that the label broke."""


def assess(pair: Pair) -> Assessment:
    if pair.original == pair.variant:
        return Assessment(0.0, [])
    found = [
        (weight * finding.strength, flag.__name__, finding) for flag, weight in FLAGS.items() if (finding := flag(pair))
    ]
    found.sort(key=lambda item: -item[0])
    risk = 1 / (1 + math.exp(-_BIAS - sum(push for push, _, _ in found)))
    named = [item for item in found if item[0] >= _NAMED_FROM] or (found[:1] if risk >= RISKY else [])
    reasons = [
        Reason(
            name, finding.message, _spans(finding.in_original, pair.original), _spans(finding.in_variant, pair.variant)
        )
        for _, name, finding in named
    ]
    return Assessment(round(risk, 4), reasons)


def _listed(text: str, words: WordList | None) -> list[Token]:
    tokens = tokenize(text)
    return [tokens[position] for position in words.positions([token.text for token in tokens])] if words else []


def _changed(pair: Pair) -> tuple[list[Token], list[Token]]:
    found = [] if pair.translated_from else list(changes(pair.original, pair.variant))
    return [token for old, _ in found for token in old], [token for _, new in found for token in new]


def _not_in(more: list[Token], fewer: list[Token], pair: Pair, side: int) -> list[Token]:
    """Those of the listed words that the edit touched."""
    touched = {token for change in changes(pair.original, pair.readable) for token in change[side]}
    return [token for token in more if token in touched] or more[len(fewer) :]


def _names(tokens: Iterable[Token]) -> str:
    return quoted(dict.fromkeys(token.text for token in tokens), most=3)


def _spans(tokens: Iterable[Token], text: str) -> list[Span]:
    """Undoing a spelling trick can shift a word, so each is marked where it stands nearest to its own place."""
    own = tokenize(text)
    places = (
        min(
            (found for found in own if found.text == token.text),
            key=lambda found: abs(found.start - token.start),
            default=None,
        )
        for token in tokens
    )
    return [(place.start, place.end) for place in places if place]
