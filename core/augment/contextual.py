"""Replacing words by what a masked language model expects in their place (Kobayashi 2018)."""

import threading
from functools import lru_cache
from pathlib import Path
from typing import Any

from ..base import HateLensError, quoted
from ..models import hub
from ..text.tokens import pieces
from .base import SIDES, Context, Request, WordEditor, cased_like

_CANDIDATES = 40
_KEPT = 8
_MAX_TOKENS = 256

_one_at_a_time = threading.Lock()


class Contextual(WordEditor):
    """Texts go through the network one by one: padding would shift the odds, and with them a variant."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        folder = hub.model_folder(context.spec.masked_model, context.progress)
        context.progress("Loading the language model", 0)
        with _one_at_a_time:
            self._tokenizer, self._network = _load(folder)
        if self._tokenizer.mask_token is None:
            raise HateLensError(f"{quoted([context.spec.masked_model])} is not a masked language model.")

    def edit(self, request: Request, parts: list[str], chosen: list[int]) -> None:
        mask, rolls = self._tokenizer.mask_token, self.dice(request, len(parts), "word")
        pattern = "\0".join(
            "".join(parts[start + 1 : end]) for start, end in zip([-1, *chosen], [*chosen, len(parts)], strict=True)
        )
        with _one_at_a_time:
            guesses = self._guess(pattern.replace(mask, " ").replace("\0", mask))
        for at, options in zip(chosen, guesses, strict=False):  # Words past the model's reach stay.
            unspaced = at > 1 and not parts[at - 1]
            fitting = [
                (word, odds)
                for token, odds in options
                if (word := self._whole_word(token, unspaced)) and word.lower() != parts[at].lower()
            ]
            fitting = [(word, odds) for word, odds in fitting if self.is_open([word], 0)][:_KEPT]
            remaining = rolls[at] / SIDES * sum(odds for _, odds in fitting)
            for word, odds in fitting:
                if (remaining := remaining - odds) <= 0:
                    parts[at] = cased_like(parts[at], word)
                    break

    def _guess(self, masked: str) -> list[list[tuple[str, float]]]:
        """The likeliest tokens for each mask, with their odds."""
        import torch

        limit = min(_MAX_TOKENS, self._network.config.max_position_embeddings - 2)
        inputs = self._tokenizer(masked, truncation=True, max_length=limit, return_tensors="pt").to(
            self._network.device
        )
        at_masks = inputs["input_ids"][0] == self._tokenizer.mask_token_id
        # Scoring the vocabulary at every position would cost more than the rest of the network.
        with (
            self._network.get_output_embeddings().register_forward_pre_hook(lambda _, states: states[0][:, at_masks]),
            torch.inference_mode(),
        ):
            odds, ids = self._network(input_ids=inputs["input_ids"]).logits[0].float().softmax(-1).topk(_CANDIDATES)
        return [
            list(zip(self._tokenizer.convert_ids_to_tokens(row), chances, strict=True))
            for row, chances in zip(ids.tolist(), odds.tolist(), strict=True)
        ]

    def _whole_word(self, token: str | None, unspaced: bool) -> str | None:
        starts_word = self._tokenizer.tokenize(" a")[0][0] not in "▁Ġ" or (token or " ")[0] in "▁Ġ"
        word = self._tokenizer.convert_tokens_to_string([token]).strip() if token and (starts_word or unspaced) else ""
        return word if word[:1].isalpha() and not any(pieces(word)[::2]) else None


@lru_cache(maxsize=1)
def _load(folder: Path) -> tuple[Any, Any]:
    return hub.load(folder, "AutoModelForMaskedLM")
