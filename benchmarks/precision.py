"""What 8 bits cost: the default model over exact vectors and over ours, on Spanish rows that are no test rows.

"Without VNNI" holds the libraries to AVX2 on this machine, which stands in for an older CPU. Each path has a process
of its own, and its speed is that of encoding all the rows from a cold cache.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch

from benchmarks.common import open_workspace, report, seconds
from core.experiments.metrics import Bootstrap
from core.experiments.tables import estimate_text
from core.models import fast_bert, quick
from core.models.default import KernelModel
from core.models.encoder import Encoder
from core.models.protocol import Setting, TrainingSet
from core.specs import default_encoder

TRAIN, SCORED = 1_000, 2_000
AVX2 = {"ONEDNN_MAX_CPU_ISA": "AVX2", "ATEN_CPU_CAPABILITY": "avx2", "MKL_ENABLE_INSTRUCTIONS": "AVX2"}
AVX2 |= {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": ""}
PATHS = {"fp32 without VNNI": AVX2, "8 bits": {}, "8 bits without VNNI": AVX2}


def measure(path: str) -> dict[str, object]:
    rows = open_workspace().rows("hateval-es", ["train", "dev"]).sample(TRAIN + SCORED, random_state=0)
    texts, labels = quick.cleaned(rows), (rows["label"] != "hate").to_numpy(int)
    capabilities = {} if "without" in path else torch.cpu.get_capabilities()
    with (
        tempfile.TemporaryDirectory() as folder,
        patch.object(torch.cpu, "get_capabilities", return_value=capabilities),
        patch.object(fast_bert, "suits", return_value="8 bits" in path),
    ):
        (encoder := Encoder(default_encoder(), Path(folder) / "cache")).load()
        took, _ = seconds(encoder.prepare, texts)
        taught = TrainingSet(texts[:TRAIN], labels[:TRAIN], 2, np.arange(TRAIN), np.ones(TRAIN), ["es"] * TRAIN)
        chances = KernelModel(Setting(lambda: encoder)).fit(taught).predict_proba(texts[TRAIN:], ["es"] * SCORED)
    return {"texts/s": len(texts) / took, "truth": labels[TRAIN:].tolist(), "answers": chances.argmax(axis=1).tolist()}


def main() -> None:
    program, exact = [sys.executable, "-m", "benchmarks.precision"], next(iter(PATHS))
    found = {
        path: json.loads(subprocess.check_output([*program, path], env=os.environ | own)) for path, own in PATHS.items()
    }
    answers = {path: np.array([own["answers"]]) for path, own in found.items()}
    scores = Bootstrap(np.array(found[exact]["truth"]), answers, ["hate", "not_hate"])
    report(
        [
            {"path": path, "texts/s": own["texts/s"], "macro-F1": scores.scores(path)["macro_f1"].value}
            | {"against fp32": estimate_text(scores.margin(path, exact), "+")}
            for path, own in found.items()
        ]
    )


if __name__ == "__main__":
    print(json.dumps(measure(sys.argv[1]))) if sys.argv[1:] else main()
