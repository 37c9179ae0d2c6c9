"""Google and LibreTranslate through deep-translator, which has no deadline, no retry and no thread safety of its own.

Its errors quote the text and the key, so none of them is chained, shown or logged.
"""

import logging
import os
import queue
import re
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential, wait_random

from ...base import HateLensError, Progress
from ...specs import TranslatorSpec
from ...text.languages import language_name

KEY_VARIABLE = "LIBRETRANSLATE_API_KEY"
DEADLINE_SECONDS = 20.0
FIRST_WAIT_SECONDS = 1.0
SECONDS_BETWEEN_CALLS = 0.25
_ATTEMPTS = 4
_MAX_LENGTH = 4_999
_ERROR_PAGE = re.compile(
    r"<!doctype|<html|\berror [45]\d\d\b|that[’']s an error|unusual traffic|too many requests", re.IGNORECASE
)

logging.getLogger("urllib3.connectionpool").addFilter(lambda record: "api_key=" not in record.getMessage())


class _ServiceError(Exception):
    pass


class _Service(ABC):
    title: str

    def __init__(self, spec: TranslatorSpec, progress: Progress) -> None:
        self._url, self._last_call = spec.translator_url, 0.0

    @abstractmethod
    def _codes(self) -> dict[str, str]:
        """The service's code for each language tag."""

    @abstractmethod
    def _client(self, source: str, target: str) -> Any: ...

    def pivots(self, language: str) -> list[str]:
        return sorted(self._codes().keys() - {language}) if language in self._codes() else []

    def scope(self, source: str, target: str) -> str:
        for language in {source, target} - self._codes().keys():
            raise HateLensError(f"{self.title} does not offer {language_name(language)}.")
        return f"{self.title} {self._url} {source} {target}"

    def translate(self, texts: Sequence[str], source: str, target: str) -> Iterator[dict[str, str | None]]:
        retrying = Retrying(
            retry=retry_if_exception_type(_ServiceError),
            stop=stop_after_attempt(_ATTEMPTS),
            wait=wait_exponential(FIRST_WAIT_SECONDS) + wait_random(0, FIRST_WAIT_SECONDS),
            reraise=True,
        )
        for text in texts:
            try:
                yield {text: retrying(self._call, text, source, target) if len(text) <= _MAX_LENGTH else None}
            except _ServiceError as error:
                raise HateLensError(
                    f"{self.title} failed {_ATTEMPTS} times ({error}); start again later to go on from here."
                ) from None

    def _call(self, text: str, source: str, target: str) -> str | None:
        time.sleep(max(0.0, self._last_call + SECONDS_BETWEEN_CALLS - time.monotonic()))
        self._last_call = time.monotonic()
        answers: queue.SimpleQueue[Any] = queue.SimpleQueue()

        def ask() -> None:
            try:
                answers.put(self._client(self._codes()[source], self._codes()[target]).translate(text))
            except Exception as error:  # Its exceptions share no base class.
                answers.put(_ServiceError(type(error).__name__))

        threading.Thread(target=ask, daemon=True).start()
        try:
            answer = answers.get(timeout=DEADLINE_SECONDS)
        except queue.Empty:
            raise _ServiceError("no answer in time") from None
        if isinstance(answer, _ServiceError):
            raise answer
        if isinstance(answer, str) and _ERROR_PAGE.search(answer) and not _ERROR_PAGE.search(text):
            raise _ServiceError("it sent an error page")
        return answer if isinstance(answer, str) else None


class Google(_Service):
    title = "Google Translate"

    def _codes(self) -> dict[str, str]:
        from deep_translator.constants import GOOGLE_LANGUAGES_TO_CODES

        return {
            code: code for code in GOOGLE_LANGUAGES_TO_CODES.values() if len(code) == 2 and code not in ("iw", "jw")
        } | {
            "he": "iw",
            "jv": "jw",
            "zh": "zh-CN",
        }

    def _client(self, source: str, target: str) -> Any:
        from deep_translator import GoogleTranslator

        return GoogleTranslator(source=source, target=target)


class Libre(_Service):
    title = "LibreTranslate"

    def __init__(self, spec: TranslatorSpec, progress: Progress) -> None:
        super().__init__(spec, progress)
        if not (self._url or "").startswith(("http://", "https://")):
            raise HateLensError("LibreTranslate needs the address of its server, starting with http:// or https://.")

    def _codes(self) -> dict[str, str]:
        from deep_translator.constants import LIBRE_LANGUAGES_TO_CODES

        return {code: code for code in LIBRE_LANGUAGES_TO_CODES.values()}

    def _client(self, source: str, target: str) -> Any:
        from deep_translator import LibreTranslator

        key = os.environ.get(KEY_VARIABLE) or "none"  # The client insists on a key even where the server wants none.
        return LibreTranslator(source=source, target=target, api_key=key, custom_url=f"{str(self._url).rstrip('/')}/")
