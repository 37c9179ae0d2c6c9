"""Starting jobs, and showing them with progress, time left and a cancel button."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from pathlib import Path
from typing import Any

import streamlit as st

from core.base import duration
from core.charts.runs import learning_curves
from core.jobs.queue import Job
from core.specs import Spec

from .background import changes
from .people import role
from .shell import action, chart, guarded, workspace
from .text import literal

QUICK_ROWS = 2_000


def heading(title: str, purpose: str, kinds: Sequence[str] = ()) -> None:
    """A page's title, and its own kinds of job below that. All other jobs are in the sidebar."""
    st.title(title)
    st.caption(purpose)
    if role() != "researcher":
        return
    with st.container():
        with guarded():
            changes()
        _panel(lambda job: job.kind in kinds, in_full=True)
    with st.sidebar:
        _panel(lambda job: job.kind not in kinds)


def start(spec: Spec, key: str, *, rows: int = 0, quick: bool = False, check: bool = True) -> None:
    """Start a job, whose result `outcome(key)` then gives.

    On few `rows`, work that is `quick` since it needs no model is done here, and with `check` bad input is refused
    here. Else it fails the job.
    """
    few = rows <= QUICK_ROWS
    if (earlier := started(key)) and earlier.status == "failed":
        workspace().dismiss(earlier.id)
    with st.spinner("Working…"):
        st.session_state[f"job {key}"] = workspace().submit(spec, quick=quick and few, check=check and few).id
    st.rerun()


def rows_in(names: Iterable[str]) -> int:
    return sum(workspace().corpus(name).size() for name in dict.fromkeys(names))


def workspace_state() -> Hashable:
    """Differs once a corpus or a decision has changed, or a job has ended."""
    opened = workspace()
    corpora = ((corpus.id, corpus.revision) for corpus in opened.corpora())
    return opened.last_decision(), *corpora, *(job.id for job in opened.jobs() if not job.active)


def started(key: str) -> Job | None:
    job_id = st.session_state.get(f"job {key}")
    return workspace().job(job_id) if job_id else None


def outcome(key: str, *, once: bool = False) -> Any:
    job = started(key)
    if not job or job.status != "done":
        return None
    if once:
        del st.session_state[f"job {key}"]
    return job.result


def prepared_download(title: str, spec: Spec, key: str) -> Any:
    """A button that starts a job which writes `spec.out`, and then one for that file. Gives the job's result."""
    path = Path(dict(spec)["out"])
    if (result := outcome(key)) and path.exists():
        st.download_button(
            "Download", path.read_bytes, path.name, icon=":material/download:", on_click="ignore", type="primary"
        )
        return result
    if st.button(title, type="primary"):
        start(spec, key)
    return None


def _panel(wanted: Callable[[Job], bool], *, in_full: bool = False) -> None:
    def shown() -> list[Job]:
        return [job for job in workspace().jobs() if wanted(job) and job.status != "done"]

    active = {job.id for job in shown() if job.active}

    @st.fragment(run_every=0.4 if active else None)
    def panel() -> None:
        jobs = shown()
        if {job.id for job in jobs if job.active} != active:
            st.rerun()
        for job in jobs:
            with st.container(border=in_full, gap="xsmall"), guarded():
                _draw(job, in_full)

    panel()


def _draw(job: Job, in_full: bool) -> None:
    if job.active:
        left = f", about {duration(job.seconds_left)} left" if job.seconds_left else ""
        with st.container(horizontal=True, vertical_alignment="center"):
            literal(f"{job.title} · {job.step or 'Starting'}{left}")
            st.button("Cancel", key=f"cancel {job.id}", on_click=action(workspace().cancel, job.id))
        st.progress(min(1.0, job.share))
        if in_full and job.kind == "train" and (curves := workspace().curves_so_far(job.spec["name"])):
            chart(
                learning_curves(curves), "It stops early when the held-out loss no longer falls.", key=f"curve {job.id}"
            )
        return
    literal(
        f"{job.title}: {job.error or f'{job.status}. Resuming reuses what it had done.'}",
        "error" if job.error else "info",
    )
    with st.container(horizontal=True):
        if st.button("Try again" if job.error else "Resume", key=f"resume {job.id}"):
            again = workspace().resume(job.id).id
            st.session_state.update(
                {
                    key: again
                    for key, value in st.session_state.items()
                    if str(key).startswith("job ") and value == job.id
                }
            )
            st.rerun()
        st.button("Dismiss", key=f"dismiss {job.id}", on_click=action(workspace().dismiss, job.id))
