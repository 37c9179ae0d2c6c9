"""The words on which a label hangs: negations, names of target groups, abuse, praise, and verbs that report speech."""

import json
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from ..base import ASSETS, HateLensError
from .cleaning import split_camel_case
from .languages import base_language
from .tokens import pieces

LISTS = {
    "negations": "Negations",
    "abuse": "Abuse (offensive words)",
    "praise": "Praise",
    "reporting": "Verbs that report speech",
}
"""The title of each list besides the target groups."""

_ARABIC_PREFIXES = ("وال", "بال", "فال", "هال", "ال", "لل", "و", "ب", "ل")


class WordList:
    """Entries are words or phrases in any case, with or without accents. A final `*` matches any ending."""

    def __init__(self, entries: Iterable[str]) -> None:
        self.entries = [entry.strip() for entry in entries if entry.strip()]
        cut = [(tuple(map(_plain, pieces(entry)[1::2])), entry) for entry in self.entries]
        self._words = {_plain(entry) for entry in self.entries}
        self._stems = tuple(_plain(entry[:-1]) for entry in self.entries if entry.endswith("*") and len(entry) > 1)
        self._phrases = [words for words, _ in cut if len(words) > 1]
        self._in_phrases = {word for phrase in self._phrases for word in phrase}
        self._kind = lru_cache(maxsize=200_000)(self._look_up)

    def covers(self, words: Sequence[str], position: int) -> bool:
        """Whether this word of a text is listed, on its own or as part of a phrase."""
        listed = self._kind(words[position])
        if listed is not None:
            return listed
        return any(
            tuple(map(_plain, words[start : start + len(phrase)])) == phrase
            for phrase in self._phrases
            for start in range(max(0, position - len(phrase) + 1), position + 1)
        )

    def positions(self, words: Sequence[str]) -> list[int]:
        kinds = enumerate(map(self._kind, words))
        return [position for position, kind in kinds if kind or (kind is None and self.covers(words, position))]

    def _look_up(self, word: str) -> bool | None:
        """None if it depends on the word's neighbours."""
        forms = [_plain(word)]
        if word.startswith("#"):
            forms += map(_plain, split_camel_case(word[1:]).split())
        forms += [part for part in forms[0].replace("-", "'").split("'") if len(part) > 3]
        forms += [forms[0].removeprefix(prefix) for prefix in _ARABIC_PREFIXES if len(forms[0]) - len(prefix) > 2]
        if any(form in self._words or form.startswith(self._stems) for form in forms):
            return True
        return None if forms[0] in self._in_phrases else False


@dataclass(frozen=True)
class Lexicon:
    negations: WordList
    targets: dict[str, WordList]
    abuse: WordList
    praise: WordList
    reporting: WordList

    def protected(self, more: Iterable[str] = ()) -> WordList:
        groups = (entry for group in self.targets.values() for entry in group.entries)
        return _word_list((*self.negations.entries, *groups, *more))

    def as_lists(self) -> dict[str, Any]:
        targets = {group: words.entries for group, words in self.targets.items()}
        return {kind: getattr(self, kind).entries for kind in LISTS} | {"targets": targets}


def load_lexicon(language: str, workspace: Path) -> Lexicon:
    """The workspace's own lists for a language, or else the bundled ones.

    Where a language lacks a list, the English one serves, since tweets everywhere borrow from it.
    """
    own = _own_file(language, workspace)
    try:
        lists = _bundled()["en"] | _bundled().get(base_language(language), {})
        lists |= json.loads(own.read_text(encoding="utf-8-sig")) if own.exists() else {}
        targets = {group: _word_list(tuple(entries)) for group, entries in lists["targets"].items()}
        return Lexicon(targets=targets, **{kind: _word_list(tuple(lists[kind])) for kind in LISTS})
    except (ValueError, TypeError, AttributeError) as error:
        raise HateLensError(f"The word lists in {own} cannot be read ({error}); mend or delete the file.") from error


def save_lexicon(language: str, workspace: Path, lists: Mapping[str, Any]) -> None:
    own = _own_file(language, workspace)
    own.parent.mkdir(exist_ok=True)
    own.write_text(json.dumps(lists, ensure_ascii=False, indent=1), encoding="utf-8")


def _own_file(language: str, workspace: Path) -> Path:
    return workspace / "words" / f"{base_language(language)}.json"


@cache
def _bundled() -> dict[str, dict[str, Any]]:
    return dict(json.loads((ASSETS / "words" / "lexicon.json").read_text(encoding="utf-8")))


@lru_cache(maxsize=512)
def _word_list(entries: tuple[str, ...]) -> WordList:
    return WordList(entries)


@lru_cache(maxsize=200_000)
def _plain(word: str) -> str:
    letters = unicodedata.normalize("NFKD", word.casefold().replace("’", "'").replace("ة", "ه"))
    return "".join(
        letter for letter in letters if not "\u0300" <= letter <= "\u036f" and not "\u064b" <= letter <= "\u0655"
    )
