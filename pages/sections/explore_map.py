"""The map of the clustered rows, and its lasso."""

import time
from concurrent.futures import Future
from typing import Any

import streamlit as st

from core.analysis.features import Counts, count_words, distinctive_terms
from core.analysis.maps import MIN_UMAP_POINTS, layout
from core.base import counted
from core.charts import clusters as charts
from core.specs import MapSpec
from pages.sections.explore_clusters import clustering
from pages.widgets.background import lane, soon
from pages.widgets.jobs import start, started
from pages.widgets.review import send_to_annotation
from pages.widgets.shell import chart, guarded, workspace
from pages.widgets.text import grid, literal


def point_map() -> None:
    if not (found := clustering()):
        return
    opened = workspace()
    with st.container(horizontal=True):
        ways = {name: name.title() for name in ("cluster", "label", "corpus", "language")} | (
            {"answer": "A run's errors"} if opened.run_names() else {}
        )
        colour = st.selectbox("Colour by", list(ways), format_func=ways.__getitem__)
        run = st.selectbox("Run", opened.run_names()) if colour == "answer" else None
        search = st.text_input("Highlight", placeholder="Any part of a text")
    method = layout(opened.store, found.map).method

    def draw() -> tuple[Any, Any]:
        points, placed_by = opened.map_points(found, run)
        return points, charts.point_map(points, placed_by, colour, search)

    state = (found.key, method, run, colour, search, *(one.name for one in found.clusters), *found.revisions)
    if not (drawn := soon("map", state, draw, "Drawing the map…")):
        return
    points, figure = drawn
    sample = f"A sample of {len(points):,} of the {found.rows:,} clustered rows. " if len(points) < found.rows else ""
    coming = (
        " A UMAP layout takes its place when that job ends."
        if method == "PCA" and len(points) >= MIN_UMAP_POINTS
        else ""
    )
    reading = f"{sample}Near points are alike. Hover to read one, or draw around some to list them.{coming}"
    _lasso(figure, found.map, points, reading)
    if coming and not started(f"map {found.map}"):
        _start_umap(found.map, time.monotonic() + 1)


@st.fragment(run_every=2)
def _start_umap(map_key: str, not_before: float) -> None:
    """On its second call, so that the browser has drawn the first map before the job takes a core."""
    if time.monotonic() > not_before:
        start(MapSpec(map=map_key), f"map {map_key}")


@st.cache_resource(max_entries=2, show_spinner=False)
def _word_counts(map_key: str, _points: Any) -> Future[Counts]:
    """Asked for once the map is drawn, to be ready for the first lasso."""
    return lane("words of the map").submit(count_words, _points)


@st.fragment
def _lasso(figure: Any, map_key: str, points: Any, reading: str) -> None:
    event = chart(figure, reading, on_select="rerun", selection_mode=("lasso", "box"))
    words = _word_counts(map_key, points)
    inside = points["row"].isin([point.get("customdata") for point in event.selection.points]).to_numpy()
    if inside.any():
        literal(
            f"{counted(int(inside.sum()), 'row')}: {' · '.join(distinctive_terms(words.result(), inside))}", "title"
        )
        grid(points.loc[inside, ["text", "label", "cluster", "corpus"]])
        with guarded():
            send_to_annotation("Annotate these", "Map selection", kind="selection", rows=points["row"][inside].tolist)
