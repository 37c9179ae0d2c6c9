"""A frozen multilingual encoder. Each text is encoded once, and cached by content."""

import gc
import io
import json
import threading
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..base import HateLensError, Progress, counted, silent
from ..spread import scheduler, spread
from ..store.cache import Cache
from . import hub
lazy from .any_network import AnyNetwork
lazy from .fast_bert import FastBert, suits

MAX_TOKENS = 512
_DEPTHS = (1 / 2, 2 / 3, 5 / 6, 1)
_TEXTS_PER_SORT = 20_000
_TEXTS_PER_SAVE = 256
_TEXTS_PER_READ = 900
_TEXTS_PER_SHARD = 500

Vectors = NDArray[np.float32]
Batches = Iterator[tuple[list[str], Any]]
"""Some texts at a time, and what was computed for each."""
Compute = Callable[[list[str]], Batches]
Values = list[bytes]

_one_at_a_time = threading.Lock()  # So that two of the app's threads do not both load a network.


class Encoder:
    """Gives the mean token state of four layers (6, 8, 10 and 12 of twelve), side by side.

    With an `instruction`, that is read before each text and only the last layer counts: it transfers best.
    """

    def __init__(
        self,
        name: str,
        cache_folder: Path,
        progress: Progress = silent,
        revision: str | None = None,
        instruction: str = "",
    ) -> None:
        self.name = str(Path(name).expanduser().resolve()) if Path(name).expanduser().is_dir() else name
        self.folder = hub.model_folder(name, progress, revision)
        self.fingerprint = hub.fingerprint(self.folder)
        config = json.loads((self.folder / "config.json").read_text(encoding="utf-8"))
        self.depth: int = config.get("num_hidden_layers") or config.get("n_layers") or config["num_layers"]
        self.layers = sorted({max(1, round(self.depth * share)) for share in ([1] if instruction else _DEPTHS)})
        self.encoded = 0
        """How many texts this object has run through the network rather than found in the cache."""
        self._progress = progress
        self._cache_folder, self._instruction = cache_folder, instruction
        self.cache = Cache(cache_folder / "vectors.db", f"{self.fingerprint} {self.layers} {MAX_TOKENS}{instruction}")

    def other(self, name: str, revision: str | None = None, instruction: str = "") -> Encoder:
        """Another encoder with the same caches."""
        return Encoder(name, self._cache_folder, self._progress, revision, instruction)

    def encode(self, texts: Sequence[str]) -> Vectors:
        """One row per text. A fresh vector is rounded as a stored one is, so they are the same."""
        return self._from_layer(0, texts)

    def missing(self, texts: Sequence[str]) -> list[str]:
        """The distinct texts that are not cached yet."""
        return self.cache.missing(texts)

    def prepare(self, texts: Sequence[str]) -> None:
        """Fill the cache in one step, so that the time left is that of the whole."""
        deque(self._compute([self.cache], self.cache.missing(texts), self._means), maxlen=0)

    def token_states(self, texts: Sequence[str], layers: list[int]) -> list[NDArray[np.float16]]:
        """For each text, a row for each token with these layers side by side."""

        def compute(chunk: list[str]) -> Batches:
            with _one_at_a_time:
                network = _any_network(self.folder, self.fingerprint)
            for batch, states in network.token_states(chunk, layers):
                yield batch, [list(map(_stored, by_layer)) for by_layer in states]

        caches = [
            Cache(self._cache_folder / "states.db", f"{self.fingerprint} {[layer]} {MAX_TOKENS}") for layer in layers
        ]
        found = {
            text: np.hstack([np.load(io.BytesIO(stored)) for stored in by_layer])
            for text, by_layer in self._through(caches, texts, compute)
        }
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

    def load(self) -> FastBert | AnyNetwork:
        """The fastest network for this model on this machine, kept in memory from the first call on."""
        with _one_at_a_time:
            return _fast_bert(self.folder, self.fingerprint) or _any_network(self.folder, self.fingerprint)

    def unload(self) -> None:
        """Free the network's memory. It is loaded again when a text needs it."""
        if _fast_bert.cache_info().currsize or _any_network.cache_info().currsize:
            _fast_bert.cache_clear()
            _any_network.cache_clear()
            gc.collect()

    def _from_layer(self, first: int, texts: Sequence[str]) -> Vectors:
        """The vectors of `layers[first:]`."""
        positions = defaultdict(list)
        for position, text in enumerate(texts):
            positions[text].append(position)
        result = np.empty((len(texts), 0), dtype=np.float32)
        for text, (stored,) in self._through([self.cache], texts, self._means):
            vector = np.frombuffer(stored, dtype=np.float16, offset=first * len(stored) // len(self.layers))
            if not result.size:
                result = np.empty((len(texts), len(vector)), dtype=np.float32)
            result[positions[text]] = vector
        return result

    def _means(self, texts: list[str]) -> Batches:
        if len(texts) > 2 * _TEXTS_PER_SHARD and scheduler(self._cache_folder):
            shards = [texts[start : start + _TEXTS_PER_SHARD] for start in range(0, len(texts), _TEXTS_PER_SHARD)]
            payloads = ([self.name, self.fingerprint, self._instruction, shard] for shard in shards)
            found = spread(encode_shard, payloads, self._cache_folder, self._progress, [self.name])
            yield from zip(shards, found, strict=True)
        else:
            read = {self._instruction + text: text for text in texts}
            for batch, means in self.load().means(list(read), self.layers):
                yield [read[text] for text in batch], [[vector.tobytes()] for vector in means]

    def _through(self, caches: list[Cache], texts: Sequence[str], compute: Compute) -> Iterator[tuple[str, Values]]:
        """Each distinct text with its value in each cache, computed if any is lacking."""
        distinct, missing = list(dict.fromkeys(texts)), []
        for start in range(0, len(distinct), _TEXTS_PER_READ):
            found = [dict(cache.get(distinct[start : start + _TEXTS_PER_READ])) for cache in caches]
            for text in distinct[start : start + _TEXTS_PER_READ]:
                if all(text in values for values in found):
                    yield text, [values[text] for values in found]
                else:
                    missing.append(text)
        yield from self._compute(caches, missing, compute)

    def _compute(self, caches: list[Cache], texts: list[str], compute: Compute) -> Iterator[tuple[str, Values]]:
        """It is saved as it goes, so an interrupted job loses seconds."""
        step, done, total = f"Encoding {counted(len(texts), 'text')}", 0, sum(map(len, texts)) or 1
        unsaved: dict[str, Values] = {}
        for start in range(0, len(texts), _TEXTS_PER_SORT):
            self._progress(step, done / total)
            left = len(chunk := texts[start : start + _TEXTS_PER_SORT])
            for batch, values in compute(chunk):
                unsaved.update(zip(batch, values, strict=True))
                self.encoded += len(batch)
                left, done = left - len(batch), done + sum(map(len, batch))
                self._progress(step, done / total)
                if len(unsaved) >= _TEXTS_PER_SAVE or not left:
                    for position, cache in enumerate(caches):
                        cache.put({text: stored[position] for text, stored in unsaved.items()})
                    yield from unsaved.items()
                    unsaved = {}


def encode_shard(payload: list[Any], cache_folder: Path, progress: Progress) -> list[Values]:
    name, revision, instruction, texts = payload
    return [
        [vector.astype(np.float16).tobytes()]
        for vector in Encoder(name, cache_folder, progress, revision, instruction).encode(texts)
    ]


def _stored(states: NDArray[np.float16]) -> bytes:
    np.save(stored := io.BytesIO(), states)
    return stored.getvalue()


@lru_cache(maxsize=2)
def _fast_bert(folder: Path, fingerprint: str) -> FastBert | None:
    return FastBert(folder, MAX_TOKENS) if suits(folder) else None


@lru_cache(maxsize=2)
def _any_network(folder: Path, fingerprint: str) -> AnyNetwork:
    return AnyNetwork(folder, MAX_TOKENS)
