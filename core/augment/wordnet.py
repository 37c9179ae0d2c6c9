"""Synonyms from the Open Multilingual Wordnet, in the packages that NLTK distributes.

Only the names of each sense are read. NLTK's own reader builds each sense whole, which takes several times as long.
"""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from pathlib import Path

from ..base import HateLensError, Progress
from ..text.languages import base_language, language_name

_PACKAGES = ("wordnet", "omw-1.4")
_CODES = {
    "ar": "arb", "bg": "bul", "ca": "cat", "da": "dan", "el": "ell", "en": "eng", "es": "spa", "eu": "eus", "fi": "fin",
    "fr": "fra", "gl": "glg", "he": "heb", "hr": "hrv", "id": "ind", "is": "isl", "it": "ita", "ja": "jpn", "lt": "lit",
    "ms": "zsm", "nb": "nob", "nl": "nld", "nn": "nno", "no": "nob", "pl": "pol", "pt": "por", "ro": "ron", "sk": "slk",
    "sl": "slv", "sq": "als", "sv": "swe", "th": "tha", "zh": "cmn",
}  # fmt: skip
_PARTS_OF_SPEECH = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
_VOWEL_MARKS = dict.fromkeys(range(0x64B, 0x653))  # The Arabic wordnet writes them, and tweets do not.

Lookup = Callable[[str], Iterable[str]]

_one_at_a_time = threading.Lock()  # NLTK's archives cannot be read by two threads at once.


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
def _thesaurus(code: str) -> Callable[[str], tuple[str, ...]]:
    lookups = [_english(*part) for part in _PARTS_OF_SPEECH.items()] if code == "eng" else [_other_language(code)]

    @lru_cache(maxsize=200_000)
    def synonyms(word: str) -> tuple[str, ...]:
        names = {name.replace("_", " ").replace("+", "") for lookup in lookups for name in lookup(word)}
        return tuple(sorted(name for name in names if name.lower() != word))

    return synonyms


def _english(letter: str, part_of_speech: str) -> Lookup:
    """Finds a word by its base forms too, by WordNet's own rules and exceptions."""
    from nltk.corpus.reader import WordNetCorpusReader

    index = dict(line.split(" ", 1) for line in _lines("wordnet", f"index.{part_of_speech}"))
    senses = {line[:8]: line for line in _lines("wordnet", f"data.{part_of_speech}")}
    exceptions = {form: bases for form, *bases in map(str.split, _lines("wordnet", f"{part_of_speech}.exc"))}
    rules = WordNetCorpusReader.MORPHOLOGICAL_SUBSTITUTIONS[letter]

    def lookup(word: str) -> Iterator[str]:
        bases = exceptions.get(word) or [word.removesuffix(old) + new for old, new in rules if word.endswith(old)]
        for entry in (index[form].split() for form in (word, *bases) if form in index):
            for offset in entry[-int(entry[1]) :]:
                _, _, _, count, rest = senses[offset].split(" ", 4)
                yield from (name.partition("(")[0] for name in rest.split(" ", 2 * int(count, 16))[:-1:2])

    return lookup


def _other_language(code: str) -> Lookup:
    names, senses = defaultdict(list), defaultdict(list)
    for sense, kind, *_, name in (
        cells for line in _lines("omw-1.4", rf".*/wn-data-{code}\.tab") if len(cells := line.split("\t")) > 2
    ):
        if kind in ("lemma", f"{code}:lemma"):
            name = name.strip().translate(_VOWEL_MARKS)
            names[sense].append(name)
            senses[name.lower()].append(sense)
    return lambda word: (name for sense in senses.get(word, ()) for name in names[sense])


def _lines(package: str, pattern: str) -> list[str]:
    """The lines of the matching files, less their licences."""
    from nltk.corpus.reader import CorpusReader
    from nltk.corpus.util import LazyCorpusLoader

    text = LazyCorpusLoader(package, CorpusReader, pattern, encoding="utf-8").raw()
    return [line for line in text.split("\n") if line and line[0] not in " #"]
