import shutil

import numpy as np
import pandas as pd
import pytest

from core import HateLensError, Workspace
from core.models.encoder import Encoder
from core.specs import GridSpec, PredictSpec, RunSpec, TrainSpec
from tests.support import dask_cluster, free_port, planted, until


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with dask_cluster(tmp_path_factory.mktemp("dask")) as started:
        yield started


def busy(client):
    return [address for address, tasks in client.run(lambda dask_worker: len(dask_worker.active_keys)).items() if tasks]


def test_encoding_and_scoring_equal_the_local_ones_without_a_shared_disk(workspace, cluster, tiny_model, tmp_path):
    (client, folders, _), texts = cluster, [f"note {i}" for i in range(1500)]
    (tmp_path / "in.csv").write_text(planted(2500))
    workspace.train(TrainSpec(name="run", train="sample-en", encoder=shutil.copytree(tiny_model, tmp_path / "own")))
    spec = PredictSpec(run="run", source=tmp_path / "in.csv", out=tmp_path / "remote.csv", language="en")
    workspace.change_settings(scheduler=client.scheduler.address)
    remote = Encoder(str(tiny_model), workspace.store.cache_folder, instruction="grumble: ").encode(texts)
    # The first shard is taken when the files have been packed. From then on, the workers cannot find the originals.
    with pytest.MonkeyPatch.context() as patch:
        submit = type(client).submit

        def hiding(self, function, *arguments, **options):
            if function is not bytes and (tmp_path / "own").exists():
                (tmp_path / "own").rename(tmp_path / "hidden")
            return submit(self, function, *arguments, **options)

        patch.setattr(type(client), "submit", hiding)
        workspace.predict_file(spec)
    (tmp_path / "hidden").rename(tmp_path / "own")
    assert any(list(folder.rglob("vectors.db")) for folder in folders)
    workspace.change_settings(scheduler=None)
    workspace.predict_file(spec.changed(out=tmp_path / "local.csv"))
    local = Encoder(str(tiny_model), tmp_path / "c" / "c", instruction="grumble: ").encode(texts)
    np.testing.assert_allclose(remote, local, atol=0.02)
    pd.testing.assert_series_equal(
        *(pd.read_csv(tmp_path / name)["p_hate"] for name in ("remote.csv", "local.csv")), atol=0.01
    )


def test_cancelling_stops_the_workers(workspace, cluster):
    client = cluster[0]
    workspace.change_settings(scheduler=client.scheduler.address)
    endless = RunSpec(train="sample-en", model="finetune", seeds=5, tuning={"epochs": 1000, "patience": 0})
    job = workspace.submit(GridSpec(name="long", base=endless, vary={"size": [100, 200]}))
    until(lambda: len(busy(client)) == 2)
    assert workspace.cancel(job.id).status == "cancelled"
    until(lambda: not busy(client))


def test_a_grid_equals_the_local_one_though_a_worker_is_killed(workspace, cluster, tmp_path):
    client, _, workers = cluster
    spec = GridSpec(name="grid", base=RunSpec(train="sample-en", model="svm"), vary={"size": range(30, 200, 30)})
    workspace.change_settings(scheduler=client.scheduler.address)
    job = workspace.submit(spec)
    pid = client.run(lambda: __import__("os").getpid())[until(lambda: busy(client))[0]]
    next(worker for worker in workers if worker.pid == pid).kill()
    workspace.wait(job.id)
    assert workspace.grid("grid").lines == Workspace(tmp_path / "local").run_grid(spec).lines


def test_a_scheduler_that_is_not_there_is_named(workspace, monkeypatch):
    monkeypatch.setattr("core.spread.CONNECT_SECONDS", 0.2)
    workspace.change_settings(scheduler=f"tcp://127.0.0.1:{free_port()}")
    with pytest.raises(HateLensError, match="No Dask scheduler answers"):
        workspace.run_grid(GridSpec(name="g", base=RunSpec(train="sample-en", model="svm"), vary={"size": [20]}))
