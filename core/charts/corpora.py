"""Charts of corpora and of sets of variants."""

from collections.abc import Sequence

import plotly.graph_objects as go

from ..analysis.shift import Shift
from ..base import SPLITS
from ..review.previews import SweepPoint
from ..store.corpora import Corpus
from .theme import ACCENT, GREY, colours, figure, literal

_PHRASES = 15


def balance(corpus: Corpus) -> go.Figure:
    chart, colour = figure("Rows", "Split", height=230), colours(corpus.labels)
    splits = [split for split in SPLITS if corpus.size(split)]
    for label in [*corpus.labels, ""]:
        if any(counts := [corpus.counts[split].get(label, 0) for split in splits]):
            name = label or "unlabelled"
            chart.add_bar(
                y=splits,
                x=counts,
                name=literal(name),
                orientation="h",
                marker_color=colour[name],
                texttemplate="%{x:,}",
            )
    return chart.update_layout(barmode="stack", showlegend=True, legend_traceorder="normal").update_yaxes(
        autorange="reversed"
    )


def strengths(points: Sequence[SweepPoint]) -> go.Figure:
    chart = figure("Diversity: share of words changed", "Validity: share not flagged")
    chart.add_scatter(
        x=[point.diversity for point in points],
        y=[point.validity for point in points],
        text=[f"{point.rate:g}" for point in points],
        mode="lines+markers+text",
        textposition="top center",
        line_color=ACCENT,
        cliponaxis=False,
    )
    return chart.update_xaxes(tickformat=".0%", rangemode="tozero").update_yaxes(tickformat=".0%", range=[0, 1.08])


def phrase_shifts(shift: Shift) -> go.Figure:
    phrases = shift.phrases[:_PHRASES]
    names = [literal(one.phrase) for one in phrases]
    chart = figure("Share of hate among the rows that hold it", "Phrase", height=130 + 26 * len(phrases))
    links = {
        "x": [x for one in phrases for x in (*one.hate, None)],
        "y": [y for name in names for y in (name, name, None)],
    }
    chart.add_scatter(**links, mode="lines", line_color=GREY, showlegend=False, hoverinfo="skip")
    for position, (side, colour) in enumerate(zip(shift.sides, (ACCENT, "#E69F00"), strict=False)):
        chart.add_scatter(
            x=[one.hate[position] for one in phrases],
            y=names,
            name=literal(side),
            mode="markers",
            marker={"size": 11, "color": colour},
        )
    return chart.update_xaxes(tickformat=".0%", range=[-0.03, 1.03]).update_yaxes(type="category", autorange="reversed")
