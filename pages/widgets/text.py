"""Showing users' text. Streamlit reads Markdown nearly everywhere, so all such text goes through `literal`."""

import html
from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from typing import Any

import streamlit as st

from core.charts.theme import GREY, colours
from core.review.flags import RISKY
from core.text.diff import Span, segments

Badge = tuple[str, str]
"""A text and its colour."""


def literal(
    text: str, style: str = "", marks: Mapping[str, Iterable[Span]] | None = None, badges: Iterable[Badge] = ()
) -> None:
    """Show a text as typed and in its own direction. Styles and marks are the `hl-` classes of assets/style.css."""
    front = "".join(
        f'<span class="hl-badge" style="background:{colour}">{html.escape(title)}</span>' for title, colour in badges
    )
    body = "".join(f'<span class="{names}">{html.escape(part)}</span>' for part, names in marked(text, marks or {}))
    role = ' role="alert"' if style == "error" else ""
    st.html(f'<div class="hl-text hl-{style}" dir="auto"{role}>{front}{body}</div>')


def marked(text: str, marks: Mapping[str, Iterable[Span]]) -> list[tuple[str, str]]:
    return segments(text, {f"hl-{name}": spans for name, spans in marks.items()})


def label_badge(label: str | None, labels: Iterable[str]) -> Badge:
    return label or "unlabelled", colours(labels).get(label or "", GREY)


def risk_badge(risk: float) -> Badge:
    return (f"Flagged, risk {risk:.2f}", "#A3336B") if risk >= RISKY else (f"Risk {risk:.2f}", "#66717C")


def grid(lines: Sequence[Mapping[str, Any]] | Any, **options: Any) -> Any:
    """A table. Unlike `st.table`, it shows its cells as they are."""
    return st.dataframe(lines, hide_index=True, placeholder="", **options)


def figures(values: Mapping[str, str], notes: Sequence[str] = ()) -> None:
    """Headline figures side by side, on as many lines as the screen needs. The titles must be our own."""
    with st.container(horizontal=True):
        for (title, value), note in zip_longest(values.items(), notes):
            st.metric(title, value, note, delta_color="off", delta_arrow="off", border=True)
