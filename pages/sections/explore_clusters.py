"""Clusters with their scores and tokens."""

from functools import partial

import streamlit as st

from core.analysis.clusters import Cluster, Clustering, is_quick, membership
from core.base import SPLITS, counted, listed_counts
from core.charts import clusters as charts
from core.charts.theme import write_html
from core.corpora.writing import write_table
from core.specs import ClusterSpec
from pages.widgets.background import soon
from pages.widgets.inputs import KEPT, download, own_first
from pages.widgets.jobs import start, started
from pages.widgets.review import send_to_annotation
from pages.widgets.shell import chart, guarded, workspace
from pages.widgets.text import figures, grid, literal

FEATURES = {"tfidf": "TF-IDF words", "wordpiece": "WordPiece counts", "embedding": "Embeddings"}


def clusters() -> None:
    if not (found := clustering()):
        return
    opened = workspace()
    if found.purity is not None:
        figures(
            {"Purity": f"{found.purity:.2f}", "Inverse purity": f"{found.inverse_purity:.2f}"},
            [f"{chance:.2f} at random" for chance in (found.random_purity, found.random_inverse_purity)],
        )
    literal(" ".join(found.readings), "info")
    heaviest = st.toggle("Show the heaviest centroid tokens, as the thesis does, instead of the most distinctive")
    for first in range(0, found.k, 2):
        for position, (column, one) in enumerate(
            zip(st.columns(2, border=True), found.clusters[first : first + 2], strict=False), first
        ):
            with column, guarded():
                _cluster(found, position, one, heaviest)
    if found.purity is not None:
        chart(
            charts.distribution(found),
            "If the clusters matched the groups, each colour would have one tall bar, in a cluster of its own.",
        )
    if found.sweep:
        chart(charts.sweep(found), "Purity rises with k even at random, so read each line against its dotted one.")
    grid([scores.line for scores in found.sweep or [found]])
    with st.container(horizontal=True):
        download(
            "Assignments",
            "clusters.csv",
            lambda path: write_table(opened.assignments(found).drop(columns=["row", "parent"]), path),
        )
        download(
            "Charts",
            "clusters.html",
            lambda path: write_html(charts.all_charts(found, *opened.map_points(found)), path),
        )


def clustering() -> Clustering | None:
    """The settings, and their result: stored, made at once, or left to a job."""
    opened = workspace()
    corpora = {corpus.name: corpus for corpus in own_first()}
    st.session_state["explored"] = [
        name for name in st.session_state.get("explored", list(corpora)[:1]) if name in corpora
    ]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = st.multiselect("Corpora", list(corpora), key="explored", **KEPT)
        k = st.number_input("Clusters (k)", 2, 100, 4, key="k", width=130, **KEPT)
        features = st.selectbox(
            "Features", list(FEATURES), format_func=FEATURES.__getitem__, key="features", width=190, **KEPT
        )
        columns = dict.fromkeys(
            [
                "label",
                "corpus",
                "language",
                "split",
                *(column for name in names for column in corpora[name].extra_columns),
            ]
        )
        against = st.selectbox("Score against", list(columns), key="scored against", width=150, **KEPT)
        with st.popover("More"):
            splits = st.multiselect("Splits", SPLITS, placeholder="All", key="explored splits", **KEPT)
            sweep = st.checkbox("Score every k from 2 to 10", key="sweep", **KEPT)
    if not names:
        return None
    spec = ClusterSpec(
        corpora=names,
        k=k,
        features=features,
        against=against,
        splits=splits,
        sweep=tuple(range(2, 11)) if sweep else (),
    )
    if (found := opened.stored_clustering(spec)) and (found.sweep or not sweep):
        return found
    if is_quick(opened.store, spec):
        key = (spec, *((corpus.id, corpus.revision) for corpus in corpora.values()))
        return soon("cluster", key, partial(opened.cluster, spec), "Clustering…")
    job = started(f"cluster {spec}")
    if st.button("Cluster", type="primary", disabled=bool(job and job.active)):
        start(spec, f"cluster {spec}")
    return None


def _cluster(found: Clustering, position: int, one: Cluster, heaviest: bool) -> None:
    literal(one.name, "title")
    literal(f"{counted(one.size, 'row')}{': ' if one.mix else ''}{listed_counts(one.mix)}", "small")
    literal(" · ".join(one.centroid_tokens if heaviest else one.top_tokens))
    more = st.expander("Typical texts, naming and annotation", key=f"cluster {position}", on_change="rerun")
    if not more.open:
        return
    with more:
        for text in one.typical:
            literal(text, "info")
        name = st.text_input("Name", one.name, key=f"name {found.key} {position} {one.name}")
        if name != one.name:
            workspace().name_cluster(found, position, name)
            st.rerun()
        send_to_annotation(
            "Annotate this cluster", one.name, key=str(position), kind="selection", rows=lambda: _members(found, one)
        )


def _members(found: Clustering, one: Cluster) -> list[int]:
    names = membership(workspace().store, found)
    return list(names.index[names == one.name].tolist())
