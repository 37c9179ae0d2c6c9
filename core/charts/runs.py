"""Charts of a run."""

from collections.abc import Mapping

import plotly.graph_objects as go

from ..registry import MODELS
from ..store.runs import Evaluation
from .theme import ACCENT, GREY, colours, figure, literal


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
    scale = [[0, "#E3F1EF"], [1, "#00695C"]]
    chart.add_heatmap(
        z=evaluation.confusion,
        x=names,
        y=names,
        zmin=0,
        texttemplate="%{z:,.0f}",
        textfont_size=16,
        colorscale=scale,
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
    return chart.update_xaxes(range=[0, 1], tickformat=".0%").update_yaxes(type="category", autorange="reversed")
