"""Work that is too long for a click and too short for a job, or whose point is to load a model into this process."""

from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Any, TypeVar

import streamlit as st

from .text import literal

T = TypeVar("T")

MODEL_LANE = "model"
"""For all that uses the encoder, which takes every core."""
_KEPT = 6


@st.cache_resource(show_spinner=False)
def lane(name: str) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(1)


def soon(
    place: str, key: Hashable, work: Callable[[], T], saying: str = "", *, on: str = "", patience: float = 0.1
) -> T | None:
    """The result if it is there within a moment. Else None and `saying`, and the page is drawn again later.

    The work is done once for each key, in the lane of its place on the page or the one named by `on`. It must not
    call Streamlit. What an earlier key left waiting in that place is dropped.
    """
    futures: dict[Hashable, Future[Any]] = st.session_state.setdefault(f"soon {place}", {})
    if key not in futures:
        for stale in [one for one, future in futures.items() if future.cancel()] or list(futures)[:-_KEPT]:
            del futures[stale]
        futures[key] = lane(on or place).submit(work)
    if wait([future := futures[key]], patience).done:
        result: T = future.result()
        return result
    st.session_state["awaited"].append(future)
    if saying:
        literal(saying, "working")
    return None


@contextmanager
def following() -> Iterator[None]:
    """Around a page: draws it again when something that `soon` left out has arrived."""
    st.session_state["awaited"] = awaited = list[Future[Any]]()
    yield

    @st.fragment(run_every=0.2)
    def follow() -> None:
        if any(future.done() for future in awaited):
            st.rerun()

    if awaited:
        follow()
