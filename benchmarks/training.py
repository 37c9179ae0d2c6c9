"""Training times: mBERT against the transformers Trainer with its defaults, AXEL, and the thesis's size curve.

Both fine-tune for one epoch on random Spanish HatEval rows. Our time includes loading the model; the peer's does not.
"""

import tempfile
from pathlib import Path

import numpy as np
import transformers

from benchmarks.common import open_workspace, seconds
from core.experiments.fitting import setting_for
from core.models import quick
from core.models.encoder import Encoder
from core.models.protocol import TrainingSet
from core.models.tuning import Tuned
from core.registry import MULTILINGUAL_BERT
from core.specs import DeriveSpec, GridSpec, ModelSpec, RunSpec, TrainSpec, default_encoder

OURS, THEIRS = 640, 160
SIZES = (250, 500, 1000, 1500, 2000, 2500, 3000, 3600)


def with_trainer(texts: list[str], labels: list[int], folder: str) -> float:
    tokenizer = transformers.AutoTokenizer.from_pretrained(MULTILINGUAL_BERT)
    trainer = transformers.Trainer(
        transformers.AutoModelForSequenceClassification.from_pretrained(MULTILINGUAL_BERT),
        transformers.TrainingArguments(folder, num_train_epochs=1, save_strategy="no", disable_tqdm=True),
        train_dataset=[{**tokenizer(text), "label": label} for text, label in zip(texts, labels, strict=True)],
        processing_class=tokenizer,
    )
    return seconds(trainer.train)[0]


def main() -> None:
    workspace = open_workspace()
    rows = workspace.rows("hateval-es", ["train"]).sample(OURS, random_state=0)
    texts, labels = quick.cleaned(rows), (rows["label"] != "hate").to_numpy(int)
    with tempfile.TemporaryDirectory() as folder:
        theirs = THEIRS / with_trainer(texts[:THEIRS], labels[:THEIRS].tolist(), folder)
        spec = ModelSpec(model="finetune", encoder=MULTILINGUAL_BERT, tuning={"epochs": 1, "patience": 0})
        model = Tuned(setting_for(spec, Path(folder), lambda step, share: None, Path(folder)))
        ours = (
            OURS / seconds(model.fit, TrainingSet(texts, labels, 2, np.arange(OURS), np.ones(OURS), ["es"] * OURS))[0]
        )
    print(f"Fine-tuning: {ours:.1f} texts a second against {theirs:.1f}, {ours / theirs:.1f} times as fast")

    for _ in range(2):
        took, run = seconds(workspace.train, TrainSpec(name="timed", train="hateval-es", model="axel"))
        workspace.delete_run(run.name)
        if not run.texts_encoded:
            break
    print(f"A whole run of AXEL, cached: {took:.1f} s")

    # A corpus of its own, or finished cells would be reused. The texts, and so the cached vectors, are the same.
    copy = workspace.derive(DeriveSpec(name="timed", sources="hateval-es"))
    try:
        Encoder(default_encoder(), workspace.store.cache_folder).prepare(quick.cleaned(workspace.rows(copy.name)))
        base = RunSpec(train=copy.name, redeal=400, balanced=True)
        took, _ = seconds(workspace.run_grid, GridSpec(name="timed", base=base, vary={"size": SIZES}))
        workspace.delete_grid("timed")
    finally:
        workspace.delete_corpus(copy.name)
    print(f"The size curve, 8 sizes by 10 seeds, cached: {took:.1f} s")


if __name__ == "__main__":
    main()
