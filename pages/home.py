import streamlit as st

from core.base import listed_counts
from core.text.languages import language_name
from pages.widgets.jobs import heading
from pages.widgets.shell import PAGES, page, workspace
from pages.widgets.text import grid, literal

STEPS = {
    "corpora": "Import a file or a public corpus.",
    "augment": "Make variants, and see which may have lost their label.",
    "annotate": "Relabel those at typing speed.",
    "train": "Learn in one language, and test in it or in others.",
    "results": "See whether it helped, beside the baselines.",
    "predict": "Try any text, and see the words that decide.",
    "explore": "Find out why, with clusters and a map.",
    "experiments": "Vary sizes, shots and methods over a grid.",
    "reproduce": "Work out the two papers' tables again.",
}

heading("HateLens", "A workbench for hate-speech detection in languages with few labels.")

steps = list(enumerate(STEPS.items(), 1))
for row in (steps[:3], steps[3:6], steps[6:]):
    for column, (number, (name, what)) in zip(st.columns(3, border=True), row, strict=True):
        column.page_link(page(name), label=f"**{number}. {PAGES[name][0]}**")
        column.caption(what)

st.subheader("In this workspace")
corpora = workspace().corpora()
if any(corpus.synthetic for corpus in corpora):
    literal(
        "The sample corpora are synthetic and model-labelled. They let you try every page; "
        "scores on them mean nothing.",
        "info",
    )
lines = [
    {
        "Corpus": corpus.name,
        "Kind": corpus.description,
        "Language": language_name(corpus.language),
        "Rows": corpus.size(),
        "Training rows": listed_counts(corpus.counts.get("train", {})),
    }
    for corpus in corpora
]
if lines:
    grid(lines)
literal(f"Everything is kept in {workspace().folder}", "small")
