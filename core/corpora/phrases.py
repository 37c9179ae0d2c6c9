"""Key phrases, by which Stappen, Brunn & Schuller (2020, section 3.2) explain and repair HatEval's English split."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

lazy import pandas as pd

from ..base import HATE
from ..store.rows import usable

Phrases = Mapping[str, Sequence[str]]

AXEL_PHRASES: dict[str, tuple[str, ...]] = {
    "anti-immigration": ("build * wall", "MAGA", "make America great again", "illegal alien"),
    "anti-women": ("bitch",),
}


def parse_phrases(lines: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """From lines of the form `GROUP=PHRASE, PHRASE`. A line without a group is a group of its own."""
    groups: dict[str, tuple[str, ...]] = {}
    for line in filter(str.strip, lines):
        group, _, phrases = line.rpartition("=")
        name = (group or phrases).strip()
        groups[name] = (*groups.get(name, ()), *filter(None, map(str.strip, phrases.split(","))))
    return groups


def contains(texts: pd.Series, phrases: Sequence[str]) -> pd.Series:
    """Whether a text holds one of the phrases, in any case, perhaps plural or run together as in a hashtag.

    `*` stands for one word.
    """
    patterns = []
    for words in filter(None, (phrase.split() for phrase in phrases)):
        pattern = r"[\s_-]*".join(r"\w+" if word == "*" else re.escape(word) for word in words)
        patterns.append(rf"\b{pattern}(?:e?s)?(?:\b|\d)" if pattern.isascii() else pattern)
    return texts.str.contains("|".join(patterns), case=False) if patterns else pd.Series(False, index=texts.index)


def phrase_groups(texts: pd.Series, phrases: Phrases) -> pd.Series:
    """The first group whose phrases each text holds, or the empty string."""
    groups = pd.Series("", index=texts.index, dtype="str")
    for name in reversed(list(phrases)):
        groups[contains(texts, phrases[name])] = name
    return groups


def phrase_table(rows: pd.DataFrame, phrases: Phrases) -> list[dict[str, Any]]:
    """For each phrase and each group: the rows that hold it and their share of hate, in training and in test."""
    rows, lines = usable(rows), []
    for group, members in phrases.items():
        for title, chosen in [*((phrase, [phrase]) for phrase in members), (f"any {group}", members)]:
            found, line = rows[contains(rows["text"], chosen)], dict[str, Any](phrase=title)
            for side, part in (
                ("train+dev", found[found["split"] != "test"]),
                ("test", found[found["split"] == "test"]),
            ):
                line |= {
                    f"{side} rows": len(part),
                    f"{side} hate": float((part["label"] == HATE).mean()) if len(part) else None,
                }
            lines.append(line)
    return lines
