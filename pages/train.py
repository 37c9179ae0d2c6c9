import streamlit as st

from core.specs import TrainSpec
from pages.widgets.inputs import new_name, pick_translator
from pages.widgets.jobs import heading, outcome, rows_in, start
from pages.widgets.run_settings import pick_model, pick_more, pick_rows
from pages.widgets.shell import go, next_step, workspace

TRANSLATE = {None: "Nothing", "train": "The training rows", "test": "The test rows"}

heading(
    "Train",
    "Learn from some corpora and test on others. A run goes on if you close the tab or stop the app.",
    ["train"],
)
if finished := outcome("train", once=True):
    go("results", run=finished["name"])

chosen = pick_rows() | pick_model()
suggestion = " + ".join(chosen["train"]) + (f" to {', '.join(chosen['test'])}" if chosen["test"] else "")
name = new_name("Name of the run", suggestion, workspace().run_names())

with st.expander("More settings"):
    with st.container(horizontal=True):
        chosen["shots"] = st.number_input("Shots", 0, help="Rows to add from each test corpus's training split.")
        chosen["size"] = st.number_input("Training rows", 1, value=None, placeholder="All")
        chosen["translate"] = st.selectbox(
            "Translate", list(TRANSLATE), format_func=TRANSLATE.__getitem__, placeholder="Nothing"
        )
    if chosen["translate"]:
        chosen |= dict(pick_translator())
    chosen |= pick_more(chosen["train"])

if st.button("Start the run", type="primary", disabled=not chosen["train"]):
    start(TrainSpec(name=name, **chosen), "train", rows=rows_in([*chosen["train"], *chosen["test"]]))

next_step("results", "see the results")
