"""Back-translation through a random pivot: Rodriguez & Saynova (2020), section 3.5.3."""

from collections import defaultdict
from collections.abc import Sequence

from ..base import HateLensError
from ..text.languages import base_language, language_name
from ..text.lexicon import WordList
from ..text.tokens import pieces
from .base import Augmenter, Context, Request, Variant
from .translators import Translator


class BackTranslation(Augmenter):
    """A translator cannot be told to keep a word, so protection means turning down a variant that lost one."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._translator = Translator(context.spec, context.workspace / "cache", context.progress)
        language = base_language(context.language)
        self._pivots = [
            pivot
            for pivot in context.spec.pivots or self._translator.engine.pivots(language)
            if base_language(pivot) != language
        ]
        if not self._pivots:
            raise HateLensError(f"This translator has no pivot language for {language_name(language)}; choose another.")
        own = (WordList([entry]) for entry in context.spec.protected_words)
        self._must_stay = [self.lexicon.negations, *self.lexicon.targets.values(), *own] if context.spec.protect else []

    def augment(self, requests: Sequence[Request]) -> list[Variant]:
        by_pivot = defaultdict(list)
        for position, request in enumerate(requests):
            # A row's copies take the pivots in turn, from a random one.
            (first,) = self.dice(request._replace(copy=0), 1)
            by_pivot[self._pivots[(first + request.copy) % len(self._pivots)]].append(position)
        variants, language, protect = {}, self.context.language, self.context.spec.protect
        for pivot, positions in by_pivot.items():
            there = self._translator.translate(
                [requests[i].text for i in positions], language, pivot, keep_addresses=protect
            )
            back = self._translator.translate([text or "" for text in there], pivot, language, keep_addresses=protect)
            for i, pivot_text, text in zip(positions, there, back, strict=True):
                failure = "not translated" if text is None else self._fault(requests[i].text, text)
                variants[i] = Variant("" if failure else str(text), pivot, pivot_text, failure)
        return [variants[i] for i in range(len(requests))]

    def _fault(self, original: str, variant: str) -> str | None:
        before, after = pieces(original)[1::2], pieces(variant)[1::2]
        lost = any(words.positions(before) and not words.positions(after) for words in self._must_stay)
        return "lost a protected word" if lost else None
