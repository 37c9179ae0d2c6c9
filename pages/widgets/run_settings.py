"""The settings of a run, which Train and Experiments share. Each function gives fields of a RunSpec."""

from typing import Any

import streamlit as st

from core.base import counted, listed_counts
from core.registry import HEAD_PRESETS, MODELS
from core.specs import HeadSpec, TuningSpec, default_encoder
from core.text.languages import base_language, language_name

from .inputs import KEPT, own_first, pick_cleaning
from .shell import workspace
from .text import literal

LAYERS = ["middle", "first", "last", "last4"]
VARIANTS = {"all": "All that are not discarded", "unflagged": "Unflagged or reviewed", "reviewed": "Reviewed only"}
_PRICES = {
    "large": "It downloads an encoder of its own, 1.1 GB, and reads texts about four times as slowly as the default.",
    "best": "With the usual encoder it downloads two large ones as well, 3.4 GB, and trains for many minutes.",
}


def pick_rows() -> dict[str, Any]:
    corpora = {corpus.name: corpus for corpus in own_first()}
    testable = [name for name, corpus in corpora.items() if corpus.kind != "variants"]
    showcase = testable[:2] if all(corpus.synthetic for corpus in corpora.values()) else []
    for key, options, first in (("train on", corpora, testable[:1]), ("test on", testable, showcase)):
        st.session_state[key] = [name for name in st.session_state.get(key, first) if name in options]
    learning, testing = st.columns(2, border=True)
    with learning:
        train = st.multiselect(
            "Train on", list(corpora), key="train on", help="A set of variants brings its originals along.", **KEPT
        )
        for corpus in map(corpora.__getitem__, train):
            literal(f"{corpus.name}: {listed_counts(corpus.counts.get('train', {})) or 'no training rows'}", "small")
        chosen: dict[str, Any] = {"train": train}
        if any(corpora[name].kind == "variants" for name in train):
            chosen["variants"] = st.radio(
                "Variants to use", list(VARIANTS), format_func=VARIANTS.__getitem__, horizontal=True
            )
    with testing:
        chosen["test"] = st.multiselect("Test on", testable, key="test on", placeholder="Their own test splits", **KEPT)
        known = {base_language(corpora[name].language) for name in train}
        for corpus in map(corpora.__getitem__, chosen["test"]):
            setting = "same-language" if base_language(corpus.language) in known else "zero-shot"
            rows = counted(corpus.size("test"), "test row")
            literal(f"{corpus.name}: {rows} in {language_name(corpus.language)}, {setting}", "small")
    return chosen


def pick_model() -> dict[str, Any]:
    titles = {name: kind.title for name, kind in MODELS.items()}
    model = st.selectbox("Model", list(titles), format_func=titles.__getitem__, key="model", width=320, **KEPT)
    chosen, kind = dict[str, Any](model=model), MODELS[model]
    if model in _PRICES:
        st.caption(_PRICES[model])
    if kind.settings:
        with st.container(horizontal=True):
            chosen[kind.settings] = _head(kind.reads == "tokens") if kind.settings == "head" else _tuning(model)
    if kind.reads == "word vectors":
        title = "Files of word vectors on this machine, one on each line. Aligned ones as es=FILE."
        chosen["vectors"] = list(
            filter(None, map(str.strip, (st.text_area(title, key="vectors", **KEPT) or "").splitlines()))
        )
    return chosen


def pick_more(train: list[str]) -> dict[str, Any]:
    with st.container(horizontal=True):
        seeds = st.number_input("Seeds", 1, 100, None, placeholder="Ten if cheap and random, else one")
        split = st.selectbox(
            "Score on", ["test", "dev"], help="Choose settings on dev rows, and keep the test rows for the end."
        )
        redeal = st.number_input(
            "Test rows to deal anew",
            2,
            value=None,
            placeholder="Keep the splits",
            help="Balanced, for each seed, as in the thesis.",
        )
    encoder = st.text_input(
        "Encoder", default_encoder(), help="A Hugging Face name or a folder. It is downloaded on first use."
    )
    cleaning, abbreviations = pick_cleaning(workspace().corpus(train[0]).language if train else "en")
    return {
        "seeds": seeds,
        "test_split": split,
        "redeal": redeal,
        "encoder": encoder,
        "cleaning": cleaning,
        "abbreviations": abbreviations,
        "balanced": st.checkbox("Train on equally many rows of each label"),
        "keep_overlap": st.checkbox("Keep training rows whose text is also tested, as the papers do"),
    }


def _head(has_layers: bool) -> HeadSpec:
    usual, about = HeadSpec(), "Or type a number. The paper reads the last."
    return HeadSpec(
        layers=st.selectbox("Layers", LAYERS, accept_new_options=True, help=about) if has_layers else usual.layers,
        preset=st.selectbox(
            "Hyper-parameters",
            list(HEAD_PRESETS),
            list(HEAD_PRESETS).index(usual.preset),
            format_func=lambda name: f"{name}: {HEAD_PRESETS[name]}",
        ),
        epochs=st.number_input("Epochs, at most", 1, 1000, usual.epochs),
    )


def _tuning(model: str) -> TuningSpec:
    usual = TuningSpec()
    return TuningSpec(
        rate=st.number_input("Rate", 1e-7, 1.0, usual.rate, 1e-5, format="%g"),
        hidden_dropout=st.number_input("Hidden dropout", 0.0, 0.9, usual.hidden_dropout, 0.05),
        attention_dropout=st.number_input("Attention dropout", 0.0, 0.9, usual.attention_dropout, 0.05),
        epochs=st.number_input("Epochs, at most", 1, 1000, usual.epochs),
        patience=st.number_input(
            "Patience", 0, 100, usual.patience, help="Epochs without gain. With 0, it never stops early."
        ),
        top=st.number_input("Layers", 1, 48, usual.top) if model == "finetune-top" else usual.top,
    )
