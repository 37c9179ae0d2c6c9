"""Language tags: checking, naming and detecting them."""

from collections import Counter
from collections.abc import Iterable
from functools import cache

lazy from py3langid.langid import MODEL_FILE, LanguageIdentifier

from ..base import HateLensError, quoted
from .tokens import ADDRESS

UNKNOWN = "und"
_SURE_MARGIN = 25  # In log-likelihood.

# On a few words the detector prefers rare relatives of big languages (Extremaduran to Spanish).
_NEVER_GUESSED = {"an", "br", "eo", "gl", "la", "lb", "nn", "oc", "vo", "wa"}


@cache
def language_tag(value: str) -> str:
    """The standard tag for a tag or an English name: `spa`, `ES` and `Spanish` all give `es`."""
    import langcodes

    value = value.strip()
    if langcodes.tag_is_valid(value):
        return langcodes.standardize_tag(value)
    try:
        return str(langcodes.find(value, language="en"))
    except LookupError:
        raise HateLensError(f"{quoted([value])} is not a language; give a tag such as en, es or pt-BR.") from None


def base_language(tag: str) -> str:
    return tag.partition("-")[0]


@cache
def language_name(tag: str) -> str:
    import langcodes

    return langcodes.Language.get(tag).display_name()


def detect_language(text: str) -> str:
    text = ADDRESS.sub(" ", text)
    return str(_detector().classify(text)[0]) if any(map(str.isalpha, text)) else UNKNOWN


def given_or_detected(text: str, tag: str | None) -> str:
    return language_tag(tag) if tag else detect_language(text)


def surely_other_language(text: str, expected: str) -> str | None:
    """The language of a text, if it is far likelier than the expected one."""
    (best, top), *_ = ranking = _detector().rank(ADDRESS.sub(" ", text))
    score = dict(ranking).get(expected)
    return str(best) if score is not None and top - score > _SURE_MARGIN else None


def main_language(texts: Iterable[str]) -> str:
    """The language that most of the texts are in."""
    found = Counter(map(detect_language, texts))
    del found[UNKNOWN]
    return found.most_common(1)[0][0] if found else UNKNOWN


@cache
def stop_words(tag: str) -> frozenset[str]:
    import stopwordsiso

    return frozenset(stopwordsiso.stopwords(base_language(tag)))


@cache
def _detector() -> LanguageIdentifier:
    detector = LanguageIdentifier.from_model_file(MODEL_FILE)
    detector.set_languages([tag for tag in detector.labels if len(tag) == 2 and tag not in _NEVER_GUESSED])
    return detector
