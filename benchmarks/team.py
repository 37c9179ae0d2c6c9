"""Dask's overhead, and random kills."""

import sys
import tempfile
from pathlib import Path

from benchmarks.common import open_workspace, report, seconds, tweets
from core import Workspace
from core.specs import GridSpec, ImportSpec, RunSpec
from tests.store.killing import kill_at_random
from tests.support import dask_cluster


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
    for part in (kills, overhead):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            with tempfile.TemporaryDirectory() as folder:
                part(Path(folder))


if __name__ == "__main__":
    main()
