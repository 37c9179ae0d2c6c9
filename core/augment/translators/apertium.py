"""Apertium, a rule-based translator that runs as a program."""

import os
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from functools import cache

from ...base import HateLensError, Progress, quoted
from ...specs import TranslatorSpec
from ...text.languages import language_name, language_tag

_BATCH = 500
_BREAK = "\n\n.\n\n"  # A sentence of its own between two texts keeps one from colouring the other.


class Apertium:
    def __init__(self, spec: TranslatorSpec, progress: Progress) -> None:
        if not shutil.which("apertium"):
            raise HateLensError(
                "Apertium is not installed; on Debian or Ubuntu run `apt install apertium apertium-eng-spa`."
            )

    def pivots(self, language: str) -> list[str]:
        return sorted(target for source, target in _modes() if source == language and (target, source) in _modes())

    def scope(self, source: str, target: str) -> str:
        if (source, target) not in _modes():
            pairs = quoted(sorted("-".join(pair) for pair in _modes()))
            raise HateLensError(
                f"Apertium has no pair from {language_name(source)} into {language_name(target)} here; it has {pairs}."
            )
        return f"apertium {_modes()[source, target]}"

    def translate(self, texts: Sequence[str], source: str, target: str) -> Iterator[dict[str, str | None]]:
        for start in range(0, len(texts), _BATCH):
            yield _translate(texts[start : start + _BATCH], _modes()[source, target])


def _translate(texts: Sequence[str], mode: str) -> dict[str, str | None]:
    """If texts and translations do not line up, halve the batch until the text at fault stands alone."""
    results = _run("-u", mode, text=_BREAK.join(texts).replace("\0", " ") + _BREAK).split(_BREAK)[:-1]
    if len(results) == len(texts):
        return dict(zip(texts, results, strict=True))
    half = len(texts) // 2
    return _translate(texts[:half], mode) | _translate(texts[half:], mode) if half else {texts[0]: None}


def _run(*arguments: str, text: str = "") -> str:
    environment = os.environ | {"LC_ALL": "C.UTF-8"}
    try:
        done = subprocess.run(
            ["apertium", *arguments],
            input=text.encode(),
            capture_output=True,
            timeout=300,
            env=environment,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return ""
    return done.stdout.decode(errors="replace")


@cache
def _modes() -> dict[tuple[str, str], str]:
    """Mode names mix two- and three-letter codes. Those of regional variants are left out."""
    pairs = {mode: mode.split("-") for mode in _run("-l").split() if mode.count("-") == 1 and "_" not in mode}
    return {(language_tag(source), language_tag(target)): mode for mode, (source, target) in pairs.items()}
