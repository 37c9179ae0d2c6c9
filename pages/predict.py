from functools import partial

import streamlit as st

from core.experiments.tables import SYNTHETIC_NOTICE
from pages.sections import predict_many, predict_text
from pages.widgets.first_run import run_names_or_stop
from pages.widgets.inputs import pick
from pages.widgets.jobs import heading
from pages.widgets.shell import next_step, tabs, workspace
from pages.widgets.text import literal

KINDS = ["train", "first run", "predict", "threshold"]

heading("Predict", "Type a text in any language, and get a label with its probability and the reasons.", KINDS)
names = run_names_or_stop()
with st.container(horizontal=True, vertical_alignment="bottom"):
    run = workspace().run(pick("Run", names, "run"))
    language = st.text_input("Language", placeholder="Detect", help="A tag such as en, es or ar.", width=160) or None
    answer = predict_many.pick_answer(run)
tabs(
    "predict tab",
    {
        "One text": partial(predict_text.one_text, run, language, answer),
        "Across languages and runs": partial(predict_text.across, run, language, names),
        "A file or a corpus": partial(predict_many.many, run, language, answer),
    },
)
if run.synthetic:
    literal(SYNTHETIC_NOTICE, "info")
next_step("explore", "explore the clusters")
