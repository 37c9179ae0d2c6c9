"""Words and their offsets in any script, and the form in which texts are searched."""

import itertools
import re
import unicodedata
from functools import cache
from typing import NamedTuple

# The standard library's engine is several times as fast as `regex` here, but its \w leaves out the combining marks
# that Hindi, Arabic and Thai words are full of.
_HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
_UNSPACED = re.compile(f"[{_HAN}\u3040-\u30ff\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]")
_PICTURE = "[\u2190-\u2bff\U0001f000-\U0001faff][\ufe0f\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]*"
_EMOJI = re.compile(f"[\U0001f1e6-\U0001f1ff]{{2}}|{_PICTURE}(?:\u200d{_PICTURE})*")
ADDRESS = re.compile(r"https?://\S+|\bwww\.\S+|(?<![A-Za-z0-9@])@(?:[A-Za-z0-9_À-ÿ]+|\w+)")
"""A link or a mention."""


class Token(NamedTuple):
    text: str
    start: int
    end: int


def pieces(text: str) -> list[str]:
    """The text cut into gaps and words in turn, so that the words are `pieces[1::2]` and joining gives the text.

    A hashtag, a mention and a link are each one word. Chinese is cut into dictionary words, and other scripts
    without spaces into single letters.
    """
    parts = _word_pattern().split(text)
    if text.isascii() or not _UNSPACED.search(text):
        return parts
    cut = [parts[0]]
    for word, gap in zip(parts[1::2], parts[2::2], strict=True):
        for part in _cut(word):
            cut += [part, ""]
        cut[-1] = gap
    return cut


def tokenize(text: str) -> list[Token]:
    parts = pieces(text)
    ends = list(itertools.accumulate(map(len, parts)))
    return [Token(parts[i], ends[i - 1], ends[i]) for i in range(1, len(parts), 2)]


def is_address(word: str) -> bool:
    return word.startswith(("@", "http://", "https://", "www."))


def words(text: str) -> list[str]:
    """The lower-case words and hashtags of a text, then its emoji. Mentions and links are left out."""
    found = [word for word in pieces(text.lower())[1::2] if not is_address(word)]
    return found if text.isascii() else found + _EMOJI.findall(text)


def fold(text: str) -> str:
    """The form that is searched: one case, one spelling of each character, single spaces."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


@cache
def _word_pattern() -> re.Pattern[str]:
    marks = "".join(letter for letter in map(chr, range(0x300, 0xFE00)) if unicodedata.category(letter) in ("Mn", "Mc"))
    run = rf"\w[\w{marks}\u200c]*"
    return re.compile(rf"((?=[\w#@])(?:{ADDRESS.pattern}|#?{run}(?:(?:['’-]|\*+){run})*))")


def _cut(word: str) -> list[str]:
    if word.startswith("#") or is_address(word) or not _UNSPACED.search(word):
        return [word]
    import regex
    import rjieba

    runs = regex.findall(rf"[{_HAN}]+|(?={_UNSPACED.pattern})\X|(?:(?!{_UNSPACED.pattern}).)+", word)
    return [part for run in runs for part in (rjieba.cut(run) if re.match(f"[{_HAN}]", run) else [run])]
