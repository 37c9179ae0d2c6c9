"""Translators behind one interface, with a lasting cache and checks on what they return."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Protocol

from ...base import Progress, silent
from ...registry import TRANSLATORS
from ...specs import TranslatorSpec
from ...store.cache import Cache
from ...text.languages import base_language, language_name
from ...text.tokens import ADDRESS

_LEADING_ADDRESSES = re.compile(rf"\s*(?:(?:{ADDRESS.pattern})\s*)*")


class Engine(Protocol):
    """Made from a TranslatorSpec and a progress callback."""

    def pivots(self, language: str) -> list[str]:
        """The languages that it can translate into from this one, and back."""

    def scope(self, source: str, target: str) -> str:
        """Names all that a translation depends on besides its text. Raises if the pair cannot be done."""

    def translate(self, texts: Sequence[str], source: str, target: str) -> Iterator[dict[str, str | None]]:
        """Translations by text, a batch at a time. None marks a text that failed."""


class Translator:
    def __init__(self, spec: TranslatorSpec, cache_folder: Path, progress: Progress = silent) -> None:
        self.engine: Engine = TRANSLATORS[spec.translator].create(spec, progress)
        self._cache_file, self._progress = cache_folder / "translations.db", progress

    def translate(
        self, texts: Sequence[str], source: str, target: str, *, keep_addresses: bool = True
    ) -> list[str | None]:
        """None where a text has no words to translate or its translation failed; never the original in its place.

        Mentions and links are kept from the translator. Those that open a text are put back there, the rest at its end.
        """
        source, target = base_language(source), base_language(target)
        framed = [_unframe(text) if keep_addresses else ("", " ".join(text.split()), "") for text in texts]
        wanted = [body for _, body, _ in framed if any(map(str.isalpha, body))]
        cache = Cache(self._cache_file, self.engine.scope(source, target))
        found = dict(cache.get(set(wanted)))
        missing, done = [text for text in dict.fromkeys(wanted) if text not in found], 0
        for batch in self.engine.translate(missing, source, target) if missing else ():
            fresh = {
                text: " ".join(result.split()).encode()
                for text, result in batch.items()
                if result and any(map(str.isalpha, result))
            }
            cache.put(fresh)
            found |= fresh
            self._progress(
                f"Translating {language_name(source)} into {language_name(target)}",
                (done := done + len(batch)) / len(missing),
            )
        return [
            f"{before} {found[body].decode()} {after}".strip() if body in found else None
            for before, body, after in framed
        ]


def _unframe(text: str) -> tuple[str, str, str]:
    start = _LEADING_ADDRESSES.match(text).end()  # type: ignore[union-attr]
    return (
        text[:start].strip(),
        " ".join(ADDRESS.sub(" ", text[start:]).split()),
        " ".join(ADDRESS.findall(text[start:])),
    )
