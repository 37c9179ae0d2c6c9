"""An original and its variant, with what the flags ask about them."""

from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property, lru_cache

from ..text.diff import changes
from ..text.lexicon import Lexicon, WordList
from ..text.tokens import Token, is_address, tokenize
from .respelling import respell

_WORDS_COMPARED = 300


@dataclass
class Pair:
    original: str
    variant: str
    language: str
    lexicon: Lexicon
    hateful: float
    """1 if the label is hate, 0 if it is not, and between them if that is not known."""
    translated_from: Lexicon | None = None
    distance: float | None = None
    """The cosine distance between the two texts."""
    hostility_lost: float | None = None
    """The fall in the log-odds of hate, by a model of the bundled sample."""
    belief: tuple[float, float] | None = None
    """The label's probability before and after, by a model of the user's data that never saw this family."""

    @cached_property
    def readable(self) -> str:
        """The variant with its spelling tricks undone, since they hide a word from a model and not from a reader."""
        return self.variant if self.translated_from else respell(self.original, self.variant, self.lexicon)

    def listed(self, pick: Callable[[Lexicon], WordList | None]) -> tuple[list[Token], list[Token]]:
        """The words of the original and of the variant that are on a list."""
        before = _listed(self.original, pick(self.translated_from or self.lexicon))
        return before, _listed(self.readable, pick(self.lexicon))

    @cached_property
    def edits(self) -> tuple[list[Token], list[Token]]:
        """The words taken out of the original, and those put into the variant."""
        found = [] if self.translated_from else list(changes(self.original, self.readable))
        return [token for old, _ in found for token in old], [token for _, new in found for token in new]

    @cached_property
    def negations_gained(self) -> int:
        before, after = self.listed(lambda lexicon: lexicon.negations)
        return len(after) - len(before)

    @cached_property
    def lost(self) -> tuple[float, list[Token]]:
        """The share of what the original says of its target that is in no form in the variant, and those words.

        Long words count most, which does for any language what a list of stop words does for one.
        """
        protected = self.lexicon.protected()
        said = [
            token
            for token in _tokens(self.original)[0]
            if not is_address(token.text) and not protected.covers([token.text], 0)
        ]
        left = list(dict.fromkeys(map(str.lower, _tokens(self.readable)[1])))[:_WORDS_COMPARED]
        taken_out = set(self.edits[0][:_WORDS_COMPARED])
        gone = [
            token for token in said if token in taken_out and not get_close_matches(token.text.lower(), left, 1, 0.7)
        ]
        return sum(len(token.text) ** 2 for token in gone) / max(1, sum(len(token.text) ** 2 for token in said)), gone


def _listed(text: str, words: WordList | None) -> list[Token]:
    tokens, written = _tokens(text)
    return [tokens[position] for position in words.positions(written)] if words else []


@lru_cache(maxsize=8)
def _tokens(text: str) -> tuple[list[Token], list[str]]:
    """Every flag asks for those of the same two texts."""
    tokens = tokenize(text)
    return tokens, [token.text for token in tokens]
