from functools import partial

import streamlit as st

from core.charts.reports import reproduction_section
from core.papers.published import published_tables
from core.papers.reproducing import COLUMNS
from core.specs import ReproduceSpec
from pages.widgets.background import soon
from pages.widgets.inputs import pick, pick_translator, report_downloads
from pages.widgets.jobs import heading, start, workspace_state
from pages.widgets.shell import chart, workspace
from pages.widgets.text import grid, literal

SCALES = {"quick": "Quick: fewer seeds and epochs for networks", "full": "Full: as published, for a GPU"}

heading(
    "Reproduce", "The two papers' tables, beside ours by the paper's method and by the default model.", ["reproduce"]
)
opened, tables = workspace(), published_tables()
with st.container(horizontal=True):
    name = pick("Table", list(tables), "table", format_func=lambda name: tables[name].heading)
    scale = st.selectbox("Scale", list(SCALES), format_func=SCALES.__getitem__, width=380)

(found,) = opened.reproductions(spec := ReproduceSpec(tables=name, scale=scale))
section = reproduction_section(found)
for sentence in found.lacking:
    literal(sentence, "warning")
literal(section.notes[0], "small")
grid(section.lines, height="content")
for draw in section.charts if any(found.figures.values()) else ():
    chart(*draw())
if found.substitutions:
    with st.expander("Where ours departs from the paper", expanded=True):
        literal("\n".join(f"• {sentence}" for sentence in found.substitutions))

with st.container(border=True):
    columns = st.pills(
        "Work out", list(COLUMNS), format_func=COLUMNS.__getitem__, selection_mode="multi", default=list(COLUMNS)
    )
    if any("translate" in line.settings or "backtranslation" in line.settings.values() for line in found.table.lines):
        spec = spec.changed(**dict(pick_translator()))
    spec = spec.changed(columns=columns or list(COLUMNS))
    plan = soon("plan", (str(spec), workspace_state()), partial(opened.plan_reproduction, spec), "Counting the runs…")
    if columns and plan and plan.runs:
        literal(plan.summary)
    with st.container(horizontal=True):
        possible = columns and (not found.lacking or (plan and plan.runs))
        if st.button("Reproduce this table", type="primary", disabled=not possible):
            start(spec, "reproduce", check=False)
        report_downloads(name, [found])
