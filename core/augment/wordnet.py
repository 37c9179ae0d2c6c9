"""Synonyms from the Open Multilingual Wordnet, through NLTK."""

import threading
import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from ..base import HateLensError, Progress
from ..text.languages import base_language, language_name

_PACKAGES = ("wordnet", "omw-1.4")
_CODES = {
    "ar": "arb", "bg": "bul", "ca": "cat", "da": "dan", "el": "ell", "en": "eng", "es": "spa", "eu": "eus", "fi": "fin",
    "fr": "fra", "gl": "glg", "he": "heb", "hr": "hrv", "id": "ind", "is": "isl", "it": "ita", "ja": "jpn", "lt": "lit",
    "ms": "zsm", "nb": "nob", "nl": "nld", "nn": "nno", "no": "nob", "pl": "pol", "pt": "por", "ro": "ron", "sk": "slk",
    "sl": "slv", "sq": "als", "sv": "swe", "th": "tha", "zh": "cmn",
}  # fmt: skip
_VOWEL_MARKS = dict.fromkeys(range(0x64B, 0x653))  # The Arabic wordnet writes them, and tweets do not.

_one_at_a_time = threading.RLock()  # NLTK's reader seeks in files that it shares.


def check_language(language: str) -> str:
    if code := _CODES.get(base_language(language)):
        return code
    raise HateLensError(
        f"There is no wordnet for {language_name(language)}; use the method 'contextual', which needs none."
    )


def thesaurus(language: str, download_folder: Path, progress: Progress) -> Callable[[str], tuple[str, ...]]:
    """A function from a lower-case word to its synonyms over all of its senses."""
    code = check_language(language)
    progress("Loading the wordnet", 0)
    with _one_at_a_time:
        _install(download_folder)
        return _thesaurus(code)


def _install(folder: Path) -> None:
    import nltk

    if str(folder) not in nltk.data.path:
        nltk.data.path.append(str(folder))
    for package in _PACKAGES:
        found = any(
            (Path(place) / "corpora" / name).exists()
            for place in nltk.data.path
            for name in (package, f"{package}.zip")
        )
        if not found and not nltk.download(package, download_dir=str(folder), quiet=True, print_error_to=_Discard()):
            raise HateLensError(
                f"NLTK's package '{package}' could not be downloaded: check your connection, "
                "or set NLTK_DATA to a folder that has it."
            )


class _Discard:
    def write(self, text: str) -> None:
        """NLTK prints what it also reports through its return value."""


@cache
def _reader() -> Any:
    from nltk.corpus.reader import CorpusReader, WordNetCorpusReader
    from nltk.corpus.util import LazyCorpusLoader

    class Reader(WordNetCorpusReader):  # type: ignore[misc]
        def map_wn(self, version: str = "wordnet") -> None:
            """Both packages number their senses as WordNet 3.0 does, so the slow mapping is skipped."""

    languages = LazyCorpusLoader("omw-1.4", CorpusReader, r".*/wn-data-.*\.tab", encoding="utf8")
    return Reader(LazyCorpusLoader("wordnet", CorpusReader, r".*").root, languages)


@cache
def _thesaurus(code: str) -> Callable[[str], tuple[str, ...]]:
    reader = _reader()
    spellings: dict[str, list[str]] = {}
    if code == "arb":
        for lemma in reader.all_lemma_names(lang=code):
            spellings.setdefault(lemma.translate(_VOWEL_MARKS), []).append(lemma)

    @cache
    def synonyms(word: str) -> tuple[str, ...]:
        with _one_at_a_time, warnings.catch_warnings(action="ignore"):
            senses = [
                sense for form in spellings.get(word, [word]) for sense in reader.synsets(form, lang=code) if sense
            ]
            names = {name for sense in senses for name in sense.lemma_names(code)}
        plain = {name.replace("_", " ").replace("+", "").translate(_VOWEL_MARKS) for name in names}
        return tuple(sorted(name for name in plain if name.lower() != word))

    return synonyms
