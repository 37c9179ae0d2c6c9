"""From a cold cache to test scores, on 250 and 1,000 Spanish rows, against SetFit with the same encoder.

Both load the model from disk, train on the same rows and label the whole test set. Our time is that of the whole
`hatelens train` command; SetFit's leaves out its imports. It has its defaults (one epoch, batches of 16 pairs, rate
2e-5, logistic regression) but stops after `--steps`, because all pairs of 250 rows are some 2,000 steps.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.common import command, open_workspace, report
from benchmarks.peers import peers
from core import Workspace
from core.models import quick
from core.specs import ImportSpec, default_encoder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=100)
    parser.add_argument("--sizes", type=int, nargs="+", default=[250, 1000])
    options, source = parser.parse_args(), open_workspace()
    test = source.rows("hateval-es", ["test"])
    for size in options.sizes:
        train = source.rows("hateval-es", ["train"]).sample(size, random_state=0)
        with tempfile.TemporaryDirectory() as folder, peers() as call:
            workspace = Workspace(folder)
            for split, rows in (("train", train), ("test", test)):
                rows[["text", "label"]].to_csv(file := Path(folder) / "rows.csv", index=False)
                workspace.import_corpus(ImportSpec(source=file, name="es", language="es", split=split))
            own, _ = command(workspace.folder, "train", "--name", "run", "--train", "es", "--keep-overlap")
            accuracy = workspace.run("run").evaluations[0].scores["default"]["accuracy"].value
            given = quick.cleaned(train), train["label"].tolist(), quick.cleaned(test)
            other, answers = call("setfit", default_encoder(), *given, {"max_steps": options.steps})
        line = {"rows": size, "our seconds": own, "SetFit's": other, "ratio": other / own, "our accuracy": accuracy}
        report([line | {"SetFit's accuracy": 100 * float((test["label"] == answers).mean())}])


if __name__ == "__main__":
    main()
