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
        both_ways = [pivot for source, pivot in _modes() if source == language and (pivot, source) in _modes()]
        return sorted(pivot for pivot in both_ways if not _fault(language, pivot) and not _fault(pivot, language))

    def scope(self, source: str, target: str) -> str:
        if (source, target) not in _modes():
            pairs = quoted(sorted("-".join(pair) for pair in _modes()))
            raise HateLensError(
                f"Apertium has no pair from {language_name(source)} into {language_name(target)} here; it has {pairs}."
            )
        if fault := _fault(source, target):
            raise HateLensError(f"Apertium's pair {_modes()[source, target]} is installed but does not run: {fault}.")
        return f"apertium {_modes()[source, target]}"

    def translate(self, texts: Sequence[str], source: str, target: str) -> Iterator[dict[str, str | None]]:
        for start in range(0, len(texts), _BATCH):
            yield _translate(texts[start : start + _BATCH], _modes()[source, target])


def _translate(texts: Sequence[str], mode: str) -> dict[str, str | None]:
    """If texts and translations do not line up, halve the batch until the text at fault stands alone."""
    output, _ = _run("-u", mode, text=_BREAK.join(texts).replace("\0", " ") + _BREAK)
    if len(results := output.split(_BREAK)[:-1]) == len(texts):
        return dict(zip(texts, results, strict=True))
    half = len(texts) // 2
    return _translate(texts[:half], mode) | _translate(texts[half:], mode) if half else {texts[0]: None}


def _run(*arguments: str, text: str = "") -> tuple[str, str]:
    """Its output and its complaints. Its exit status says nothing, since it is a shell pipeline."""
    settings = os.environ | {"LC_ALL": "C.UTF-8"}
    try:
        done = subprocess.run(
            ["apertium", *arguments], input=text.encode(), capture_output=True, timeout=300, env=settings
        )
    except subprocess.TimeoutExpired:
        return "", "no answer in time"
    return done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace")


@cache
def _fault(source: str, target: str) -> str | None:
    """Why a pair gives nothing. Debian's Catalan pair, for one, needs the package cg3 without saying so."""
    output, complaints = _run("-u", _modes()[source, target], text="1.\n")
    return None if output.strip() else ": ".join(complaints.strip().split(": ")[-2:]) or "it gives no output"


@cache
def _modes() -> dict[tuple[str, str], str]:
    """Mode names mix two- and three-letter codes. Those of regional variants are left out."""
    pairs = {mode: mode.split("-") for mode in _run("-l")[0].split() if mode.count("-") == 1 and "_" not in mode}
    return {(language_tag(source), language_tag(target)): mode for mode, (source, target) in pairs.items()}
