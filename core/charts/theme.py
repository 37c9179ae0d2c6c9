"""What all charts share: colours, layout, and text that stays text."""

import html
from collections.abc import Iterable
from pathlib import Path

import plotly.graph_objects as go

from ..base import HATE, NOT_HATE
from ..corpora.writing import replacing

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
HATE_COLOUR, NOT_HATE_COLOUR, GREY = "#D55E00", "#0072B2", "#8A939E"
ACCENT = "#00897B"
HEAT = [[0, "#E3F1EF"], [1, "#00695C"]]
_OTHERS = ["#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#8C6BB1", "#B5A800", "#8C564B", "#44AA99", "#882255", "#6677DD"]
_FIXED = {HATE: HATE_COLOUR, NOT_HATE: NOT_HATE_COLOUR, "wrong": HATE_COLOUR, "right": NOT_HATE_COLOUR}
_FIXED |= dict.fromkeys(("unlabelled", "not tested", "Published"), GREY)


def colours(values: Iterable[str]) -> dict[str, str]:
    others = [value for value in dict.fromkeys(values) if value not in _FIXED]
    return _FIXED | {value: _OTHERS[position % len(_OTHERS)] for position, value in enumerate(others)}


def literal(text: object) -> str:
    """Plotly reads tags, and its templates read %{...}."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;")


def figure(x_title: str, y_title: str, height: int = 320) -> go.Figure:
    layout = {
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
        "xaxis": {"title": {"text": literal(x_title)}, "automargin": True},
        "yaxis": {"title": {"text": literal(y_title)}, "automargin": True},
        "legend": {"orientation": "h", "yanchor": "bottom", "y": 1.0, "x": 0, "itemsizing": "constant"},
    }
    return go.Figure(layout=layout)


def chart_html(chart: go.Figure, *, with_library: bool) -> str:
    return str(chart.to_html(full_html=False, include_plotlyjs=with_library, config={"displaylogo": False}))


def to_html(figures: Iterable[go.Figure]) -> str:
    """One page that needs no network."""
    parts = (chart_html(chart, with_library=not position) for position, chart in enumerate(figures))
    return f'<!doctype html><meta charset="utf-8"><title>HateLens charts</title>{"".join(parts)}'


def write_html(figures: Iterable[go.Figure], path: Path) -> None:
    with replacing(path) as draft:
        draft.write_text(to_html(figures), encoding="utf-8")
