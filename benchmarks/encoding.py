"""Encoding tweets from a cold cache, against sentence-transformers as installed, with the same model.

With `--fp32`, HateLens takes the path of a CPU without bf16.
"""

import sys
import tempfile
from pathlib import Path
from statistics import median

import numpy as np
from sentence_transformers import SentenceTransformer

from benchmarks.common import open_workspace, report, seconds
from core.models import hub
from core.models.encoder import Encoder
from core.specs import default_encoder

ROUNDS = 3
TEXTS = 500


def main() -> None:
    if "--fp32" in sys.argv:
        hub.hardware = lambda: ("cpu", "float32")
    workspace, lines, cosines = open_workspace(), [], []
    texts = [text for language in ("en", "es") for text in workspace.rows(f"hateval-{language}", ["train"])["text"]]
    rounds = np.random.default_rng(0).choice(list(dict.fromkeys(texts)), (ROUNDS, TEXTS), replace=False).tolist()
    with tempfile.TemporaryDirectory() as cache:
        ours = Encoder(default_encoder(), Path(cache))
        peer = SentenceTransformer(str(default_encoder()))
        ours.encode(["warm up"])
        peer.encode(["warm up"])
        for batch in rounds:
            own, _ = seconds(ours.encode, batch)
            other, exact = seconds(peer.encode, batch, normalize_embeddings=True)
            lines.append({"texts/s": TEXTS / own, "sentence-transformers": TEXTS / other, "ratio": other / own})
            whole = [len(peer.tokenizer(text)["input_ids"]) <= peer.max_seq_length for text in batch]
            cosines += list((ours.sentence_vectors(batch) * exact).sum(axis=1)[whole])
    report(lines)
    ratio = median(line["ratio"] for line in lines)
    print(
        f"{hub.hardware()}: median ratio {ratio:.2f}; cosine to fp32 {np.mean(cosines):.5f}, least {min(cosines):.5f}"
    )


if __name__ == "__main__":
    main()
