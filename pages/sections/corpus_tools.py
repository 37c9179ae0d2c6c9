"""Changing what corpora there are: samples, merges, new splits, exports, renaming and deleting."""

from functools import partial

import streamlit as st

from core.base import SPLITS, listed_counts
from core.corpora.scratch import scratch_file
from core.corpora.writing import FORMATS
from core.specs import DeriveSpec, ExportSpec
from core.store.corpora import Corpus
from pages.widgets.background import change
from pages.widgets.inputs import download, new_name, own_first, pick_corpus, pick_phrases
from pages.widgets.jobs import QUICK_ROWS, outcome, prepared_download, rows_in, start
from pages.widgets.shell import go, guarded, workspace
from pages.widgets.text import literal


def derive() -> None:
    if made := outcome("derive", once=True):
        literal(
            f"Made {made['name']}. "
            + " ".join(f"{split}: {listed_counts(labels)}." for split, labels in made["counts"].items()),
            "success",
        )
    corpora = {corpus.name: corpus for corpus in own_first() if corpus.kind != "variants"}
    sources = st.multiselect(
        "Corpora to take rows from",
        list(corpora),
        list(corpora)[:1],
        help="Several are merged, and each row keeps its source.",
    )
    resplit = st.toggle("Deal the rows into new splits", help="Otherwise each row keeps its split.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        size = st.number_input("Rows to draw" if resplit else "Training rows to draw", 1, value=None, placeholder="All")
        seed = st.number_input("Seed", 0, 2**31 - 1)
        balanced = st.checkbox("Equally many of each label")
    proportions = group = phrases = None
    splits: list[str] = list(SPLITS)
    if resplit:
        with st.container(horizontal=True):
            proportions = [
                st.number_input(f"Share of {split}", 0, value=share)
                for split, share in zip(SPLITS, (70, 10, 20), strict=True)
            ]
            columns = dict.fromkeys(column for name in sources for column in corpora[name].extra_columns)
            group = st.selectbox("Keep together by", list(columns), None, placeholder="Duplicates and families")
        splits = st.multiselect("Splits to take rows from", splits, splits)
        if st.checkbox(
            "Stratify on key phrases too", help="On HatEval's English set, with shares 9, 1 and 3, this gives EN-S."
        ):
            phrases = pick_phrases()
    name = new_name(
        "Name of the new corpus", " + ".join(sources) + (f" {size}" if size else " resplit" if resplit else " copy")
    )
    if st.button("Make the corpus", type="primary", disabled=not sources):
        spec = DeriveSpec(
            name=name,
            sources=sources,
            splits=splits,
            size=size,
            balanced=balanced,
            resplit=proportions,
            group=group,
            phrases=phrases,
            seed=seed,
        )
        start(spec, "derive", rows=rows_in(sources), quick=True)


def manage() -> None:
    corpus = pick_corpus()
    for column, draw in zip(st.columns(3, border=True), (_export, _rename, _delete), strict=True):
        with column, guarded():
            draw(corpus)


def _export(corpus: Corpus) -> None:
    st.subheader("Export")
    name, opened = corpus.name + st.selectbox("Format", list(FORMATS), format_func=FORMATS.__getitem__), workspace()
    key = f"export {corpus.id} {corpus.revision} {name}"
    if corpus.size() <= QUICK_ROWS:
        download("Download", name, lambda path: opened.export(ExportSpec(corpus=corpus.name, out=path)))
    else:
        out = scratch_file(opened.folder, name, key.encode())
        prepared_download("Prepare the file", ExportSpec(corpus=corpus.name, out=out), key)
    st.caption("With the original and final labels, each vote, lineage and extra columns.")


def _rename(corpus: Corpus) -> None:
    st.subheader("Rename")
    name = st.text_input("New name", corpus.name).strip()
    if st.button("Rename", disabled=name == corpus.name):
        workspace().rename_corpus(corpus.name, name)
        go("corpora", corpus=name)
    st.caption("Its sets, decisions and runs stay linked to it.")


def _delete(corpus: Corpus) -> None:
    st.subheader("Delete")
    literal(f"This {workspace().dependants(corpus.name)}.")
    if st.button("Delete", disabled=not st.checkbox("I am sure", key=f"sure {corpus.id}")):
        change("Deleting the corpus…", partial(workspace().delete_corpus, corpus.name))
