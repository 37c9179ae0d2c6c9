import json
import random
import subprocess
import sys

import numpy as np
import pytest

from core import HateLensError, Workspace
from core.base import ROOT
from core.models import hub
from core.models.encoder import Encoder
from core.specs import TrainSpec
from tests.support import planted, stand_in_server

posix = pytest.mark.skipif(sys.platform == "win32", reason="it forks, and limits the size of files")


@posix
def test_random_kills_lose_nothing_acknowledged(tmp_path):
    done = subprocess.run(
        [sys.executable, "-m", "tests.store.killing", tmp_path, "20"], cwd=ROOT, capture_output=True, text=True
    )
    assert done.stdout.count(": 4") == 5, done.stderr


@posix
def test_a_full_disk_says_so_and_leaves_a_way_on(workspace, tmp_path):
    (tmp_path / "rows.csv").write_text(planted(30_000))
    limit = "import resource, sys; resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, -1))"
    program = f"{limit}; from core.cli import main; sys.exit(main())"
    for line in (
        f"import {tmp_path / 'rows.csv'} --name rows --language en",
        "train --name run --train sample-en sample-es",
    ):
        done = subprocess.run([sys.executable, "-c", program, *line.split()], cwd=ROOT, capture_output=True, text=True)
        assert done.returncode == 2 and "disk" in done.stderr and "Traceback" not in done.stderr, done.stderr
    (job,) = workspace.jobs()
    assert job.status == "failed" and len(workspace.corpora()) == 5 and not list(workspace.folder.glob("models/*"))
    assert workspace.store.value("PRAGMA integrity_check") == "ok"
    assert workspace.wait(workspace.resume(job.id).id).status == "done"


@pytest.mark.parametrize("seed", range(12))
def test_a_damaged_cache_gives_the_same_vectors(tiny_model, tmp_path, seed):
    texts, dice, encoder = (
        [f"note {i}" for i in range(200)],
        random.Random(seed),
        Encoder(str(tiny_model), tmp_path / "cache"),
    )
    expected, content = encoder.encode(texts), bytearray((file := tmp_path / "cache" / "vectors.db").read_bytes())
    at = dice.randrange(len(content)) * (seed > 1)
    content[at : None if seed % 3 == 0 else at + 300] = b"" if seed % 3 == 0 else dice.randbytes(300)
    file.write_bytes(content)
    for _ in range(2):
        np.testing.assert_allclose(encoder.encode(texts), expected, atol=0.02)
    assert encoder.encoded <= 400


def test_a_cache_keeps_to_its_cap_and_a_run_larger_than_it_is_right(workspace):
    expected = workspace.train(TrainSpec(name="roomy", train="sample-en")).evaluations[0].scores["default"]["accuracy"]
    assert workspace.cache_sizes()["vectors"] > 100_000
    workspace.clear_cache("vectors")
    workspace.change_settings(cache_gb=5e-5)
    found = workspace.train(TrainSpec(name="tight", train="sample-en")).evaluations[0].scores["default"]["accuracy"]
    assert found.value == pytest.approx(expected.value, abs=4) and workspace.cache_sizes()["vectors"] < 130_000


def test_two_starters_of_the_same_job_share_it(workspace):
    first, second = workspace, Workspace(workspace.folder)
    job = first.submit(spec := TrainSpec(name="run", train="sample-en", model="svm"))
    assert second.submit(spec).id == job.id and second.wait(job.id).status == "done" and first.run_names() == ["run"]


def test_a_download_cut_short_is_not_taken_for_a_model(tiny_model, tmp_path, monkeypatch):
    files, commit, cut = {file.name: file.read_bytes() for file in tiny_model.iterdir()}, "a" * 40, [True]

    def respond(request):
        name = request.path.partition("?")[0].rpartition("/")[2]
        if "/resolve/" in request.path:
            start = int(request.headers.get("Range", "bytes=0-")[6:].partition("-")[0])
            body = files[name][start:]
            headers = {"X-Repo-Commit": commit, "ETag": name.replace(".", ""), "Content-Length": len(body)}
            short = cut[0] and name.endswith("safetensors")
            if short and start:
                return 410, b""
            return 206 if start else 200, body[: len(body) // 2] if short else body, headers
        listing = [{"type": "file", "path": one, "size": len(body), "oid": commit} for one, body in files.items()]
        about = {"id": "lab/tiny", "sha": commit, "siblings": [{"rfilename": one} for one in files]}
        return 200, json.dumps(listing if "/tree/" in request.path else about).encode()

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    with stand_in_server(respond) as address:
        monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", address)
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr("huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", template)
        with pytest.raises(HateLensError, match="could not be downloaded"):
            hub.model_folder("lab/tiny")
        assert hub.local_folder("lab/tiny") is None and list((tmp_path / "hub").rglob("config.json"))
        cut[0] = False
        assert (hub.model_folder("lab/tiny") / "model.safetensors").read_bytes() == files["model.safetensors"]
