"""One machine and a cluster: training and scoring at 10,000 and 100,000 rows, Dask's overhead, and random kills.

So that nothing has to be encoded, the cache holds for each made-up row its original tweet's vector plus noise.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.common import command, open_workspace, report, seconds, tweets
from core import Workspace
from core.models import quick
from core.models.encoder import Encoder
from core.models.kernel_fit import ordinary_texts
from core.specs import GridSpec, ImportSpec, RunSpec, default_encoder
from tests.store.killing import kill_at_random
from tests.support import dask_cluster


def growth(folder: Path) -> None:
    source, workspace, lines = open_workspace(), Workspace(folder / "workspace"), []
    rows, random = tweets(source, 100_000).assign(language="en"), np.random.default_rng(0)
    real = Encoder(default_encoder(), source.store.cache_folder).encode(quick.cleaned(source.rows("hateval-en")))
    cache, texts = Encoder(default_encoder(), workspace.store.cache_folder).cache, quick.cleaned(rows)
    for start in range(0, len(rows), 5_000):
        vectors = real[rows.index[start : start + 5_000]]
        vectors += 0.3 * real[:500].std(axis=0) * random.standard_normal(vectors.shape, np.float32)
        cache.put({text: own.tobytes() for text, own in zip(texts[start:], vectors.astype(np.float16), strict=False)})
    for size in (10_000, 100_000):
        rows[:size].to_csv(file := folder / f"{size}.csv", index=False)
        workspace.import_corpus(ImportSpec(source=file, name=str(size), language="en", split="train"))
        if size == 10_000:
            Encoder(default_encoder(), workspace.store.cache_folder).prepare(ordinary_texts())
        training = command(workspace.folder, "train", "--name", size, "--train", size)
        scoring = command(workspace.folder, "predict", 10_000, file, folder / "out.csv", "--language", "en")
        lines.append(
            dict(zip(("rows", "train s", "train GB", "score s", "score GB"), (size, *training, *scoring), strict=True))
        )
        report(lines[-1:])


def overhead(folder: Path) -> None:
    """The same grid in two fresh workspaces. The workers have one core each, and have run one small grid before."""
    tweets(open_workspace(), 8_000).to_csv(file := folder / "rows.csv", index=False)
    spec, times = (
        GridSpec(name="g", base=RunSpec(train="rows", model="svm", seeds=5), vary={"size": range(2000, 5001, 600)}),
        {},
    )
    with dask_cluster(folder) as (client, _, _):
        for name, address in (("local", None), ("Dask", client.scheduler.address)):
            (workspace := Workspace(folder / name)).change_settings(scheduler=address)
            workspace.import_corpus(ImportSpec(source=file, name="rows", language="en"))
            workspace.run_grid(spec.changed(name="warm", vary={"size": [20, 30, 40, 50]}))
            times[f"{name} s"] = seconds(workspace.run_grid, spec)[0]
            times[f"{name}, one tiny run s"] = seconds(workspace.run_grid, spec.changed(name="t", vary={"size": [60]}))[
                0
            ]
    report([times])


def kills(folder: Path) -> None:
    print("Kills within the work, with nothing lost:", dict(kill_at_random(folder, 100, seed=1)))


def main() -> None:
    for part in (kills, overhead, growth):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            with tempfile.TemporaryDirectory() as folder:
                part(Path(folder))


if __name__ == "__main__":
    main()
