"""Cleaning presets. Each is a view of a text, chosen by a run; the stored text never changes."""

import html
import json
from collections.abc import Callable, Iterable, Mapping
from functools import cache

import regex

from ..base import ASSETS, HateLensError, quoted
from .languages import base_language
from .tokens import ADDRESS, fold

Step = Callable[[str, str], str]
"""Takes a text and its language."""

_ENTITY = regex.compile(r"&(?:amp;)*(#?\w+;)")
_HASHTAG = regex.compile(r"(?<![\w&])#(\w+)")
_CAMEL = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})|_")
_STRETCH = regex.compile(r"(\p{L})\1{2,}")
_DASH = regex.compile(r"--+|\p{Pd}")
_NUMBER = regex.compile(r"(?<![\w.,])([0-9]{1,12})(st|nd|rd|th|º|ª)?(?!\w|[.,]\d)")
_GENITIVE = regex.compile(r"(?<=\w)'s\b|(?<=s)'(?!\w)", regex.I)
_WORD = regex.compile(r"\w+")
_CONTRACTIONS = [
    (regex.compile(short, regex.I), full)
    for short, full in {
        r"\bcan't\b": "cannot",
        r"\bwon't\b": "will not",
        r"\bshan't\b": "shall not",
        r"\bain't\b": "is not",
        r"\blet's\b": "let us",
        r"\by'all\b": "you all",
        r"(?<=\b(?:it|he|she|that|there|here|what|who|where|how))'s\b": " is",
        r"\Bn't\b": " not",
        r"\b're\b": " are",
        r"\b've\b": " have",
        r"\b'll\b": " will",
        r"\b'd\b": " would",
        r"\b'm\b": " am",
    }.items()
]


def repair(text: str, language: str = "") -> str:
    """Undo HTML entities and mojibake."""
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]}"), text)
    if text.isascii():
        return text
    import ftfy

    return ftfy.fix_encoding(text)


def _drop_addresses(text: str, language: str) -> str:
    return ADDRESS.sub(" ", text)


def _drop_hash_signs(text: str, language: str) -> str:
    return _HASHTAG.sub(r"\1", text)


def _split_hashtags(text: str, language: str) -> str:
    return _HASHTAG.sub(lambda tag: " " + _CAMEL.sub(" ", tag[1]), text)


def split_camel_case(text: str, language: str = "") -> str:
    return _CAMEL.sub(" ", text)


def _unstretch(text: str, language: str) -> str:
    return _STRETCH.sub(r"\1", text)


def _expand_apostrophes(text: str, language: str) -> str:
    """English contractions in full, and genitives without their ending."""
    if language != "en":
        return text
    text = text.replace("’", "'")
    for short, full in _CONTRACTIONS:
        text = short.sub(full, text)
    return _GENITIVE.sub("", text)


def _plain_dashes(text: str, language: str) -> str:
    return _DASH.sub("-", text)


def _spell_numbers(text: str, language: str) -> str:
    from num2words import CONVERTER_CLASSES, num2words

    if language not in CONVERTER_CLASSES:
        return text
    return _NUMBER.sub(lambda number: num2words(int(number[1]), ordinal=bool(number[2]), lang=language), text)


def _spell_emoji(text: str, language: str) -> str:
    import emoji

    language = language if language in emoji.LANGUAGES else "en"
    emoji.config.load_language(language)
    return emoji.replace_emoji(
        text, lambda _, names: f" {names.get(language, names['en']).strip(':').replace('_', ' ')} "
    )


def _expand(abbreviations: Mapping[str, str]) -> Step:
    full = {short.lower(): long for short, long in abbreviations.items()}
    return lambda text, _: _WORD.sub(lambda word: full.get(word[0].lower(), word[0]), text)


PRESETS = {
    "default": "Repairs HTML entities and mojibake, drops mentions and links, and splits hashtags into words.",
    "none": "The text as imported.",
    "thesis": "Rodriguez & Saynova: drops mentions, links and the hash sign, and shortens a letter typed three times "
    "or more.",
    "axel": "Stappen et al.: drops mentions, links and genitives; spells out contractions, abbreviations, numbers and "
    "emoji; splits camel case.",
}


@cache
def default_abbreviations(language: str) -> dict[str, str]:
    lists = json.loads((ASSETS / "words" / "abbreviations.json").read_text(encoding="utf-8"))
    return dict(lists.get(base_language(language), {}))


def _steps(preset: str, language: str, abbreviations: Mapping[str, str] | None) -> list[Step]:
    match preset:
        case "default":
            return [repair, _drop_addresses, _split_hashtags]
        case "thesis":
            return [_drop_addresses, _drop_hash_signs, _unstretch]
        case "axel":
            expand = _expand(default_abbreviations(language) if abbreviations is None else abbreviations)
            spell = [_expand_apostrophes, _plain_dashes, _spell_numbers]
            return [_drop_addresses, *spell, _drop_hash_signs, split_camel_case, expand, _spell_emoji]
    raise HateLensError(f"There is no cleaning preset {quoted([preset])}; choose from {quoted(PRESETS)}.")


def clean(
    texts: Iterable[str],
    languages: Iterable[str],
    preset: str = "default",
    abbreviations: Mapping[str, str] | None = None,
) -> list[str]:
    """Clean each text in its language. `abbreviations` replaces the bundled list of the `axel` preset."""
    if preset == "none":
        return list(texts)
    steps = cache(lambda language: _steps(preset, language, abbreviations))
    cleaned = []
    for text, tag in zip(texts, languages, strict=False):
        language = base_language(tag)
        for step in steps(language):
            text = step(text, language)
        cleaned.append(" ".join(text.split()))
    return cleaned


def duplicate_key(text: str) -> str:
    """Equal for texts that differ only in case, spacing, mentions, links, hash signs or a retweet mark."""
    folded = fold(html.unescape(text) if "&" in text else text)
    bare = ADDRESS.sub(" ", folded) if "@" in folded or "/" in folded or "www." in folded else folded
    key = " ".join(bare.replace("#", " ").split())
    return key.removeprefix("rt : ").removeprefix("rt ") or folded
