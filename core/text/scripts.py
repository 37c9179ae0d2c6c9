"""Romanised Hindi in Devanagari. Much Hindi online is typed in Latin letters, which the encoder barely reads."""

import re

from .languages import base_language
from .tokens import pieces

# From informal spelling to the ITRANS scheme. A final a or i is long, and a final n after e, o or ai is a nasal.
_SPELLINGS = [("aa", "A"), ("ee", "I"), ("oo", "U"), ("w", "v"), ("chh", "Ch"), ("z", "j"), ("f", "ph"), ("q", "k")]
_SPELLINGS += [(r"\Ba$", "A"), (r"(?<=[^a])i$", "I"), (r"(?<=ai|[^a]e|[^a]o)n$", "M")]


def in_native_script(text: str, language: str) -> str:
    if base_language(language) != "hi":
        return text
    parts = pieces(text)
    parts[1::2] = [_devanagari(word) if word.isascii() and word.isalpha() else word for word in parts[1::2]]
    return "".join(parts)


def _devanagari(word: str) -> str:
    from indic_transliteration import sanscript

    word = word.lower()
    for informal, formal in _SPELLINGS:
        word = re.sub(informal, formal, word)
    return str(sanscript.transliterate(word, sanscript.ITRANS, sanscript.DEVANAGARI)).removesuffix("्")
