"""Pieces of the review loop that several pages offer."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from core.base import free_name
from core.review.cards import Card
from core.specs import BulkSpec, QueueSpec
from core.store.rows import STATUSES

from .background import change
from .jobs import start
from .shell import go, workspace
from .text import Badge, label_badge, marked, risk_badge


def send_to_annotation(
    title: str,
    name: str,
    *,
    primary: bool = False,
    key: str = "",
    rows: Callable[[], list[int]] = list,
    **settings: Any,
) -> None:
    """A button that makes a queue and opens it."""
    if st.button(title, key=f"{title} {key}", icon=":material/edit_note:", type="primary" if primary else "secondary"):
        spec = QueueSpec(name=free_name(name, workspace().queue_names()), rows=rows(), **settings)
        change("Making the queue…", partial(workspace().create_queue, spec), lambda queue: open_queue(queue.name))


def open_queue(name: str) -> None:
    go("annotate", **{"queue": name, "annotate tab": "Work"})


def bulk_button(title: str, spec: BulkSpec, rows: int, **options: Any) -> None:
    if st.button(title, **options):
        start(spec, "bulk", rows=rows, quick=True)


def card_marks(card: Card) -> tuple[dict[str, Any], dict[str, Any]]:
    """The marks on the original, and on the variant."""
    return {"removed": card.removed, "fault": card.faults[0]}, {"added": card.added, "fault": card.faults[1]}


def card_badges(card: Card) -> list[Badge]:
    status = [(STATUSES[card.status], "#00796B")] if card.status else []
    return [label_badge(card.label, card.labels), *([] if card.risk is None else [risk_badge(card.risk)]), *status]


def card_data(card: Card) -> dict[str, Any]:
    """All that the browser is sent of a card."""
    before, after = card_marks(card)
    texts = {"original": card.original and marked(card.original, before), "text": marked(card.text, after)}
    return {
        "row": card.row,
        "label": card.label,
        "labels": card.labels,
        "badges": card_badges(card),
        "reasons": card.reasons,
        **texts,
    }
