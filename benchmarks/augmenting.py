"""Making variants of 9,000 English tweets against nlpaug, and back-translating 1,000 Spanish ones with Apertium.

Each side is timed from building its augmenter to its last variant, three times over; the first time includes reading
the wordnet. nlpaug's part-of-speech tagger, which needs a download, is replaced by one that costs nothing.
"""

import itertools
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any
from unittest.mock import patch

import nlpaug.augmenter.word as peer
from nlpaug.model.word_dict import WordNet

from benchmarks.common import open_workspace, report, seconds
from core.augment.base import Context, Request, create_augmenter
from core.specs import MethodSpec
from tests.support import nltk_wordnet


def untagged(tokens: list[str]) -> list[tuple[str, str]]:
    """With no part of speech nlpaug looks at all senses of a word, as the thesis does."""
    return [(token, "") for token in tokens]


def ours(rows: list[tuple[str, str]], language: str, **settings: Any) -> None:
    with tempfile.TemporaryDirectory() as folder:
        context = Context(MethodSpec(**settings), language, Path(folder), lambda: rows)
        create_augmenter(context).augment([Request(*row) for row in rows])


def main() -> None:
    workspace = open_workspace()
    english, spanish = (
        list(workspace.rows(name, ["train"])[["text", "label"]].itertuples(index=False, name=None))
        for name in ("hateval-en", "hateval-es")
    )
    peers: dict[str, Callable[[], Any]] = {
        "dropout": lambda: peer.RandomWordAug("delete", aug_p=0.3, aug_max=None),
        "synonym": lambda: peer.SynonymAug(aug_p=0.3, aug_max=None),
    }
    lines = []
    with patch.multiple(WordNet, read=staticmethod(cache(nltk_wordnet)), pos_tag=staticmethod(untagged)):
        for (method, make), seed in itertools.product(peers.items(), range(3)):
            own, _ = seconds(ours, english, "en", method=method, rate=0.3, seed=seed)
            other, _ = seconds(lambda make: make().augment([text for text, _ in english]), make)
            lines.append({"method": method, "pass": seed + 1, "seconds": own, "nlpaug": other, "ratio": other / own})
    report(lines)
    took, _ = seconds(ours, spanish[:1000], "es", method="backtranslation", translator="apertium")
    print(f"Back-translating 1,000 tweets with Apertium: {took:.1f} s")


if __name__ == "__main__":
    main()
