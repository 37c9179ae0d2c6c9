from typing import Any

import streamlit as st

from core.base import counted, listed_counts
from core.registry import HEAD_PRESETS, MODELS
from core.specs import HeadSpec, TrainSpec, default_encoder
from core.text.languages import base_language, language_name
from pages.widgets.inputs import new_name, pick_cleaning
from pages.widgets.jobs import heading, outcome, start
from pages.widgets.shell import go, next_step, workspace
from pages.widgets.text import literal

KEPT: dict[str, Any] = {"persist_state": "session"}
LAYERS = ["middle", "first", "last", "last4"]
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

head, is_head = HeadSpec(), MODELS[model].is_head
if is_head:
    with st.container(horizontal=True):
        head = HeadSpec(
            layers=st.selectbox(
                "Layers", LAYERS, accept_new_options=True, help="Or type a number. The paper reads the last."
            ),
            preset=st.selectbox(
                "Hyper-parameters",
                list(HEAD_PRESETS),
                list(HEAD_PRESETS).index(head.preset),
                format_func=lambda name: f"{name}: {HEAD_PRESETS[name]}",
            ),
            epochs=st.number_input("Epochs, at most", 1, 1000, head.epochs),
        )

with st.expander("More settings"):
    with st.container(horizontal=True):
        shots = st.number_input("Shots", 0, help="Rows to add from each test corpus's training split.")
        seeds = st.number_input(
            "Seeds", 1, 100, help="How many times to draw the shots, or train a head.", disabled=not (shots or is_head)
        )
        test_split = st.selectbox(
            "Score on", ["test", "dev"], help="Choose settings on dev rows, and keep the test rows for the end."
        )
    encoder = st.text_input(
        "Encoder", default_encoder(), help="A Hugging Face name or a folder. It is downloaded on first use."
    )
    cleaning, abbreviations = pick_cleaning(corpora[train[0]].language if train else "en")
    overlap = st.checkbox("Keep training rows whose text is also tested, as the papers do")

if st.button("Start the run", type="primary", disabled=not train):
    rows = {"train": train, "test": test, "test_split": test_split, "variants": variants, "keep_overlap": overlap}
    texts = {"encoder": encoder, "cleaning": cleaning, "abbreviations": abbreviations}
    start(TrainSpec(name=name, model=model, head=head, shots=shots, seeds=seeds, **rows, **texts), "train")

next_step("results", "see the results")
