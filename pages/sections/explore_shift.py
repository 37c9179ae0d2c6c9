"""Comparing corpora or splits."""

from functools import partial

import streamlit as st
from pydantic import TypeAdapter

from core.analysis.shift import Shift
from core.base import SPLITS
from core.charts.corpora import phrase_shifts
from core.charts.theme import write_html
from core.specs import ShiftSpec
from pages.widgets.background import soon
from pages.widgets.inputs import download, own_first
from pages.widgets.jobs import QUICK_ROWS, outcome, start, started
from pages.widgets.shell import chart, workspace
from pages.widgets.text import grid, literal


def compare() -> None:
    corpora = own_first()
    sizes = {
        corpus.name + (f":{split}" if split else ""): corpus.size(split)
        for corpus in corpora
        for split in (None, *SPLITS)
        if corpus.size(split)
    }
    first = [f"{corpus.name}:{split}" for corpus in corpora[:1] for split in ("train", "test")]
    st.session_state["sides"] = [side for side in st.session_state.get("sides", first) if side in sizes]
    sides = st.multiselect(
        "Corpora or splits",
        list(sizes),
        key="sides",
        persist_state="session",
        help="Phrases are compared between the first two.",
    )
    if len(sides) < 2:
        st.caption("Choose two or more.")
        return
    spec, key = ShiftSpec(sides=sides), f"shift {sides} {[(corpus.id, corpus.revision) for corpus in corpora]}"
    if not (found := _shift(spec, key, sum(sizes[side] for side in sides))):
        return
    literal(found.summary, "info")
    grid(found.confusion_lines)
    st.caption(
        "Held-out rows, as the mean (SD) of ten draws. The easier the sides are to tell apart, "
        "the less a model of one says about the other."
    )
    st.subheader("Phrases whose share of hate differs most")
    if not found.phrases:
        st.caption("No phrase occurs in ten labelled rows on both sides, or no row is labelled hate.")
        return
    chart(phrase_shifts(found), "A long line is a cue that a model learns on one side and is misled by on the other.")
    grid(found.phrase_lines)
    download("Chart", "phrases.html", lambda path: write_html([phrase_shifts(found)], path))


def _shift(spec: ShiftSpec, key: str, rows: int) -> Shift | None:
    if rows <= QUICK_ROWS:
        return soon("shift", key, partial(workspace().compare_corpora, spec), "Comparing…")
    if not started(key):
        start(spec, key)
    return TypeAdapter(Shift).validate_python(result) if (result := outcome(key)) else None
