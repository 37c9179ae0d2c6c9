"""Recognising the original's words under a changed spelling or in another script."""

import re
import unicodedata
from difflib import SequenceMatcher

from anyascii import anyascii

from ..text.diff import changes
from ..text.lexicon import Lexicon

_REPEATS = re.compile(r"(.)\1+")
_STRETCH = re.compile(r"(.)\1\1")
_NOT_CONSONANTS = re.compile(r"[^bcdfgjklmnpqrstvxz]")
_LIKENESS = 0.6


def respell(original: str, variant: str, lexicon: Lexicon) -> str:
    """The variant, with the original's words put back wherever only their spelling differs."""
    if _transliterated(original, variant):
        return original
    for old, new in reversed(list(changes(original, variant))):
        if not old or not new:
            continue
        word_by_word = [([a], [b]) for a, b in zip(old, new, strict=True)] if len(old) == len(new) > 1 else []
        for before, after in [(old, new), *reversed(word_by_word)]:
            words, disguise = original[before[0].start : before[-1].end], variant[after[0].start : after[-1].end]
            if _same_word(words, disguise, lexicon):
                variant = variant[: after[0].start] + words + variant[after[-1].end :]
                if before is old:
                    break
    return variant


def _same_word(before: str, after: str, lexicon: Lexicon) -> bool:
    old, new = ("".join(words.casefold().split()) for words in (before, after))
    if _STRETCH.search(new) and _REPEATS.sub(r"\1", old) == _REPEATS.sub(r"\1", new):
        return True
    if anyascii(old).lower() == anyascii(new).lower() and _script(old[0]) == "CJK":  # Pinyin, or a homophone.
        return True
    negates = [lexicon.negations.covers([words], 0) for words in (before, after)]
    return _look_alike(old, new) or (_one_slip_apart(old, new) and negates[1] <= negates[0])


def _look_alike(old: str, new: str) -> bool:
    """Equal but for a minority of letters hidden behind digits, signs or another script."""
    if len(old) != len(new):
        return False
    differing = [(a, b) for a, b in zip(old, new, strict=True) if a != b]
    return len(differing) <= len(old) / 2 and all(a.isalpha() and _script(a) != _script(b) for a, b in differing)


def _one_slip_apart(old: str, new: str) -> bool:
    """Two neighbouring letters swapped, or one dropped or added inside the word. Its ends carry grammar, as in
    `hijo` and `hija` or `legal` and `ilegal`."""
    if len(old) < 4:
        return False
    at = next((i for i, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))
    swapped = old[at : at + 2] == new[at : at + 2][::-1] and old[at + 2 :] == new[at + 2 :]
    inside = 0 < at < min(len(old), len(new)) and (old[at + 1 :] == new[at:] or old[at:] == new[at + 1 :])
    return swapped or inside


def _transliterated(original: str, variant: str) -> bool:
    """Whether a text in another script was typed again in Latin letters. Vowels are spelt too freely to compare."""
    latin = [
        sum(map(str.isascii, letters)) / max(1, len(letters))
        for text in (original, variant)
        if (letters := list(filter(str.isalpha, text)))
    ]
    if len(latin) < 2 or latin[0] > 0.3 or latin[1] < 0.9:
        return False
    old, new = (
        _REPEATS.sub(r"\1", _NOT_CONSONANTS.sub("", anyascii(text).lower().replace("g", "j").replace("q", "k")))
        for text in (original, variant)
    )
    return SequenceMatcher(None, old, new).ratio() >= _LIKENESS


def _script(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0] if letter.isalpha() else ""
