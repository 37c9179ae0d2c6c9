"""BERT and its kin on an x86 CPU: 8-bit products, no padding, and a batch of its own for each core."""

import itertools
import json
import platform
import re
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from ..base import ASSETS
from . import hub

_TOKENS_PER_BATCH = 512
_ROUNDED_TO = 32  # oneDNN compiles a kernel for each number of rows.
_LEAST_WIDTH = 256  # Below this, 8 bits gain nothing.


def suits(folder: Path) -> bool:
    config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    return (
        config.get("model_type") in ("bert", "roberta", "xlm-roberta")
        and (config.get("hidden_act"), config.get("position_embedding_type", "absolute")) == ("gelu", "absolute")
        and config["hidden_size"] >= _LEAST_WIDTH
        and all((folder / name).is_file() for name in ("model.safetensors", "tokenizer.json"))
        and platform.machine().lower() in ("x86_64", "amd64")
        and hub.hardware()[0] == "cpu"
    )


class FastBert:
    def __init__(self, folder: Path, most_tokens: int) -> None:
        from .int8 import Int8Linear

        self._config = config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        self._weights = weights = {
            re.sub(r"^(bert|roberta)\.", "", name).replace(".gamma", ".weight").replace(".beta", ".bias"): tensor
            for name, tensor in load_file(folder / "model.safetensors").items()
        }
        self._first_position = 0 if config["model_type"] == "bert" else config.get("pad_token_id", 1) + 1
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(min(most_tokens, config["max_position_embeddings"] - 2))

        def dense(layer: int, *names: str, gelu: bool = False) -> Int8Linear:
            weight, bias = (
                torch.cat([weights[f"encoder.layer.{layer}.{name}.{part}"] for name in names])
                for part in ("weight", "bias")
            )
            return Int8Linear(weight, bias, gelu=gelu)

        self._layers = [
            (
                dense(layer, *(f"attention.self.{part}" for part in ("query", "key", "value"))),
                dense(layer, "attention.output.dense"),
                dense(layer, "intermediate.dense", gelu=True),
                dense(layer, "output.dense"),
            )
            for layer in range(config["num_hidden_layers"])
        ]
        self._run(self._tokens((ASSETS / "words" / "calibration.txt").read_text(encoding="utf-8").splitlines()), None)

    def means(self, texts: Sequence[str], layers: list[int]) -> Iterator[tuple[list[str], NDArray[np.float16]]]:
        """Batches of the texts, each with the mean token state of these layers side by side."""
        tokens, cores = self._tokens(texts), torch.get_num_threads()
        batches = list(_batches([len(ids) for ids in tokens], cores))
        pool = ThreadPoolExecutor(cores, initializer=_one_thread)
        try:
            found = pool.map(lambda batch: self._run([tokens[i] for i in batch], layers), batches)
            yield from zip(([texts[i] for i in batch] for batch in batches), found, strict=True)
        finally:
            pool.shutdown(cancel_futures=True)
            torch.set_num_threads(cores)

    def _tokens(self, texts: Sequence[str]) -> list[list[int]]:
        return [encoding.ids for encoding in self._tokenizer.encode_batch_fast(list(texts))]

    def _run(self, tokens: list[list[int]], layers: list[int] | None) -> NDArray[np.float16]:
        lengths, layers = [len(ids) for ids in tokens], layers or [len(self._layers)]
        spare = [0] * (-sum(lengths) % _ROUNDED_TO)
        ids = torch.tensor([*itertools.chain(*tokens), *spare])
        positions = torch.tensor([*itertools.chain(*map(range, lengths)), *spare]) + self._first_position
        word, place, kind = (
            self._weights[f"embeddings.{name}_embeddings.weight"] for name in ("word", "position", "token_type")
        )
        states, means = self._norm(word[ids].float() + place[positions] + kind[0], "embeddings"), []
        runs = [(length, len(list(same))) for length, same in itertools.groupby(lengths)]
        for number, (joined, mixing, widening, narrowing) in enumerate(self._layers[: max(layers)]):
            attended = mixing(self._attend(joined(states), runs))
            states = self._norm(attended.add_(states), f"encoder.layer.{number}.attention.output")
            states = self._norm(narrowing(widening(states)).add_(states), f"encoder.layer.{number}.output")
            if number + 1 in layers:
                means.append(torch.cat([part.mean(1) for part in _by_length(states, runs)]))
        return torch.cat(means, dim=1).half().numpy()

    def _attend(self, joined: Tensor, runs: list[tuple[int, int]]) -> Tensor:
        heads, result = self._config["num_attention_heads"], torch.zeros(len(joined), joined.shape[1] // 3)
        for given, place in zip(_by_length(joined, runs), _by_length(result, runs), strict=True):
            query, key, value = torch.unflatten(given, 2, (3, heads, -1)).permute(2, 0, 3, 1, 4)
            place.copy_(functional.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2))
        return result

    def _norm(self, states: Tensor, name: str) -> Tensor:
        weight, bias = (self._weights[f"{name}.LayerNorm.{part}"].float() for part in ("weight", "bias"))
        return functional.layer_norm(states, weight.shape, weight, bias, self._config.get("layer_norm_eps", 1e-12))


def _one_thread() -> None:
    torch.get_num_threads()  # A thread's first use of torch would undo the next line.
    torch.set_num_threads(1)


def _by_length(states: Tensor, runs: Iterable[tuple[int, int]]) -> Iterator[Tensor]:
    """Views of text by token by feature, one for each run of texts that are equally long."""
    start = 0
    for length, count in runs:
        yield states[start : (start := start + length * count)].view(count, length, -1)


def _batches(lengths: list[int], cores: int) -> Iterator[list[int]]:
    budget = min(_TOKENS_PER_BATCH, sum(lengths) // cores + max(lengths))
    batch: list[int] = []
    size = 0
    for position in sorted(range(len(lengths)), key=lambda i: -lengths[i]):
        if batch and size + lengths[position] > budget:
            yield batch
            batch, size = [], 0
        batch.append(position)
        size += lengths[position]
    yield batch
