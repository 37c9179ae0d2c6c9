"""Encoding tweets from a cold cache, against sentence-transformers with the same model, as installed and in bf16.

Each round has its own 300 training tweets. The limit is the rate of bare 8-bit products of the same shapes.
"""

import tempfile
from pathlib import Path
from statistics import median

import numpy as np
import torch
from sentence_transformers import SentenceTransformer

from benchmarks.common import open_workspace, report, seconds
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


def main() -> None:
    workspace, lines, cosines = open_workspace(), [], []
    texts = [text for language in ("en", "es") for text in workspace.rows(f"hateval-{language}", ["train"])["text"]]
    rounds = np.random.default_rng(0).choice(list(dict.fromkeys(texts)), (ROUNDS, TEXTS), replace=False).tolist()
    with tempfile.TemporaryDirectory() as folder:
        ours, peer = Encoder(default_encoder(), Path(folder) / "cache"), SentenceTransformer(default_encoder())
        halved = SentenceTransformer(default_encoder(), model_kwargs={"dtype": "bfloat16"})
        for tool in (ours, peer, halved):
            tool.encode(texts[-20:])
        for batch in rounds:
            own, _ = seconds(ours.encode, batch)
            other, exact = seconds(peer.encode, batch, normalize_embeddings=True)
            lengths = np.array([len(ids) for ids in peer.tokenizer(batch)["input_ids"]])
            cosines += list((ours.sentence_vectors(batch) * exact).sum(axis=1)[lengths <= peer.max_seq_length])
            ratios = {"as installed": other / own, "bf16": seconds(halved.encode, batch)[0] / own}
            lines.append({"texts/s": TEXTS / own, **ratios, "of the limit": products(lengths.sum()) / own})
    report([*lines, {name: median(line[name] for line in lines) for name in lines[0]}])
    print(f"The last line is the median. Cosine to fp32 {np.mean(cosines):.4f}, least {min(cosines):.4f}")


if __name__ == "__main__":
    main()
