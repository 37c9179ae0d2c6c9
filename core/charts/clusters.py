"""Charts of a clustering."""

import numpy as np
import plotly.graph_objects as go
lazy import pandas as pd

from ..analysis.clusters import Clustering
from ..text.tokens import fold
from .theme import ACCENT, GREY, colours, figure, literal

_HOVER_LINE = 60
_FEW_POINTS = 1_500


def distribution(clustering: Clustering) -> go.Figure:
    """How each group is spread over the clusters, as in figures 4.4 and 4.5 of the thesis."""
    counts = pd.DataFrame([one.mix for one in clustering.clusters]).fillna(0).sort_index(axis=1)
    chart, colour = figure("Cluster", f"Share of each {clustering.against}'s rows"), colours(counts.columns)
    for value in counts.columns:
        shares = counts[value] / counts[value].sum()
        chart.add_bar(
            x=[literal(one.name) for one in clustering.clusters],
            y=shares,
            name=literal(value),
            marker_color=colour[value],
        )
    return chart.update_xaxes(type="category").update_yaxes(tickformat=".0%").update_layout(showlegend=True)


def sweep(clustering: Clustering) -> go.Figure:
    chart, ks = figure("Clusters (k)", "Score"), [scores.k for scores in clustering.sweep]
    for name, field, colour in (("Purity", "purity", ACCENT), ("Inverse purity", "inverse_purity", "#E69F00")):
        for title, source, dash in ((name, field, "solid"), (f"{name} at random", f"random_{field}", "dot")):
            chart.add_scatter(
                x=ks,
                y=[getattr(scores, source) for scores in clustering.sweep],
                name=title,
                line={"color": colour, "dash": dash},
            )
    chart.add_scatter(x=ks, y=[scores.silhouette for scores in clustering.sweep], name="Silhouette", line_color=GREY)
    return chart.update_xaxes(dtick=1)


def point_map(points: pd.DataFrame, method: str, colour_by: str = "cluster", search: str = "") -> go.Figure:
    """Each point carries its row's number, and no more, as custom data, since a selection sends that back."""
    chart = figure(f"{method} 1", f"{method} 2", height=560)
    few = len(points) < _FEW_POINTS
    add = chart.add_scatter if few else chart.add_scattergl  # WebGL is slow to start.
    linked = points.dropna(subset="parent").merge(
        points[["row", "x", "y"]], left_on="parent", right_on="row", suffixes=("", "_parent")
    )
    if len(linked):
        x, y = (linked[[axis, f"{axis}_parent"]].assign(gap=np.nan).to_numpy().ravel() for axis in "xy")
        add(x=x, y=y, mode="lines", line={"color": GREY, "width": 0.6}, name="variant to original", hoverinfo="skip")
    values = points[colour_by].fillna("unlabelled")
    matches = points["text"].map(fold).str.contains(fold(search), regex=False) if search.strip() else None
    order = values.value_counts(sort=True).index.tolist() if colour_by == "cluster" else sorted(values.unique())
    size = 8 if few else 5
    for value, colour in ((value, colours(order)[value]) for value in order):
        part = points[values == value]
        marker = {"color": colour, "size": size, "opacity": 0.75}
        if matches is not None:
            marker |= {
                "opacity": np.where(matches[part.index], 1, 0.08),
                "size": np.where(matches[part.index], size + 4, size),
                "line": {"width": 0},
            }
        hover = np.array([_wrapped(text) for text in part["text"].tolist()], dtype=object)
        add(
            x=part["x"],
            y=part["y"],
            customdata=part["row"].tolist(),
            hovertext=hover,
            hoverinfo="text",
            name=literal(value),
            mode="markers",
            marker=marker,
        )
    bare = {"showticklabels": False, "showgrid": False, "zeroline": False}
    return chart.update_layout(dragmode="lasso", showlegend=True).update_xaxes(**bare).update_yaxes(**bare)


def all_charts(clustering: Clustering, points: pd.DataFrame, method: str) -> list[go.Figure]:
    return [distribution(clustering), *([sweep(clustering)] if clustering.sweep else []), point_map(points, method)]


def _wrapped(text: str) -> str:
    lines, rest = [], " ".join(text[:280].split())
    while len(rest) > _HOVER_LINE:
        cut = rest.rfind(" ", _HOVER_LINE // 2, _HOVER_LINE) + 1 or _HOVER_LINE
        lines.append(rest[:cut])
        rest = rest[cut:]
    return "<br>".join(map(literal, [*lines, rest]))
