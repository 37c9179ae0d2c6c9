"""The default model's predictions: their wait, their independence of the batch, calibration, and the marked words.

The texts are Spanish HatEval's dev rows with a number added, so that none is cached.
"""

import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.accuracy import EN, ES, finished
from benchmarks.common import open_workspace, report, seconds
from core import load_model
from core.experiments.metrics import reliability
from core.text.tokens import is_address, tokenize

TEXTS = 60


def without(text: str, spans: list[tuple[int, int]]) -> str:
    for start, end in sorted(spans, reverse=True):
        text = text[:start] + text[end:]
    return text


def main() -> None:
    workspace, random = open_workspace(), np.random.default_rng(0)
    for corpus in (ES, EN):
        run, dev = finished(workspace, "default", corpus, corpus), workspace.rows(corpus, ["dev"])
        chances = workspace.predict(run.name, dev["text"].tolist(), corpus[-2:])["p_hate"].to_numpy()
        _, error = reliability(chances, (dev["label"] == "hate").to_numpy())
        print(f"Calibration error on {corpus}'s dev rows: {error:.3f}")

    run, lines = finished(workspace, "default", ES, ES), []
    texts = [
        text for text in workspace.rows(ES, ["dev"])["text"].sample(frac=1, random_state=0) if len(text.split()) > 9
    ]
    texts = [f"{text} {int(time.time()) % 10_000}" for text in texts[:TEXTS]]
    workspace.warm_up(run.name)
    for text in texts:
        wait, found = seconds(workspace.read, run.name, text, "es")
        why, marks = seconds(workspace.explain, run.name, text, "es", found.prediction)
        near, _ = seconds(workspace.likeness, run.name, text, "es")
        words = [(word.start, word.end) for word in tokenize(text) if not is_address(word.text)]
        top = [(mark.start, mark.end) for mark in marks if mark.effect > 0][:3]
        chance = [words[at] for at in random.permutation(len(words))[:3]]
        after = workspace.predict(run.name, [without(text, top), without(text, chance)], "es")[f"p_{found.prediction}"]
        moved = (after - found.chances[found.prediction]).abs()
        lines.append((wait, why + near, moved[0], moved[1], found.chances["hate"]))
    waits, whys, marked, others, alone = np.array(lines).T
    with tempfile.TemporaryDirectory() as folder:
        together = load_model(run.model_folder, Path(folder) / "cache").predict(texts, "es")["p_hate"]
    report(
        [
            {"what": "Seconds to predict", "median": np.median(waits), "most": waits.max()},
            {"what": "Seconds to explain", "median": np.median(whys), "most": whys.max()},
        ]
    )
    print(f"Alone against in a batch, from a cold cache: at most {np.abs(together - alone).max():.5f}")
    print(
        f"Deleting the three top words moves the probability {marked.mean():.3f}, three at random {others.mean():.3f}"
    )


if __name__ == "__main__":
    main()
