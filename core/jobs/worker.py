"""The process that works one job."""

import sys
import time
import traceback
from pathlib import Path

from ..base import collect_rarely, explained
from ..store.database import Store
from .queue import get_job, must_wait
from .tasks import TASKS

_REPORT_SECONDS = 0.3


class _Reporter:
    """Writes progress into the job's row, with the time left of the current step at its pace so far.

    The pace counts from the step's first gain, since what comes before is often the loading of a model.
    """

    def __init__(self, store: Store, job_id: int) -> None:
        self._store, self._job_id = store, job_id
        self._step, self._started, self._reported, self._first_share = "", 0.0, 0.0, 0.0
        self._moving = False

    def __call__(self, step: str, share: float) -> None:
        now = time.monotonic()
        if step != self._step or (not self._moving and share > self._first_share):
            self._moving = step == self._step
            self._step, self._started, self._first_share = step, now, share
        elif now - self._reported < _REPORT_SECONDS:
            return
        self._reported, spent = now, now - self._started
        gained = share - self._first_share
        left = spent * (1 - share) / gained if gained > 0 and spent > 2 else None
        self._store.execute(
            "UPDATE jobs SET step = ?, share = ?, seconds_left = ? WHERE id = ?", [step, share, left, self._job_id]
        )


def main() -> None:
    collect_rarely()
    store, job_id = Store(Path(sys.argv[1])), int(sys.argv[2])
    with store.write():  # Waits until the starter has committed the job.
        job = get_job(store, job_id)
    report = _Reporter(store, job_id)
    while must_wait(store, job_id):
        report("Waiting for an earlier job", 0)
        time.sleep(_REPORT_SECONDS)
    store.execute("UPDATE jobs SET status = 'running' WHERE id = ?", [job_id])
    task = TASKS[job.kind]
    try:
        with store.one_commit():
            result = task.run(store, task.spec(**job.spec), report)
            store.execute("UPDATE jobs SET status = 'done', share = 1, result = ? WHERE id = ?", [result, job_id])
    except Exception as error:
        traceback.print_exc()
        unexpected = (
            f"The job stopped on an unexpected {type(error).__name__}; "
            f"see {store.folder / 'logs' / f'job-{job_id}.log'}."
        )
        message = explained(error) or unexpected
        store.execute("UPDATE jobs SET status = 'failed', error = ? WHERE id = ?", [message, job_id])


if __name__ == "__main__":
    main()
