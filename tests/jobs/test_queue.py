import json
import os
import subprocess
import sys
import threading
from urllib.parse import parse_qs, urlparse

import psutil
import pytest

from core import HateLensError
from core.base import ROOT
from core.specs import ImportSpec, TrainSpec, TranslateSpec
from tests.support import add, stand_in_server, until


@pytest.fixture
def held(workspace):
    """A translation job held at its second text, the texts that it has asked for, and the event that frees it."""
    add(workspace, "text,label\none,1\ntwo,0", split="train")
    asked, free = [], threading.Event()

    def respond(request):
        asked.append(text := parse_qs(urlparse(request.path).query)["q"][0])
        if text == "two":
            free.wait(60)
        return 200, json.dumps({"translatedText": f"{text} es"}).encode()

    with stand_in_server(respond) as address:
        job = workspace.submit(
            TranslateSpec(corpus="c", name="es", target="es", translator="libre", translator_url=address)
        )
        until(lambda: "two" in asked)
        yield job, asked, free
        free.set()


def worker(workspace, job):
    return workspace.store.value("SELECT pid FROM jobs WHERE id = ?", [job.id])


def test_a_job_outlives_the_process_that_started_it(workspace):
    spec = "specs.TrainSpec(name='run', train='sample-en', model='svm')"
    code = f"from core import Workspace, specs; Workspace().submit({spec})"
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)
    (job,) = workspace.jobs()
    assert workspace.wait(job.id).result["name"] == "run" and workspace.run_names() == ["run"]


def test_cancelling_stops_the_work_and_frees_the_next_job(workspace, held):
    job, _, _ = held
    assert (workspace.job(job.id).step, workspace.job(job.id).share) == ("Translating English into Spanish", 0.5)
    assert workspace.submit(TranslateSpec(**job.spec)).id == job.id
    second = workspace.submit(TrainSpec(name="run", train="sample-en", model="majority"))
    until(lambda: workspace.job(second.id).step == "Waiting for an earlier job")
    assert workspace.cancel(job.id).status == "cancelled"
    until(lambda: not psutil.pid_exists(worker(workspace, job)))
    assert workspace.wait(second.id).status == "done" and "es" not in [one.name for one in workspace.corpora()]


def test_a_killed_job_says_so_and_resumes_from_its_cache(workspace, held):
    job, asked, free = held
    os.kill(worker(workspace, job), 9)
    with pytest.raises(HateLensError, match="was interrupted"):
        workspace.wait(job.id)
    free.set()
    workspace.wait(workspace.resume(job.id).id)
    assert workspace.rows("es")["text"].tolist() == ["one es", "two es"] and asked.count("one") == 1


def test_a_failed_job_gives_its_one_sentence(workspace, tmp_path):
    job = workspace.submit(ImportSpec(source=tmp_path / "none.csv", name="c", language="en"))
    with pytest.raises(HateLensError, match=r"none\.csv does not exist\.$"):
        workspace.wait(job.id)


def test_bad_input_is_refused_at_once_or_else_by_its_job(workspace):
    spec = TrainSpec(name="run", train="sample-en", size=9999)
    with pytest.raises(HateLensError, match="9,999") as refusal:
        workspace.submit(spec)
    assert not workspace.jobs()
    with pytest.raises(HateLensError) as failure:
        workspace.wait(workspace.submit(spec, check=False).id)
    assert str(failure.value) == str(refusal.value) and not workspace.run_names()
