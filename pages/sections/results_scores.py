"""A run's scores, curves and errors, and several runs side by side."""

from functools import partial
from pathlib import Path

import streamlit as st

from core import Workspace
from core.base import HATE, counted
from core.charts.reports import run_charts
from core.corpora.writing import write_table
from core.experiments.tables import estimate_text, metric_titles, score_lines, verdict
from core.registry import MODELS
from core.store.runs import Evaluation, Run
from pages.widgets.background import soon
from pages.widgets.inputs import download, report_downloads
from pages.widgets.review import send_to_annotation
from pages.widgets.shell import chart, go, guarded, workspace
from pages.widgets.text import figures, grid, literal

ERRORS_SHOWN = 1_000


def scores(run: Run, evaluation: Evaluation) -> None:
    opened, titles = workspace(), metric_titles(run)
    st.subheader(f"{evaluation.setting.capitalize()}, on {counted(evaluation.rows, f'{run.spec.test_split} row')}")
    figures({title: f"{evaluation.scores[run.spec.model][metric].value:.1f}" for metric, title in titles.items()})
    literal(verdict(evaluation))
    grid(score_lines(run, evaluation))
    charts = run_charts(opened.store, run, evaluation.corpus)
    for column, name in zip(st.columns(2), ("scores", "confusion"), strict=True):
        with column:
            chart(*charts[name]())
    with st.container(horizontal=True), guarded():
        report_downloads(run.name, run)
        if not run.imported:
            download("Predictions", f"{run.name} predictions.csv", partial(_write_predictions, opened, run))
            send_to_annotation("Annotate the errors", f"{run.name} errors", kind="errors", run=run.name)
            if st.button("Why not better? Compare the corpora", icon=":material/compare_arrows:"):
                go("explore", **{"explore tab": "Compare corpora", "sides": opened.run_sides(run, evaluation.corpus)})


def _write_predictions(opened: Workspace, run: Run, path: Path) -> None:
    write_table(opened.run_predictions(run).drop(columns=["row", "family"]), path)


def curves(run: Run, evaluation: Evaluation, against: str | None) -> None:
    opened = workspace()
    others = [opened.run(against)] if against else []
    alike = [one for one in others if not one.imported and one.labels == run.labels]
    alike = [one for one in alike if any(own.corpus == evaluation.corpus for own in one.evaluations)]
    charts = run_charts(opened.store, run, evaluation.corpus, *alike)
    key = (evaluation.corpus, *(one.id for one in (run, *alike)))
    drawn = soon("curves", key, lambda: [charts[name]() for name in ("precision", "calibration")], "Drawing…")
    for column, curve in zip(st.columns(2), drawn or (), strict=False):
        with column:
            chart(*curve)
    if run.curves:
        chart(*charts["learning"]())
    about = "The scores are shifted until these very texts have that share, so this is not the run's plain score."
    if HATE in run.labels and (
        share := st.number_input(
            "What if it were told the share of hate, in %?", 0.1, 99.9, None, help=about, width=340
        )
    ):
        work = partial(opened.told_the_share, run, evaluation.corpus, share / 100)
        if told := soon("told", (run.id, evaluation.corpus, share), work, "Scoring…"):
            scores = (estimate_text(own["macro_f1"]) for own in (told, evaluation.scores[run.spec.model]))
            literal("Macro-F1 when told: {}. Untold: {}.".format(*scores), "info")


def errors(run: Run, evaluation: Evaluation) -> None:
    if (rows := soon("errors", run.id, partial(workspace().run_errors, run), "Finding the errors…", kept=2)) is None:
        return
    rows = rows.query("corpus == @evaluation.corpus")
    with st.container(horizontal=True):
        labels = st.multiselect("True label", run.labels, placeholder="Any")
        search = st.text_input("Containing", placeholder="Any part of a text")
    rows = rows[rows["label"].isin(labels or run.labels) & rows["text"].str.contains(search, case=False, regex=False)]
    literal(f"{counted(len(rows), 'error')}, the surest first. Many such errors are wrong labels.", "small")
    grid(
        rows[["text", "label", "prediction", "sure"]].head(ERRORS_SHOWN).rename(columns=str.capitalize),
        column_config={
            "Text": st.column_config.TextColumn(width=620),
            "Sure": st.column_config.NumberColumn(format="percent", step=0.01),
        },
    )
    send_to_annotation("Annotate these", f"{run.name} errors", kind="selection", rows=rows["row"].tolist)


def side_by_side(names: list[str], first: list[str]) -> None:
    chosen = st.multiselect("Runs", names, list(dict.fromkeys([*first, *names]))[:4])
    grid(
        [
            {"Tested on": one.corpus, "Run": run.name, "Model": MODELS[run.spec.model].title, "Setting": one.setting}
            | {title: estimate_text(one.scores[run.spec.model][metric]) for metric, title in metric_titles(run).items()}
            for run, one in sorted(
                ((run, one) for run in map(workspace().run, chosen) for one in run.evaluations),
                key=lambda pair: pair[1].corpus,
            )
        ]
    )
    st.caption("Overlapping intervals can hide a clear difference: for a verdict, compare two runs in pairs, above.")
