"""Work that is too long for a click and too short for a job, or whose point is to load a model into this process."""

import sys
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import partial
from threading import Event
from typing import Any

import streamlit as st

from .text import literal

MODEL_LANE = "model"
"""For all that uses the encoder, which takes every core."""
_MOMENT = 0.1


@st.cache_resource(show_spinner=False)
def lane(name: str) -> ThreadPoolExecutor:
    sys.setswitchinterval(0.0005)  # By default, a page beside a busy thread waits 5 ms after each of its queries.
    return ThreadPoolExecutor(1)


def soon[T](
    place: str,
    key: Hashable,
    work: Callable[[], T],
    saying: str = "",
    *,
    on: str = "",
    patience: float = _MOMENT,
    kept: int = 7,
) -> T | None:
    """The result if it is there within a moment. Else None and `saying`, and the page is drawn again later.

    The work is done once for each key, in the lane of its place on the page or the one named by `on`. It must not
    call Streamlit. What an earlier key left waiting in that place is dropped, and what failed is tried again after
    the user's next click. With no `patience`, the work does not compete with the page, and starts once that is drawn.
    """
    futures: dict[Hashable, Future[Any]] = st.session_state.setdefault(f"soon {place}", {})
    if key not in futures:
        overtaken = [one for one, future in futures.items() if future.cancel()]
        for stale in overtaken or list(futures)[: max(0, len(futures) + 1 - kept)]:
            del futures[stale]
        futures[key] = lane(on or place).submit(work if patience else partial(_after, st.session_state["drawn"], work))
    if wait([future := futures[key]], patience).done:
        if future.exception():
            st.session_state["failed"].append((futures, key))
        result: T = future.result()
        return result
    _await(future, saying)
    return None


def change[T](saying: str, work: Callable[[], T], then: Callable[[T], object] = lambda result: None) -> None:
    """A write that a click asks for. If it takes over a moment, the page goes on, and `changes` sees it through."""
    if wait([future := lane("changes").submit(work)], _MOMENT).done:
        then(future.result())
    else:
        st.session_state.setdefault("changes", {})[future] = saying, then
    st.rerun()


def changes() -> None:
    under_way = st.session_state.get("changes", {})
    for future, (saying, then) in list(under_way.items()):
        if future.done():
            del under_way[future]
            then(future.result())
        else:
            _await(future, saying)


@contextmanager
def following() -> Iterator[None]:
    """Around a page: draws it again when something that it left out has arrived."""
    state = st.session_state
    if not state.pop("arrived", False):
        for futures, key in state.get("failed", ()):
            futures.pop(key, None)
        state["failed"] = []
    state["awaited"] = awaited = list[Future[Any]]()
    state["drawn"] = drawn = Event()
    try:
        yield
    finally:
        drawn.set()

    @st.fragment(run_every=0.2)
    def follow() -> None:
        if any(future.done() for future in awaited):
            state["arrived"] = True
            st.rerun()

    if awaited:
        follow()


def _after[T](drawn: Event, work: Callable[[], T]) -> T:
    drawn.wait()
    return work()


def _await(future: Future[Any], saying: str) -> None:
    st.session_state["awaited"].append(future)
    if saying:
        literal(saying, "working")
