"""Killing real work at random moments, for a test and for a benchmark.

Each victim is forked from this warm process, so that the kill falls in the work and not in Python's start.
"""

import os
import random
import signal
import sys
import time
import zipfile
from collections import Counter
from pathlib import Path

from core import Decision, Workspace
from core.jobs import queue, worker
from core.specs import AugmentSpec, ImportSpec, TrainSpec
from tests.support import planted

OLD = Path(__file__).parent.parent / "fixtures" / "workspace-1.zip"
ROWS = 1_500
KINDS = ("import", "augment", "train", "migrate", "decide")


def forked(work, seconds=None):
    """The child's lines of output until it ends, or is killed after so long, and how long that took."""
    (reading, writing), start = os.pipe(), time.monotonic()
    if not (pid := os.fork()):
        try:
            work(lambda line: os.write(writing, f"{line}\n".encode()))
            os._exit(0)
        finally:
            os._exit(1)
    os.close(writing)
    if seconds is not None:
        time.sleep(seconds)
        os.kill(pid, signal.SIGKILL)
    with os.fdopen(reading) as output:
        lines = output.read().split()
    assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) in (0, -signal.SIGKILL)
    return lines, time.monotonic() - start


def as_job(folder, spec):
    """The real queue and worker, within one process."""

    def become_the_worker(store, job_id):
        mark = queue._mark(queue.psutil.Process())
        store.execute("UPDATE jobs SET pid = ?, process_mark = ? WHERE id = ?", [os.getpid(), mark, job_id])

    queue._start_worker = become_the_worker
    sys.argv = ["", str(folder), str(Workspace(folder).submit(spec).id)]
    worker.main()


def one_round(root, kind, name, seconds):
    """Gives whether the work was cut short, and how long it took."""
    folder, source = root / name if kind == "migrate" else root / "workspace", root / "rows.csv"
    spec = {
        "import": ImportSpec(source=source, name=name, language="en"),
        "augment": AugmentSpec(corpus="rows", name=name, copies=1, rate=0.4, flags=False),
        "train": TrainSpec(name=name, train="rows", model="svm"),
    }.get(kind)
    if kind == "migrate":
        zipfile.ZipFile(OLD).extractall(folder)

    def work(say):
        if spec:
            as_job(folder, spec)
        opened = Workspace(folder)
        for row in range(1, 60) if kind == "decide" else ():
            say(opened.decide([Decision(row, "keep")], name))
        say("end")

    said, took = forked(work, seconds)
    opened = Workspace(folder)
    store = opened.store
    assert store.value("PRAGMA integrity_check") == "ok" and not store.value("PRAGMA foreign_key_check")
    assert sum(corpus.size() for corpus in opened.corpora()) == store.value("SELECT count(*) FROM rows")
    assert set(said) - {"end"} <= {batch for (batch,) in store.execute("SELECT batch FROM decisions")}
    if kind == "migrate":
        assert opened.run("svm").hate_share and opened.queue("check").size == 5 and opened.grid_names() == []
    if spec:
        status = next((job.status for job in opened.jobs() if job.spec["name"] == name), "interrupted")
        there = name in (opened.run_names() if kind == "train" else [corpus.name for corpus in opened.corpora()])
        assert status == ("done" if there else "interrupted") and (there or "end" not in said)
        if not there:
            opened.submit(spec, quick=True)
        assert len(opened.predict(name, "a", "en")) if kind == "train" else opened.corpus(name).size() > ROWS / 5
        assert kind != "import" or opened.corpus(name).size() == ROWS
    store.connection.close()
    return "end" not in said, took


def kill_at_random(root, kills, seed=0):
    """Goes on until so many kills have fallen within the work, and counts them by kind."""
    (root / "rows.csv").write_text(planted(ROWS))
    opened, dice, landed = Workspace(root / "workspace"), random.Random(seed), Counter()
    opened.import_corpus(ImportSpec(source=root / "rows.csv", name="rows", language="en"))
    opened.train(TrainSpec(name="warm", train="rows", model="svm"))
    opened.store.connection.close()
    whole = {kind: one_round(root, kind, f"whole-{kind}", None)[1] for kind in KINDS}
    for number in range(20 * kills):
        kind = KINDS[landed.total() % len(KINDS)]
        landed[kind] += one_round(root, kind, f"round-{number}", dice.uniform(0, whole[kind]))[0]
        if landed.total() == kills:
            break
    return landed


if __name__ == "__main__":
    print(dict(kill_at_random(Path(sys.argv[1]), int(sys.argv[2]))))
