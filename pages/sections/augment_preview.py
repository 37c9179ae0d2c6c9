"""One text and every method side by side. What is slow follows in the background."""

from functools import partial

import streamlit as st

from core import HateLensError, RowFilter
from core.augment.base import Variant
from core.augment.sets import outcome
from core.registry import METHODS
from core.specs import DownloadSpec, MethodSpec
from core.text.diff import changed_spans
from core.text.languages import language_name
from pages.widgets.background import MODEL_LANE, soon
from pages.widgets.inputs import KEPT, pick_corpus, pick_translator
from pages.widgets.jobs import start
from pages.widgets.shell import guarded, workspace
from pages.widgets.text import label_badge, literal, risk_badge


def preview() -> None:
    opened = workspace()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        corpus = pick_corpus(kinds=("corpus", "translation"))
        last, first = max(1, corpus.size("train")), _telling_row(corpus.name)
        number = st.number_input("Training row", 1, last, first, key=f"row {corpus.id}", width=150, **KEPT)
        own = st.text_input("Or a text of your own", max_chars=2000)
    rows = opened.rows_by_id(opened.browse(corpus.name, RowFilter(splits=("train",)), 1, number - 1)[0].index).fillna(
        {"label": ""}
    )
    if rows.empty and not own:
        raise HateLensError("This corpus has no training rows; type a text of your own.")
    text, label, language = (
        (own, None, corpus.language) if own else (rows["text"][0], rows["label"][0] or None, rows["language"][0])
    )
    with st.container(border=True):
        literal(text, "title")
        literal("", badges=[label_badge(label, corpus.labels)])

    ready = opened.encoder_is_ready()
    if not ready:
        st.caption(
            "So far only the word lists flag these variants. The other flags need the encoder, "
            "about 1.1 GB on first use."
        )
        if st.button("Get the encoder ready"):
            start(DownloadSpec(), "download")
    board = st.container()
    shared = shared_settings()

    names = list(METHODS)
    for line in (names[:3], names[3:]):
        for column, name in zip(board.columns(3, border=True), line, strict=True):
            with column:
                st.markdown(f"**{METHODS[name].title}**", help=METHODS[name].about)
                body = st.container(gap="xsmall")
                spec = method_settings(name, shared)
                if METHODS[name].instant or st.toggle(
                    "Try it", key=f"try {name}", help="May download a model, or use the translator below."
                ):
                    work = partial(opened.preview, corpus.name, spec, text, label, language)
                    key = (corpus.id, spec, text, label, str(opened.word_lists(language)))
                    with body, guarded("small"):
                        if variant := soon(name, key, work, "Working…", patience=0.03):
                            _show(name, text, label, language, variant, ready)


def shared_settings() -> MethodSpec:
    with st.expander("Protection, translator and seed"):
        protect = st.toggle(
            "Protect negations, target groups, mentions and links",
            True,
            key="protect",
            help="Off is as published.",
            **KEPT,
        )
        with st.container(horizontal=True):
            words = st.text_input(
                "Also protect", placeholder="Words or phrases, with commas between", key="protected", **KEPT
            )
            pivots = st.text_input("Pivot languages", placeholder="Random, or such as: fr, de", key="pivots", **KEPT)
            seed = st.number_input("Seed", 0, 2**31 - 1, key="augment seed", **KEPT)
        translator = pick_translator()
    phrases, tags = ([part.strip() for part in (typed or "").split(",") if part.strip()] for typed in (words, pivots))
    return MethodSpec(protect=protect, protected_words=phrases, pivots=tags, seed=seed, **translator.model_dump())


def method_settings(name: str, shared: MethodSpec) -> MethodSpec:
    default = METHODS[name].rate
    return shared.changed(
        method=name, rate=default and st.slider("Strength", 0.0, 1.0, default, 0.05, key=f"rate {name}", **KEPT)
    )


def _telling_row(corpus: str) -> int:
    """The longest of the first training rows, since a short text often comes back unchanged."""
    lengths = workspace().browse(corpus, RowFilter(splits=("train",)), 60)[0]["text"].str.len()
    return int(lengths.argmax()) + 1 if len(lengths) else 1


def _show(name: str, text: str, label: str | None, language: str, variant: Variant, ready: bool) -> None:
    if problem := outcome(text, variant):
        literal(f"No variant: {problem}.", "small")
    else:
        assess = partial(workspace().assess, [(text, variant.text, label)], language)
        key = (text, variant.text, label)
        full = soon(f"flags of {name}", key, assess, on=MODEL_LANE, patience=0) if ready else None
        found = (full or assess(models=False))[0]
        removed, added = changed_spans(text, variant.text)
        faults = found.reasons[:1]
        literal(
            text, "small", {"removed": removed, "fault": [span for reason in faults for span in reason.original_spans]}
        )
        literal(
            variant.text, marks={"added": added, "fault": [span for reason in faults for span in reason.variant_spans]}
        )
        literal(
            " ".join(reason.message for reason in found.reasons) + (" Checking…" if ready and not full else ""),
            "small",
            badges=[risk_badge(found.risk)],
        )
    if variant.pivot_language and variant.pivot_text:
        literal(f"Through {language_name(variant.pivot_language)}:\n{variant.pivot_text}", "small")
