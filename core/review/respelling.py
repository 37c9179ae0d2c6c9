"""Recognising a word of the original under a changed spelling."""

import unicodedata

from ..text.diff import changes
from ..text.lexicon import Lexicon


def respell(original: str, variant: str, lexicon: Lexicon) -> str:
    """The variant, with the original's words put back wherever only their spelling differs."""
    for old, new in reversed(list(changes(original, variant))):
        if not old or not new:
            continue
        before, after = original[old[0].start : old[-1].end], variant[new[0].start : new[-1].end]
        if _same_letters(before, after) or (_one_slip_apart(before, after) and not _matters(after, lexicon)):
            variant = variant[: new[0].start] + before + variant[new[-1].end :]
    return variant


def _squeezed(words: str) -> str:
    return "".join(words.casefold().split())


def _same_letters(before: str, after: str) -> bool:
    """Equal but for spaces, and for a minority of letters hidden behind digits, signs or another script."""
    old, new = _squeezed(before), _squeezed(after)
    if len(old) != len(new):
        return False
    differing = [(a, b) for a, b in zip(old, new, strict=True) if a != b]
    return len(differing) <= len(old) / 2 and all(a.isalpha() and _script(a) != _script(b) for a, b in differing)


def _one_slip_apart(before: str, after: str) -> bool:
    """Two neighbouring letters swapped, or one dropped or added inside the word. Its ends carry grammar, as in
    `hijo` and `hija` or `legal` and `ilegal`."""
    old, new = _squeezed(before), _squeezed(after)
    if len(old) < 4:
        return False
    at = next((i for i, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))
    swapped = old[at : at + 2] == new[at : at + 2][::-1] and old[at + 2 :] == new[at + 2 :]
    inside = 0 < at < min(len(old), len(new)) and (old[at + 1 :] == new[at:] or old[at:] == new[at + 1 :])
    return swapped or inside


def _matters(words: str, lexicon: Lexicon) -> bool:
    return lexicon.negations.covers([words], 0)


def _script(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0] if letter.isalpha() else ""
