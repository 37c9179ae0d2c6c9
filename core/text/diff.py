"""Word-level differences between two texts."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from difflib import SequenceMatcher

from .tokens import Token, tokenize

Span = tuple[int, int]


def changes(original: str, variant: str) -> Iterator[tuple[list[Token], list[Token]]]:
    """Each stretch of words that differs, as it was and as it became. One side may be empty."""
    before, after = tokenize(original), tokenize(variant)
    matcher = SequenceMatcher(
        None, [token.text for token in before], [token.text for token in after], autojunk=len(before) > 500
    )
    for kind, start, end, new_start, new_end in matcher.get_opcodes():
        if kind != "equal":
            yield before[start:end], after[new_start:new_end]


def changed_spans(original: str, variant: str) -> tuple[list[Span], list[Span]]:
    """What was taken out of the original, and what was put into the variant."""
    found = list(changes(original, variant))
    removed = [(old[0].start, old[-1].end) for old, _ in found if old]
    return removed, [(new[0].start, new[-1].end) for _, new in found if new]


def changed_share(original: str, variant: str) -> float:
    """The share of the two texts' words that the other lacks."""
    differing = sum(len(old) + len(new) for old, new in changes(original, variant))
    return differing / max(1, len(tokenize(original)) + len(tokenize(variant)))


def segments(text: str, marks: Mapping[str, Iterable[Span]]) -> list[tuple[str, str]]:
    """The text in stretches, each with the names of the marks that cover it. A browser then needs no offsets."""
    spans = [(name, start, end) for name, found in marks.items() for start, end in found]
    cuts = sorted({0, len(text), *(cut for _, start, end in spans for cut in (start, end))})
    return [
        (text[at:to], " ".join(name for name, start, end in spans if start <= at < end))
        for at, to in itertools.pairwise(cuts)
    ]
