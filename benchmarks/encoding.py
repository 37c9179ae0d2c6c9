"""Encoding tweets from a cold cache, against sentence-transformers with the same model in five configurations.

Each round has its own 300 tweets. But for "as installed", a peer gets the batch size that suited it best on other
tweets. The limit is the rate of bare 8-bit products of the same shapes.
"""

import tempfile
import time
from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import torch
from sentence_transformers import SentenceTransformer

from benchmarks.common import open_workspace, report, seconds
from benchmarks.peers import peers
from core.models import hub
from core.models.encoder import Encoder
from core.specs import default_encoder

ROUNDS = 3
TEXTS = 300
SHAPES = [(2304, 768), (768, 768), (3072, 768), (768, 3072)]


def products(tokens: int) -> float:
    total = 0.0
    for outputs, inputs in SHAPES:
        packed = torch.ops.onednn.qlinear_prepack(torch.ones(outputs, inputs, dtype=torch.int8), [1024, inputs])
        given = (torch.ones(1024, inputs, dtype=torch.uint8), 1.0, 0, packed, torch.ones(outputs))
        rest: tuple[object, ...] = (torch.zeros(outputs, dtype=torch.long), None, 1.0, 0, torch.float32, "none", [], "")
        total += min(seconds(torch.ops.onednn.qlinear_pointwise, *given, *rest)[0] for _ in range(5))
    return 12 * total * tokens / 1024


def with_torch(model: SentenceTransformer, texts: list[str], batch: int) -> tuple[float, Any]:
    return seconds(model.encode, texts, batch_size=batch, normalize_embeddings=True)


def main() -> None:
    workspace, name = open_workspace(), default_encoder()
    texts = [text for language in ("en", "es") for text in workspace.rows(f"hateval-{language}", ["test"])["text"]]
    practice, *rounds = np.random.default_rng(0).choice(list(dict.fromkeys(texts)), (ROUNDS + 1, TEXTS), False).tolist()
    with tempfile.TemporaryDirectory() as folder, peers() as call:
        ours, installed = Encoder(name, Path(folder) / "cache"), SentenceTransformer(name)
        tools: dict[str, Any] = {
            "HateLens": lambda texts, _: seconds(ours.sentence_vectors, texts),
            "as installed": partial(with_torch, installed),
        }
        if hub.hardware()[1] == "bfloat16":  # Emulated, it is far slower than as installed.
            tools["bf16"] = partial(with_torch, SentenceTransformer(name, model_kwargs={"dtype": "bfloat16"}))
        tools |= {peer: partial(call, "encode", peer) for peer in call("export", name, practice)}
        batches, times, vectors = {}, defaultdict(list), defaultdict(list)
        for title, tool in tools.items():
            tool(practice[-20:], 8)
            sizes = [32] if title in ("HateLens", "as installed") else [4, 8, 16, 32]
            batches[title] = min((len(sizes) > 1 and tool(practice[:128], size)[0], size) for size in sizes)[1]
        for batch in rounds:
            lengths = np.array([len(ids) for ids in installed.tokenizer(batch)["input_ids"]])
            times["the limit"].append(products(lengths.sum()))
            for title, tool in tools.items():
                time.sleep(0.5)  # The last tool's threads spin for a while.
                took, found = tool(batch, batches[title])
                times[title].append(took)
                vectors[title].extend(np.array(found)[lengths <= installed.max_seq_length])
    lines = []
    for title in tools:
        cosines = (np.array(vectors[title]) * vectors["as installed"]).sum(axis=1)
        lines.append(
            {"tool": title, "batch": batches[title], "texts/s": TEXTS / median(times[title])}
            | {"its time over ours": median(np.divide(times[title], times["HateLens"]))}
            | {"cosine to fp32": f"{cosines.mean():.4f}", "least": f"{cosines.min():.4f}"}
        )
    report(lines)
    print(f"HateLens runs at {median(np.divide(times['the limit'], times['HateLens'])):.0%} of the limit.")


if __name__ == "__main__":
    main()
