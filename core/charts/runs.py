"""Charts of a run."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
lazy import pandas as pd

from ..base import HATE, NOT_HATE
from ..experiments.metrics import reliability
from ..registry import MODELS
from ..store.runs import Evaluation
from .theme import ACCENT, GREY, HEAT, colours, figure, literal

_POINTS = 300


def scores(evaluation: Evaluation) -> go.Figure:
    found = [by_metric["macro_f1"] for by_metric in evaluation.scores.values()]
    chart = figure("Macro-F1, with its 95% interval", "Model", height=280)
    chart.add_bar(
        y=[MODELS[model].title for model in evaluation.scores],
        x=[round(score.value, 1) for score in found],
        orientation="h",
        marker_color=[ACCENT] + [GREY] * (len(found) - 1),
        error_x={
            "color": "#E69F00",
            "array": [score.high - score.value for score in found],
            "arrayminus": [score.value - score.low for score in found],
        },
        texttemplate="%{x:.1f}",
        insidetextanchor="start",
        insidetextfont_color="white",
    )
    return chart.update_xaxes(range=[0, 100]).update_yaxes(autorange="reversed")


def confusion(evaluation: Evaluation, labels: list[str]) -> go.Figure:
    names = list(map(literal, labels))
    chart = figure("Predicted label", "True label", height=280)
    chart.add_heatmap(
        z=evaluation.confusion,
        x=names,
        y=names,
        zmin=0,
        texttemplate="%{z:,.0f}",
        textfont_size=16,
        colorscale=HEAT,
        showscale=False,
    )
    return (
        chart.update_xaxes(type="category")
        .update_yaxes(type="category", autorange="reversed")
        .update_traces(xgap=3, ygap=3)
    )


def probabilities(chances: Mapping[str, float]) -> go.Figure:
    chart, colour = figure("Probability", "Label", height=110 + 36 * len(chances)), colours(chances)
    names, marks = list(map(literal, chances)), [colour[label] for label in chances]
    chart.add_bar(y=names, x=list(chances.values()), orientation="h", marker_color=marks, texttemplate="%{x:.0%}")
    chart.update_traces(textangle=0).update_xaxes(range=[0, 1], tickformat=".0%")
    return chart.update_yaxes(type="category", autorange="reversed")


def precision_recall(predictions: Mapping[str, pd.DataFrame], label: str) -> go.Figure:
    """A curve for each named set of test predictions, with its seeds pooled."""
    chart, colour = figure(f"Recall of {label}", "Precision"), colours(predictions)
    for name, rows in predictions.items():
        hits = (rows.sort_values(f"p_{label}", ascending=False)["label"] == label).to_numpy().cumsum()
        at = np.unique(np.linspace(0, len(hits) - 1, _POINTS).astype(int))
        chart.add_scatter(
            x=hits[at] / max(1, hits[-1]), y=hits[at] / (at + 1), name=literal(name), line_color=colour[name]
        )
    return chart.update_xaxes(range=[0, 1], tickformat=".0%").update_yaxes(range=[0, 1.02], tickformat=".0%")


def calibration(predictions: Mapping[str, pd.DataFrame], label: str) -> go.Figure:
    chart, colour = figure(f"Predicted probability of {label}", "Share that has that label"), colours(predictions)
    chart.add_scatter(x=[0, 1], y=[0, 1], mode="lines", line={"color": GREY, "dash": "dot"}, showlegend=False)
    for name, rows in predictions.items():
        bins, error = reliability(rows[f"p_{label}"].to_numpy(), (rows["label"] == label).to_numpy())
        title = f"{literal(name)}, error {error:.3f}"
        chart.add_scatter(x=bins[0], y=bins[1], name=title, mode="lines+markers", line_color=colour[name])
    return chart.update_xaxes(range=[0, 1], tickformat=".0%").update_yaxes(range=[0, 1.02], tickformat=".0%")


def learning_curves(curves: Sequence[Mapping[str, float]]) -> go.Figure:
    chart, points = figure("Epoch", "Loss", height=280), pd.DataFrame(curves)
    for seed, own in points.groupby("seed"):
        for column, title, colour in (("training_loss", "Training", GREY), ("held_out_loss", "Held out", ACCENT)):
            if column in own:
                marks = {"mode": "lines+markers", "line_color": colour, "legendgroup": title, "showlegend": not seed}
                chart.add_scatter(x=own["epoch"], y=own[column], name=title, **marks)
    return chart.update_xaxes(dtick=max(1, points["epoch"].max() // 10)).update_layout(showlegend=True)


def hatecheck_kinds(by_test: Sequence[Mapping[str, Any]]) -> go.Figure:
    tests = pd.DataFrame(by_test).eval("right = Cases * Accuracy")
    kinds = tests.groupby(["Kind", "Hateful"], as_index=False)[["right", "Cases"]].sum().eval("share = right / Cases")
    chart = figure("Accuracy", "Kind of test", height=120 + 26 * len(kinds))
    for hateful, label in (("yes", HATE), ("no", NOT_HATE)):
        own = kinds[kinds["Hateful"] == hateful]
        name = "Hateful cases" if label == HATE else "Harmless cases"
        chart.add_bar(y=own["Kind"], x=own["share"], orientation="h", name=name, marker_color=colours([])[label])
    chart.update_traces(texttemplate="%{x:.0f}", textangle=0).update_layout(barmode="overlay")
    return chart.update_xaxes(range=[0, 100]).update_yaxes(categoryorder="total descending")
