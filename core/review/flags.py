"""Reasons to doubt that a variant kept its label. Each is one small function, listed in FLAGS with its weight."""

import math
import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from ..base import quoted
from ..text.diff import Span
from ..text.languages import base_language, language_name, surely_other_language
from ..text.tokens import Token, is_address, tokenize
from .pairs import Pair

RISKY = 0.5
_QUOTATION = re.compile(r'["“„«「].+["”“»」]')
_BIAS = -3.9
_NAMED_FROM = 0.9
"""A finding that adds less than this to the log-odds is not named among the reasons."""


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
        lost = _touched(before, pair, 0)
        return Finding(1.0 if not after else 0.6, f"A negation was lost: {_names(lost)}.", in_original=lost)
    if len(after) > len(before):
        gained = _touched(after, pair, 1)
        return Finding(
            (0.2 + 0.2 * pair.hateful) * (1 - pair.lost[0]) ** 2,
            f"A negation was added: {_names(gained)}.",
            in_variant=gained,
        )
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
    if len(after) < len(before) and pair.negations_gained <= 0:  # "Never kind" is as hostile as "cruel".
        lost = _touched(before, pair, 0)
        return Finding(
            (1 - len(after) / len(before)) ** 2 * pair.hateful, f"Abuse was removed: {_names(lost)}.", in_original=lost
        )
    if len(after) > len(before):
        gained = _touched(after, pair, 1)
        return Finding(
            (1 - len(before) / len(after)) * (1 - pair.hateful),
            f"Abuse was added: {_names(gained)}.",
            in_variant=gained,
        )
    return None


def stance(pair: Pair) -> Finding | None:
    """Praise that is added speaks against hate unless it is negated, and so does abuse that stays and is negated."""
    before, after = pair.listed(lambda lexicon: lexicon.praise)
    negated = pair.negations_gained > 0
    if len(after) > len(before):
        gained = _touched(after, pair, 1)
        return Finding(
            pair.hateful * (-0.5 if negated else 1), f"Praise was added: {_names(gained)}.", in_variant=gained
        )
    abuse_before, abuse_after = pair.listed(lambda lexicon: lexicon.abuse)
    if negated and abuse_before and abuse_after:
        return Finding(0.7 * pair.hateful, f"The abuse is now negated: {_names(abuse_after)}.", in_variant=abuse_after)
    return None


def reported(pair: Pair) -> Finding | None:
    """Hate that is quoted or reported is mentioned rather than meant, and the other way round."""
    before, after = pair.listed(lambda lexicon: lexicon.reporting)
    quotes = [bool(_QUOTATION.search(text)) for text in (pair.original, pair.readable)]
    change = 0.7 * (bool(after) - bool(before)) + 0.7 * (quotes[1] - quotes[0])
    if change > 0:
        return Finding(min(1.0, change) * pair.hateful, "It now reads as someone else's words.", in_variant=after)
    return (
        Finding(-0.3 * change * (1 - pair.hateful), "It no longer reads as someone else's words.", before)
        if change
        else None
    )


def replaced(pair: Pair) -> Finding | None:
    share, gone = pair.lost
    if not gone or pair.negations_gained > 0:
        return None
    return Finding(
        share * pair.hateful,
        f"Telling words are gone: {_names(sorted(gone, key=lambda token: -len(token.text)))}.",
        gone,
    )


def questioned(pair: Pair) -> Finding | None:
    """A hostile claim put as a question is still hostile, though models read it as milder."""
    asks = [any(mark in text for mark in "?؟？") for text in (pair.original, pair.variant)]
    return (
        Finding(-pair.hateful, "It became a question.") if asks == [False, True] and pair.distance is not None else None
    )


def drift(pair: Pair) -> Finding | None:
    if pair.distance is None:
        return None
    return Finding(
        math.tanh(3 * pair.distance) * (0.5 + 0.5 * pair.hateful), "The meaning drifted from the original.", *pair.edits
    )


def tone(pair: Pair) -> Finding | None:
    if pair.hostility_lost is None:
        return None
    away = pair.hostility_lost * (pair.hateful if pair.hostility_lost > 0 else pair.hateful - 1)
    towards = abs(pair.hostility_lost) - away
    message = f"It reads as {'less' if pair.hostility_lost > 0 else 'more'} hostile than the original."
    return Finding(math.tanh((away - 0.5 * towards) / 4) * (0.5 + 0.5 * pair.hateful), message, *pair.edits)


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
    return Finding(min(1.0, 1.6 * (before - after) + 0.2 * crossed), message, *pair.edits)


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
    negation: 4.0,
    target: 3.5,
    abuse: 2.0,
    stance: 1.4,
    reported: 3.5,
    replaced: 1.8,
    questioned: 2.5,
    drift: 3.5,
    tone: 3.3,
    changed_mind: 2.5,
    garbled: 3.5,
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


def _touched(listed: list[Token], pair: Pair, side: int) -> list[Token]:
    """Those of the listed words that the edit touched."""
    touched = set(pair.edits[side])
    return [token for token in listed if token in touched] or listed


def _names(tokens: Iterable[Token]) -> str:
    return quoted(dict.fromkeys(token.text for token in tokens), most=3)


def _spans(tokens: Iterable[Token], text: str) -> list[Span]:
    """Undoing a spelling trick can shift a word, so each is marked where it stands nearest to its own place."""
    own = defaultdict(list)
    for token in tokenize(text):
        own[token.text].append(token.start)
    spans = []
    for word, start, _ in (token for token in tokens if token.text in own):
        at = bisect(own[word], start)
        nearest = min(own[word][max(0, at - 1) : at + 1], key=lambda found: abs(found - start))
        spans.append((nearest, nearest + len(word)))
    return spans
