"""Around the card: making queues, agreement, history, and what the review found."""

from datetime import datetime
from functools import partial
from typing import Any

import streamlit as st

from core import RowFilter
from core.base import counted
from core.review.selection import QUEUE_KINDS
from core.specs import BulkSpec, QueueSpec
from pages.widgets.background import soon
from pages.widgets.inputs import annotator, new_name, pick_corpus
from pages.widgets.jobs import outcome, rows_in, start, workspace_state
from pages.widgets.review import bulk_button, open_queue, send_to_annotation
from pages.widgets.shell import workspace
from pages.widgets.text import grid, literal


def new_queue() -> None:
    if made := outcome("queue", once=True):
        open_queue(made["name"])
    opened, settings = workspace(), dict[str, Any]()
    has_sets = any(corpus.kind != "corpus" for corpus in opened.corpora())
    lacking = {"selection": True, "risky": not has_sets, "errors": not opened.run_names()}
    kinds = [kind for kind in QUEUE_KINDS if not lacking.get(kind)]
    with st.container(horizontal=True):
        kind = st.selectbox(
            "What to annotate",
            kinds,
            0 if has_sets else kinds.index("random"),
            format_func=lambda kind: QUEUE_KINDS[kind].title,
        )
        if kind == "errors":
            source = settings["run"] = st.selectbox("Run", opened.run_names())
        else:
            source = settings["corpus"] = (
                pick_corpus("Set", "set", ("variants", "translation")) if kind == "risky" else pick_corpus()
            ).name
    if kind == "search":
        settings["search"] = st.text_input("Containing", placeholder="Anything")
    with st.container(horizontal=True):
        settings["size"] = st.number_input(
            "Items",
            1,
            value=None,
            placeholder="Usual",
            help="Usually 100 of a ranking or a sample, and else all that qualify.",
        )
        if kind != "disagreements":
            settings["overlap"] = st.number_input(
                "People for each item", 1, 20, help="With one, a verdict settles the row. With more, the majority does."
            )
        name = new_name("Name of the queue", f"{source} {kind}", opened.queue_names())
    if st.button("Make the queue", type="primary"):
        rows = sum(one.rows for one in opened.run(source).evaluations) if kind == "errors" else rows_in([source])
        start(QueueSpec(name=name, kind=kind, **settings), "queue", rows=rows, quick=not QUEUE_KINDS[kind].uses_encoder)


def agreement() -> None:
    corpus = pick_corpus()
    if not (
        found := soon(
            "agreement", (corpus.id, workspace_state()), partial(workspace().agreement, corpus.name), "Counting…"
        )
    ):
        return
    literal(found.summary, "info")
    if found.pairs:
        grid(found.lines)
        st.caption(
            "1 is full agreement and 0 is chance. Imported votes count too. A row takes the majority's label; "
            "a tie leaves it without one."
        )
        send_to_annotation(
            "Adjudicate the disagreements", f"{corpus.name} disagreements", kind="disagreements", corpus=corpus.name
        )
    else:
        st.caption("To measure it, make a queue with two or more people for each item.")


def history() -> None:
    opened, who = workspace(), annotator()
    latest, one_row = st.columns(2, gap="large")
    with latest:
        st.subheader("Latest decisions")
        steps = opened.recent_decisions(12).fillna({"label": ""}).to_dict("records")
        for step in steps:
            _step(step, step["text"] if step["rows"] == 1 else counted(step["rows"], "row"), who, "latest")
        if not steps:
            st.caption("None yet.")
    with one_row:
        st.subheader("One row")
        corpus, search = pick_corpus(), st.text_input("Find a row by its text")
        rows = opened.browse(corpus.name, RowFilter(search), 50)[0]
        if row := st.selectbox(
            "Row", rows.index.tolist(), format_func=lambda row: f"{rows['id'][row]}: {rows['text'][row][:90]}"
        ):
            steps = opened.history(row).fillna({"label": "", "text": ""}).to_dict("records")
            for step in steps:
                _step(step, step["text"], who, "row")
            if not steps:
                st.caption("This row is as it was imported.")


def findings() -> None:
    if (report := soon("findings", workspace_state(), workspace().method_report, "Counting…")) is None:
        return
    if report.empty:
        literal("Once you have reviewed some variants, this shows how often each method broke a label.", "info")
        return
    share = st.column_config.NumberColumn(format="percent")
    grid(report.round(3), column_config={name: share for name in report if name.startswith("broken")})
    st.caption(
        "A label is broken if reviewers changed it or discarded the variant. "
        "Reviewing only flagged variants overstates the share; "
        "a random audit sample gives a fair one. "
        "An AUROC of 1 means that the risk ranked every broken variant first, and 0.5 is chance."
    )


def _step(step: dict[str, Any], detail: str, who: str, place: str) -> None:
    with st.container(horizontal=True, wrap=False, vertical_alignment="center", border=True):
        when = datetime.fromtimestamp(step["created_at"]).strftime("%d %b %H:%M")
        literal(
            f"{when} · {step['annotator'] or 'import'} · {step['action']} {step['label']}\n{detail}".strip(), "small"
        )
        if step.get("stands", True):
            spec = BulkSpec(action="undo", target=step["batch"], annotator=who)
            bulk_button("Undo", spec, step["rows"], key=f"undo {place} {step['batch']} {step['action']}")
