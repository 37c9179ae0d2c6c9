from typing import Any

import streamlit as st

from core.base import counted, listed_counts
from core.registry import MODELS
from core.specs import TrainSpec, default_encoder
from core.text.languages import base_language, language_name
from pages.widgets.inputs import new_name, pick_cleaning
from pages.widgets.jobs import heading, outcome, start
from pages.widgets.shell import go, next_step, workspace
from pages.widgets.text import literal

KEPT: dict[str, Any] = {"persist_state": "session"}
VARIANTS = {"all": "All that are not discarded", "unflagged": "Unflagged or reviewed", "reviewed": "Reviewed only"}

heading(
    "Train",
    "Learn from some corpora and test on others. A run goes on if you close the tab or stop the app.",
    ["train"],
)
if finished := outcome("train", once=True):
    go("results", run=finished["name"])

opened = workspace()
corpora = {corpus.name: corpus for corpus in opened.corpora()}
testable = [name for name, corpus in corpora.items() if corpus.kind != "variants"]
for key, options, first in (("train on", corpora, testable[:1]), ("test on", testable, testable[:2])):
    st.session_state[key] = [name for name in st.session_state.get(key, first) if name in options]

learning, testing = st.columns(2, border=True)
with learning:
    train = st.multiselect(
        "Train on", list(corpora), key="train on", help="A set of variants brings its originals along.", **KEPT
    )
    for corpus in map(corpora.__getitem__, train):
        literal(f"{corpus.name}: {listed_counts(corpus.counts.get('train', {})) or 'no training rows'}", "small")
    has_variants = any(corpora[name].kind == "variants" for name in train)
    variants = (
        st.radio("Variants to use", list(VARIANTS), format_func=VARIANTS.__getitem__, horizontal=True)
        if has_variants
        else "all"
    )
with testing:
    test = st.multiselect("Test on", testable, key="test on", placeholder="Their own test splits", **KEPT)
    known = {base_language(corpora[name].language) for name in train}
    for corpus in map(corpora.__getitem__, test):
        setting = "same-language" if base_language(corpus.language) in known else "zero-shot"
        literal(
            f"{corpus.name}: {counted(corpus.size('test'), 'test row')} in {language_name(corpus.language)}, {setting}",
            "small",
        )

with st.container(horizontal=True):
    model = st.selectbox("Model", list(MODELS), format_func=lambda name: MODELS[name].title, key="model", **KEPT)
    name = new_name(
        "Name of the run", " + ".join(train) + (f" to {', '.join(test)}" if test else ""), opened.run_names()
    )

with st.expander("More settings"):
    with st.container(horizontal=True):
        shots = st.number_input("Shots", 0, help="Rows to add from each test corpus's training split.")
        seeds = st.number_input("Seeds", 1, 100, help="How many times to draw the shots.", disabled=not shots)
        test_split = st.selectbox(
            "Score on", ["test", "dev"], help="Choose settings on dev rows, and keep the test rows for the end."
        )
    encoder = st.text_input(
        "Encoder", default_encoder(), help="A Hugging Face name or a folder. It is downloaded on first use."
    )
    cleaning, abbreviations = pick_cleaning(corpora[train[0]].language if train else "en")
    overlap = st.checkbox("Keep training rows whose text is also tested, as the papers do")

if st.button("Start the run", type="primary", disabled=not train):
    settings = {
        "model": model,
        "encoder": encoder,
        "cleaning": cleaning,
        "abbreviations": abbreviations,
        "keep_overlap": overlap,
    }
    start(
        TrainSpec(
            name=name,
            train=train,
            test=test,
            test_split=test_split,
            variants=variants,
            shots=shots,
            seeds=seeds,
            **settings,
        ),
        "train",
    )
next_step("results", "see the results")
