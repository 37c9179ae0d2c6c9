"""Jobs: rows in the workspace's database, each worked by a process of its own that outlives its starter."""

import json
import os
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import psutil

from ..base import ROOT, HateLensError, Progress, silent
from ..specs import Spec
from ..store.database import Store
from .tasks import TASKS, task_of

ACTIVE = ("queued", "running")
_POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Job:
    id: int
    kind: str
    title: str
    spec: dict[str, Any]
    status: str
    """queued, running, done, failed, cancelled, or interrupted if its process died."""
    step: str
    share: float
    seconds_left: float | None
    result: Any
    error: str | None

    @property
    def active(self) -> bool:
        return self.status in ACTIVE


def check(store: Store, spec: Spec) -> None:
    """Refuse what `submit` would."""
    task_of(spec)[1].check(store, spec)


def submit(store: Store, spec: Spec, *, quick: bool = False, check: bool = True) -> Job:
    """Start a job, or give the same job if it is under way. Bad input is refused here, and leaves no trace.

    A quick job is done before this returns, in this process. Checking may read every row; without `check` this
    returns at once, and bad input fails the job.
    """
    kind, task = task_of(spec)
    with store.one_commit():
        if same := _under_way(store, kind, spec):
            return same
        if check:
            task.check(store, spec)
        result = task.run(store, spec, silent) if quick else None
        with store.write():
            if not quick and (same := _under_way(store, kind, spec)):
                return same
            job_id = store.value(
                "INSERT INTO jobs (kind, title, spec, heavy, status, result, dismissed, created_at)"
                " VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
                [
                    kind,
                    task.title.format(**dict(spec)),
                    spec.model_dump_json(),
                    task.heavy,
                    "done" if quick else "queued",
                    result,
                    quick,
                    time.time(),
                ],
            )
            if not quick:
                _start_worker(store, job_id)
    return get_job(store, job_id)


def get_job(store: Store, job_id: int) -> Job:
    row = store.execute("SELECT * FROM jobs WHERE id = ?", [job_id]).fetchone()
    if row is None:
        raise HateLensError(f"There is no job {job_id}.")
    return _job(store, row)


def list_jobs(store: Store) -> list[Job]:
    """Jobs that have not been dismissed, the newest first."""
    return [
        _job(store, row)
        for row in store.execute("SELECT * FROM jobs WHERE NOT dismissed ORDER BY id DESC LIMIT 100").fetchall()
    ]


def cancel(store: Store, job_id: int) -> Job:
    """Stop a job at once. A job commits its result together with its status, so it is either done or leaves nothing."""
    row = store.execute("SELECT * FROM jobs WHERE id = ?", [job_id]).fetchone()
    if row and row["status"] in ACTIVE:
        with suppress(psutil.Error):
            if worker := _worker(row):
                for process in (*worker.children(recursive=True), worker):
                    process.kill()
        store.execute("UPDATE jobs SET status = 'cancelled' WHERE id = ? AND status != 'done'", [job_id])
    return get_job(store, job_id)


def resume(store: Store, job_id: int) -> Job:
    """Start a job that did not finish again. What it had encoded or translated is still cached."""
    job = get_job(store, job_id)
    if job.active or job.status == "done":
        return job
    again = submit(store, TASKS[job.kind].spec(**job.spec))
    dismiss(store, job_id)
    return again


def dismiss(store: Store, job_id: int) -> None:
    store.execute(f"UPDATE jobs SET dismissed = 1 WHERE id = ? AND status NOT IN {ACTIVE}", [job_id])


def wait(store: Store, job_id: int, progress: Progress = silent) -> Job:
    """Wait until a job is done, or raise what stopped it."""
    while (job := get_job(store, job_id)).active:
        progress(job.step or "Starting", job.share)
        time.sleep(_POLL_SECONDS)
    if job.status != "done":
        raise HateLensError(job.error or f"The job was {job.status}; start it again to go on from where it stopped.")
    return job


def must_wait(store: Store, job_id: int) -> bool:
    """Heavy jobs take turns, since two at once would each run at half speed in twice the memory."""
    query = (
        f"SELECT * FROM jobs WHERE heavy AND status IN {ACTIVE} AND id < ?1 AND (SELECT heavy FROM jobs WHERE id = ?1)"
    )
    return any(_job(store, row).active for row in store.execute(query, [job_id]).fetchall())


def _under_way(store: Store, kind: str, spec: Spec) -> Job | None:
    for job in (job for job in list_jobs(store) if job.active and job.kind == kind):
        if job.spec == spec.model_dump(mode="json"):
            return job
        if "name" in job.spec and job.spec["name"] == dict(spec)["name"]:
            raise HateLensError("A job under way is about to take that name; wait for it, or choose another name.")
    return None


def _start_worker(store: Store, job_id: int) -> None:
    search_path = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    (logs := store.folder / "logs").mkdir(exist_ok=True)
    with (logs / f"job-{job_id}.log").open("wb") as log:
        worker = subprocess.Popen(
            [sys.executable, "-P", "-m", "core.jobs.worker", str(store.folder), str(job_id)],
            env=os.environ | {"PYTHONPATH": search_path},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0)
            | getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
    store.execute(
        "UPDATE jobs SET pid = ?, process_mark = ? WHERE id = ?",
        [worker.pid, _mark(psutil.Process(worker.pid)), job_id],
    )
    threading.Thread(target=worker.wait, daemon=True).start()


def _mark(process: psutil.Process) -> str:
    """When a process started. Linux counts that from boot, and moves the boot time whenever the clock is set."""
    return f"{process.create_time() - (psutil.boot_time() if psutil.LINUX else 0):.2f}"


def _worker(row: sqlite3.Row) -> psutil.Process | None:
    with suppress(psutil.Error):
        process = psutil.Process(row["pid"])
        if _mark(process) == row["process_mark"] and process.status() != psutil.STATUS_ZOMBIE:
            return process
    return None


def _job(store: Store, row: sqlite3.Row) -> Job:
    status = row["status"]
    if status in ACTIVE and not _worker(row):
        row = store.execute("SELECT * FROM jobs WHERE id = ?", [row["id"]]).fetchone()  # It may have just finished.
        status = "interrupted" if row["status"] in ACTIVE else row["status"]
    spec, result = json.loads(row["spec"]), json.loads(row["result"] or "null")
    return Job(
        row["id"],
        row["kind"],
        row["title"],
        spec,
        status,
        row["step"],
        row["share"],
        row["seconds_left"],
        result,
        row["error"],
    )
