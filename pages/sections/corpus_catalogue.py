"""Fetching a public corpus."""

import os

import streamlit as st

from core.base import MIRROR_VARIABLE
from core.corpora.catalogue import catalogue
from core.specs import FetchSpec
from core.text.languages import language_name
from pages.sections.corpus_import import show_report
from pages.widgets.jobs import outcome, start
from pages.widgets.shell import workspace
from pages.widgets.text import literal


def from_catalogue() -> None:
    for report in (outcome("fetch") or {}).get("imports", ()):
        show_report(report)
    entries = catalogue()
    name = st.selectbox(
        "Public corpus",
        list(entries),
        format_func=lambda name: f"{entries[name].title} ({language_name(entries[name].language)})",
        width=420,
    )
    entry = entries[name]
    with st.container(border=True):
        for title, fact in (("Hate means", entry.definition), ("Licence", entry.licence), ("Cite", entry.citation)):
            literal(f"{title}: {fact}")
    if entry.file is None:
        literal(f"This corpus is not public: {entry.ask}. Then import the files with the preset {entry.title}.", "info")
        return
    mirror = st.text_input(
        "Mirror",
        os.environ.get(MIRROR_VARIABLE, ""),
        placeholder="None: download from the authors",
        help="A folder or an address.",
        width=420,
    )
    leave_out = entry.offensive and st.checkbox("Leave out the offensive rows, rather than count them as not hate")
    here = any(corpus.name == name for corpus in workspace().corpora())
    if st.button("Already in this workspace" if here else f"Fetch {entry.rows:,} rows", type="primary", disabled=here):
        start(FetchSpec(name=name, mirror=mirror or None, drop=entry.offensive if leave_out else ()), "fetch")
