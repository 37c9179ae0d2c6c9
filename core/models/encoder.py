"""A frozen multilingual encoder. Each text is encoded once, and cached by content."""

import gc
import io
import json
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..base import HateLensError, Progress, counted, silent
from ..store.cache import Cache
from . import hub

MAX_TOKENS = 512
STATES_CACHE_BYTES = 4 * 1024**3
_DEPTHS = (1 / 2, 2 / 3, 5 / 6, 1)
_CPU_TOKENS_PER_BATCH = 1024
_GPU_TOKENS_PER_BATCH = 16384
_TEXTS_PER_SORT = 20_000
_TEXTS_PER_SAVE = 256

Vectors = NDArray[np.float32]
Reader = Callable[[Any, Any], Iterator[bytes]]
"""From a batch's states in every layer, and its mask, to what is cached for each text."""

_one_at_a_time = threading.Lock()  # A tokenizer must not be used by two of the app's threads at once.


class Encoder:
    """Gives the mean token state of four layers (6, 8, 10 and 12 of twelve), side by side."""

    def __init__(self, name: str, cache_folder: Path, progress: Progress = silent, revision: str | None = None) -> None:
        self.name = str(Path(name).expanduser().resolve()) if Path(name).expanduser().is_dir() else name
        self.folder = hub.model_folder(name, progress, revision)
        self.fingerprint = hub.fingerprint(self.folder)
        config = json.loads((self.folder / "config.json").read_text(encoding="utf-8"))
        self.depth: int = config.get("num_hidden_layers") or config.get("n_layers") or config["num_layers"]
        self.layers = sorted({max(1, round(self.depth * share)) for share in _DEPTHS})
        self.encoded = 0
        """How many texts this object has run through the network rather than found in the cache."""
        self._progress = progress
        self._states_file = cache_folder / "states.db"
        self.cache = Cache(cache_folder / "vectors.db", f"{self.fingerprint} {self.layers} {MAX_TOKENS}")

    def encode(self, texts: Sequence[str]) -> Vectors:
        """One row per text. All come out of the cache, so a fresh vector is the same as a stored one."""
        return self._from_layer(0, texts)

    def missing(self, texts: Sequence[str]) -> list[str]:
        """The distinct texts that are not cached yet."""
        return self.cache.missing(texts)

    def prepare(self, texts: Sequence[str]) -> None:
        self._fill(self.cache, texts, partial(_means, self.layers))

    def token_states(self, texts: Sequence[str], layers: list[int]) -> list[NDArray[np.float16]]:
        """For each text, a row for each token with these layers side by side. The oldest are dropped from the cache."""
        cache = Cache(self._states_file, f"{self.fingerprint} {layers} {MAX_TOKENS}")
        cache.trim(STATES_CACHE_BYTES)
        self._fill(cache, texts, partial(_tokens, layers))
        found = {text: np.load(io.BytesIO(stored)) for text, stored in cache.get(set(texts))}
        return [found[text] for text in texts]

    def named_layers(self, name: str) -> list[int]:
        """Layers count from 1. Layer 0 is the embeddings."""
        depth = self.depth
        named = {
            "first": [1],
            "middle": [round(depth * 2 / 3)],
            "last": [depth],
            "last4": range(max(1, depth - 3), depth + 1),
        }
        if name not in named and int(name) > depth:
            raise HateLensError(f"There is no layer {name}: the encoder has {depth}.")
        return list(named.get(name) or [int(name)])

    def sentence_vectors(self, texts: Sequence[str]) -> Vectors:
        """The last layer at unit length: the space in which translations and paraphrases lie close."""
        last = self._from_layer(len(self.layers) - 1, texts)
        return np.asarray(last / np.linalg.norm(last, axis=1, keepdims=True), dtype=np.float32)

    def load(self) -> tuple[Any, Any]:
        """The tokenizer and the network, kept in memory from the first call on."""
        with _one_at_a_time:
            return _load(self.folder, self.fingerprint)

    def unload(self) -> None:
        """Free the network's memory. It is loaded again when a text needs it."""
        _load.cache_clear()
        gc.collect()

    def _from_layer(self, first: int, texts: Sequence[str]) -> Vectors:
        """The vectors of `layers[first:]`."""
        self.prepare(texts)
        positions = defaultdict(list)
        for position, text in enumerate(texts):
            positions[text].append(position)
        result = np.empty((len(texts), 0), dtype=np.float32)
        for text, stored in self.cache.get(positions):
            vector = np.frombuffer(stored, dtype=np.float16, offset=first * len(stored) // len(self.layers))
            if not result.size:
                result = np.empty((len(texts), len(vector)), dtype=np.float32)
            result[positions[text]] = vector
        return result

    def _fill(self, cache: Cache, texts: Sequence[str], read: Reader) -> None:
        """Encode what is missing. It is saved as it goes, so an interrupted job loses seconds."""
        unsaved: dict[str, bytes] = {}
        for batch, states, mask in self._compute(cache.missing(texts)):
            unsaved.update(zip(batch, read(states, mask), strict=True))
            self.encoded += len(batch)
            if len(unsaved) >= _TEXTS_PER_SAVE:
                cache.put(unsaved)
                unsaved = {}
        cache.put(unsaved)

    def _compute(self, texts: list[str]) -> Iterator[tuple[list[str], Any, Any]]:
        if not texts:
            return
        self._progress("Loading the encoder", 0)
        tokenizer, network = self.load()
        limit = min(MAX_TOKENS, getattr(network.config, "max_position_embeddings", MAX_TOKENS) - 2)
        budget = _CPU_TOKENS_PER_BATCH if network.device.type == "cpu" else _GPU_TOKENS_PER_BATCH
        step, done, total = f"Encoding {counted(len(texts), 'text')}", 0, sum(map(len, texts)) or 1
        for start in range(0, len(texts), _TEXTS_PER_SORT):
            chunk = texts[start : start + _TEXTS_PER_SORT]
            with _one_at_a_time:
                tokens = tokenizer(chunk, truncation=True, max_length=limit, return_attention_mask=False)["input_ids"]
            for batch in batches_by_length([len(ids) for ids in tokens], budget):
                self._progress(step, done / total)
                done += sum(len(chunk[i]) for i in batch)
                yield [chunk[i] for i in batch], *_run(network, [tokens[i] for i in batch], tokenizer.pad_token_id or 0)


def batches_by_length(lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Positions, longest first, in batches of at most `budget` tokens, of which under a tenth is padding."""
    batch: list[int] = []
    for position in sorted(range(len(lengths)), key=lambda i: -lengths[i]):
        width = lengths[batch[0]] if batch else 0
        if batch and ((len(batch) + 1) * width > budget or lengths[position] < 0.9 * width - 2):
            yield batch
            batch = []
        batch.append(position)
    if batch:
        yield batch


@lru_cache(maxsize=2)
def _load(folder: Path, fingerprint: str) -> tuple[Any, Any]:
    import torch

    tokenizer, network = hub.load(folder, "AutoModel")
    if hub.hardware() == ("cpu", "bfloat16"):
        for module in network.modules():
            if type(module) is torch.nn.Linear:
                _pack(module)
    return tokenizer, network


def _pack(linear: Any) -> None:
    """Put the weights in oneDNN's layout once, which torch would otherwise do for every batch."""
    import torch

    packed, bias = torch.ops.mkldnn._reorder_linear_weight(linear.weight.data, _CPU_TOKENS_PER_BATCH), linear.bias
    linear.forward = lambda states: torch.ops.mkldnn._linear_pointwise(states, packed, bias, "none", [], "")


def _run(network: Any, tokens: list[list[int]], padding: int) -> tuple[Any, Any]:
    import torch

    width = len(tokens[0])
    ids = torch.tensor([row + [padding] * (width - len(row)) for row in tokens], device=network.device)
    mask = torch.tensor([[1] * len(row) + [0] * (width - len(row)) for row in tokens], device=network.device)
    with torch.inference_mode():
        return network(input_ids=ids, attention_mask=mask, output_hidden_states=True).hidden_states, mask


def _means(layers: list[int], states: Any, mask: Any) -> Iterator[bytes]:
    weights = (mask / mask.sum(1, keepdim=True)).unsqueeze(1)
    means = np.hstack([(weights @ states[layer].float()).squeeze(1).half().cpu().numpy() for layer in layers])
    return (vector.tobytes() for vector in means)


def _tokens(layers: list[int], states: Any, mask: Any) -> Iterator[bytes]:
    joined = np.concatenate([states[layer].half().cpu().numpy() for layer in layers], axis=2)
    for rows, length in zip(joined, mask.sum(1).tolist(), strict=True):
        np.save(stored := io.BytesIO(), rows[:length])
        yield stored.getvalue()
