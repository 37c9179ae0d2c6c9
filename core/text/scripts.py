"""Romanised Hindi in Devanagari. Much Hindi online is typed in Latin letters, which the encoder barely reads."""

import re
from collections import defaultdict
from collections.abc import Iterable
from difflib import SequenceMatcher
from functools import lru_cache

from .tokens import pieces

_DEVANAGARI = re.compile("[\u0900-\u0963]+")
# From informal spelling to the ITRANS scheme. A final a or i is long, and a final n after e, o or ai is a nasal.
_SPELLINGS = [("aa", "A"), ("ee", "I"), ("oo", "U"), ("w", "v"), ("chh", "Ch"), ("z", "j"), ("f", "ph"), ("q", "k")]
_SPELLINGS += [(r"\Ba$", "A"), (r"(?<=[^a])i$", "I"), (r"(?<=ai|[^a]e|[^a]o)n$", "M")]
# What informal spelling leaves open: a vowel's length, a silent a, a nasal, doubled and aspirated consonants.
_LOOSE = [("ee", "i"), ("oo", "u"), ("w", "v"), ("z", "j"), ("f", "ph"), ("q", "k"), (r"[^a-z]", ""), (r"(.)\1", r"\1")]
_OPEN = [("ai|ei|ey$", "e"), ("au|ou", "o"), (r"(?<=[aeiou])[nm]$|[nm](?=[^aeiouy])", ""), (r"(?<=.)[ah]", "")]
# Common words whose spelling is far from their sound, or that a Marathi word would be taken for.
_IRREGULAR = {
    "नहीं": "nahi nahin nhi", "में": "mai me mein", "मैं": "main", "हमें": "hume hame humein", "हम": "hum",
    "हूँ": "hu hun hoon", "चाहिए": "chahiye chaiye", "क्योंकि": "kyuki kyunki", "कि": "ki", "यह": "yeh", "वह": "woh",
}  # fmt: skip
# Two consonants typed side by side mostly have a silent a between them.
_FALSE_CLUSTER = re.compile(r"(?<=.(?!न)(.))्(?!\1|[रयवछथखठ]|$)|्$")


class Devanagari:
    """Writes a word as the known word that sounds most like it, or else letter by letter."""

    def __init__(self, known_words: Iterable[str]) -> None:
        """The commonest words come first."""
        self._known: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for word in filter(_DEVANAGARI.fullmatch, known_words):
            sound = _rewritten(_romanised(word), _LOOSE)
            self._known[_rewritten(sound, _OPEN)].append((sound, word))
        self._word = lru_cache(maxsize=100_000)(self._spell)

    def __call__(self, text: str) -> str:
        parts = pieces(text)
        parts[1::2] = [self._word(word.lower()) if word.isascii() and word.isalpha() else word for word in parts[1::2]]
        return "".join(parts)

    def _spell(self, word: str) -> str:
        from indic_transliteration import sanscript

        if irregular := [known for known, typed in _IRREGULAR.items() if word in typed.split()]:
            return irregular[0]
        sound = _rewritten(word, _LOOSE)
        candidates = self._known.get(_rewritten(sound, _OPEN), [])
        likeness = [SequenceMatcher(None, sound, own).ratio() - 0.05 * at for at, (own, _) in enumerate(candidates)]
        if max(likeness, default=0) >= 0.7:
            return candidates[likeness.index(max(likeness))][1]
        spelt = sanscript.transliterate(_rewritten(word, _SPELLINGS), sanscript.ITRANS, sanscript.DEVANAGARI)
        return _FALSE_CLUSTER.sub("", spelt)


def _romanised(word: str) -> str:
    """As people type it: without the final silent a, and with n for a nasal."""
    from indic_transliteration import sanscript

    formal = sanscript.transliterate(word.replace("़", "").replace("ँ", "ं"), sanscript.DEVANAGARI, sanscript.ITRANS)
    return re.sub(r"(?<=..)a$", "", formal).replace("M", "n").replace("RRi", "ri").lower()


def _rewritten(word: str, rules: list[tuple[str, str]]) -> str:
    for old, new in rules:
        word = re.sub(old, new, word)
    return word
