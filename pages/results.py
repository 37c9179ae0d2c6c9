from functools import partial

import streamlit as st

from core.base import counted
from core.experiments.tables import trained_on
from pages.sections import results_model, results_scores
from pages.widgets.background import soon
from pages.widgets.first_run import run_names_or_stop
from pages.widgets.inputs import pick
from pages.widgets.jobs import heading, outcome, start, started
from pages.widgets.shell import go, guarded, next_step, tabs, workspace
from pages.widgets.text import literal

KINDS = ["train", "first run", "hatecheck", "export model"]

heading("Results", "Every score stands beside the trivial baselines, with a 95% interval.", KINDS)
opened, names = workspace(), run_names_or_stop()
if started("retrain") and (retrained := outcome("retrain", once=True)):
    go("results", **{"run": retrained["name"], "against": st.session_state["retrained from"]})

with st.container(horizontal=True):
    run = opened.run(pick("Run", names, "run"))
    by_corpus = {evaluation.corpus: evaluation for evaluation in run.evaluations}
    evaluation = by_corpus[st.selectbox("Tested on", list(by_corpus))] if by_corpus else None
    others = [name for name in names if name != run.name]
    if st.session_state.get("against") not in others:
        st.session_state["against"] = None
    against = st.selectbox("Compare with", others, None, key="against", placeholder="No other run")

literal(trained_on(run), "small")
if run.notes:
    literal(" ".join(run.notes), "info")
if run.changed_rows:
    literal(f"This run is out of date: {counted(run.changed_rows, 'row')} changed after it was trained.", "warning")
    if st.button("Retrain with my changes", type="primary"):
        st.session_state["retrained from"] = run.name
        start(opened.retraining(run.name), "retrain", rows=run.train_rows)
if against:
    with guarded():
        key = (run.id, opened.run(against).id)
        if compared := soon("compare", key, partial(opened.compare_runs, against, run.name), "Comparing…", patience=0):
            literal(f"This run against {against}. {compared.summary}", "success")

sections = {}
if evaluation:
    sections["Scores"] = partial(results_scores.scores, run, evaluation)
if evaluation and not run.imported:
    sections["Curves"] = partial(results_scores.curves, run, evaluation, against)
    sections["Errors"] = partial(results_scores.errors, run, evaluation)
sections["Side by side"] = partial(results_scores.side_by_side, names, [run.name, *filter(None, [against])])
sections["Weak spots"] = partial(results_model.weak_spots, run)
sections["The model"] = partial(results_model.model, run)
tabs("results tab", sections)
next_step("predict", "try the model on a text")
