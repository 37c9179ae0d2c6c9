import streamlit as st

from core.charts.runs import probabilities
from core.corpora.table import MAX_TEXT_LENGTH
from core.experiments.tables import SYNTHETIC_NOTICE
from core.text.languages import language_name
from pages.widgets.first_run import run_names_or_stop
from pages.widgets.inputs import pick
from pages.widgets.jobs import heading, lane
from pages.widgets.shell import chart, next_step, workspace
from pages.widgets.text import label_badge, literal

UNSURE_BELOW = 0.6

heading("Predict", "Type a text in any language, and get a label with its probability.", ["train"])
opened, names = workspace(), run_names_or_stop()
with st.container(horizontal=True):
    run = opened.run(pick("Run", names, "run"))
    language = st.text_input("Language", placeholder="Detect", help="A tag such as en, es or ar.", width=200)
with st.form("predict", border=False):
    text = st.text_area("Text", max_chars=MAX_TEXT_LENGTH, key="text to predict", persist_state="session")
    st.form_submit_button("Predict", type="primary")

if text and text.strip():
    with st.spinner("Reading the text. The first one loads the model…"):
        result = opened.predict(run.name, text, language or None).iloc[0]
    chances = {label: result[f"p_{label}"] for label in run.labels}
    chance = chances[result["prediction"]]
    with st.container(border=True):
        literal(
            f"{chance:.0%} likely{', so the model is unsure' if chance < UNSURE_BELOW else ''}",
            "title",
            badges=[label_badge(result["prediction"], run.labels)],
        )
        literal(text)
        trained = ", ".join(map(language_name, run.languages))
        literal(
            f"{'Given' if language else 'Detected'} language: {language_name(result['language'])}. "
            f"The model was trained on {trained}.",
            "small",
        )
        chart(
            probabilities(chances),
            "In a language that the model was not trained on, the labels are taken to be equally common.",
        )
else:
    lane("predict").submit(opened.warm_up, run.name)

if run.synthetic:
    literal(SYNTHETIC_NOTICE, "info")
next_step("explore", "explore the clusters")
