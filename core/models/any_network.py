"""Any encoder that transformers can load, on any device."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from . import hub
from .batches import batches_by_length

_CPU_TOKENS_PER_BATCH = 1024
_GPU_TOKENS_PER_BATCH = 16384

Half = NDArray[np.float16]


class AnyNetwork:
    def __init__(self, folder: Path, most_tokens: int) -> None:
        self._tokenizer, self._network = hub.load(folder, "AutoModel")
        self._limit = token_limit(self._network.config, most_tokens)
        if hub.hardware() == ("cpu", "bfloat16"):
            for module in self._network.modules():
                if type(module) is torch.nn.Linear:
                    _pack(module)

    def means(self, texts: Sequence[str], layers: list[int]) -> Iterator[tuple[list[str], Half]]:
        """Batches of the texts, each with the mean token state of these layers side by side."""
        for batch, states, mask in self._run(texts):
            weights = (mask / mask.sum(1, keepdim=True)).unsqueeze(1)
            yield batch, np.hstack([(weights @ states[i].float()).squeeze(1).half().cpu().numpy() for i in layers])

    def token_states(self, texts: Sequence[str], layers: list[int]) -> Iterator[tuple[list[str], list[Half]]]:
        """Batches of the texts, each text with its states by layer, token and feature."""
        for batch, states, mask in self._run(texts):
            stacked = torch.stack([states[layer] for layer in layers], dim=1).half().cpu().numpy()
            yield batch, [text[:, :length] for text, length in zip(stacked, mask.sum(1).tolist(), strict=True)]

    def _run(self, texts: Sequence[str]) -> Iterator[tuple[list[str], Any, Any]]:
        device, padding = self._network.device, self._tokenizer.pad_token_id or 0
        with hub.TOKENIZING:
            tokens = self._tokenizer(list(texts), truncation=True, max_length=self._limit)["input_ids"]
        budget = _CPU_TOKENS_PER_BATCH if device.type == "cpu" else _GPU_TOKENS_PER_BATCH
        for batch in batches_by_length([len(ids) for ids in tokens], budget):
            ids, mask = padded([torch.tensor(tokens[i]) for i in batch], device, padding)
            with torch.inference_mode():
                states = self._network(input_ids=ids, attention_mask=mask, output_hidden_states=True).hidden_states
            yield [texts[i] for i in batch], states, mask


def token_limit(config: Any, most: int) -> int:
    return min(most, getattr(config, "max_position_embeddings", most) - 2)


def padded(texts: list[torch.Tensor], device: Any, padding: float = 0) -> tuple[torch.Tensor, torch.Tensor]:
    """One tensor of text by token, and a mask that is true at real tokens."""
    joined = torch.nn.utils.rnn.pad_sequence(texts, batch_first=True, padding_value=padding)
    mask = torch.arange(joined.shape[1]) < torch.tensor([len(text) for text in texts])[:, None]
    return joined.to(device), mask.to(device)


def _pack(linear: Any) -> None:
    """Put the weights in oneDNN's layout once, which torch would otherwise do for every batch."""
    packed, bias = torch.ops.mkldnn._reorder_linear_weight(linear.weight.data, _CPU_TOKENS_PER_BATCH), linear.bias
    linear.forward = lambda states: torch.ops.mkldnn._linear_pointwise(states, packed, bias, "none", [], "")
