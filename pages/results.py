import streamlit as st

from core.base import counted
from core.charts import runs as charts
from core.corpora.writing import write_table
from core.experiments.tables import metric_titles, score_lines, verdict
from core.registry import MODELS
from pages.widgets.first_run import run_names_or_stop
from pages.widgets.inputs import download, pick
from pages.widgets.jobs import heading, outcome, start, started
from pages.widgets.review import send_to_annotation
from pages.widgets.shell import chart, go, guarded, next_step, workspace
from pages.widgets.text import grid, literal

heading("Results", "Every score stands beside the trivial baselines, with a 95% interval.", ["train"])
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

variants = f", {run.variant_rows:,} of them variants" if run.variant_rows else ""
literal(
    f"{MODELS[run.spec.model].title}, "
    f"trained on {counted(run.train_rows, 'row')} of {', '.join(run.spec.train)}{variants}.",
    "small",
)
if run.notes:
    literal(" ".join(run.notes), "info")
if run.changed_rows:
    literal(f"This run is out of date: {counted(run.changed_rows, 'row')} changed after it was trained.", "warning")
    if st.button("Retrain with my changes", type="primary"):
        st.session_state["retrained from"] = run.name
        start(opened.retraining(run.name), "retrain")
if against:
    with guarded():
        literal(f"This run against {against}. {opened.compare_runs(against, run.name).summary}", "success")

if evaluation:
    st.subheader(f"{evaluation.setting.capitalize()}, on {counted(evaluation.rows, f'{run.spec.test_split} row')}")
    titles = metric_titles(run)
    for column, (metric, title) in zip(st.columns(len(titles)), titles.items(), strict=True):
        column.metric(title, f"{evaluation.scores[run.spec.model][metric].value:.1f}", border=True)
    literal(verdict(evaluation))
    grid(score_lines(run, evaluation))
    left, right = st.columns(2)
    with left:
        chart(
            charts.scores(evaluation), "Macro-F1 weighs every label equally, so always giving one answer scores poorly."
        )
    with right:
        chart(
            charts.confusion(evaluation, run.labels),
            "Rows are true labels and columns are answers. The diagonal is right.",
        )
    with st.container(horizontal=True), guarded():
        send_to_annotation("Annotate the errors", f"{run.name} errors", kind="errors", run=run.name)
        if st.button("Why not better? Compare the corpora", icon=":material/compare_arrows:"):
            go("explore", **{"explore tab": "Compare corpora", "sides": opened.run_sides(run, evaluation.corpus)})
        download(
            "Predictions",
            f"{run.name}.csv",
            lambda path: write_table(opened.run_predictions(run).drop(columns=["row", "family"]), path),
        )

with st.expander("Settings, versions and deleting"):
    settings = {
        "Cleaning": run.spec.cleaning,
        "Variants": run.spec.variants,
        "Shots": run.spec.shots,
        "Texts encoded": run.texts_encoded,
    }
    if MODELS[run.spec.model].is_head:
        settings |= {name.title(): value for name, value in run.spec.head}
    grid([{"Setting": name, "Value": str(value)} for name, value in (settings | run.versions).items()])
    if st.button("Delete this run and its model", disabled=not st.checkbox("I am sure", key=f"sure run {run.id}")):
        opened.delete_run(run.name)
        st.rerun()
next_step("predict", "try the model on a text")
