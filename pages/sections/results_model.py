"""A run's weak spots, and its saved model."""

from functools import partial

import streamlit as st

from core.charts.runs import hatecheck_kinds
from core.corpora.scratch import scratch_file
from core.corpora.writing import write_spec
from core.experiments.hatecheck import suites
from core.experiments.portable import holds
from core.experiments.tables import setting_text, setting_title
from core.registry import MODELS
from core.specs import ExportModelSpec, HateCheckSpec
from core.store.runs import Run
from core.text.languages import language_name
from pages.widgets.background import change
from pages.widgets.inputs import download
from pages.widgets.jobs import prepared_download, start
from pages.widgets.shell import chart, workspace
from pages.widgets.text import figures, grid, literal


def weak_spots(run: Run) -> None:
    languages = sorted(suites(), key=lambda tag: (tag not in run.languages, language_name(tag)))
    spec = HateCheckSpec(
        run=run.name, language=st.selectbox("Language", languages, format_func=language_name, width=260)
    )
    if not (found := workspace().stored_hatecheck(spec)):
        literal("HateCheck tries a model on about 3,700 made-up cases. They come from their authors, under CC BY 4.0.")
        if st.button("Run HateCheck", type="primary"):
            start(spec, "hatecheck", check=False)
        return
    alarms = {f"False alarms on {kind.lower()}": f"{share:.0f}%" for kind, share in found.false_alarms.items()}
    figures({"Macro-F1": f"{found.macro_f1.value:.1f}"} | alarms)
    left, right = st.columns(2)
    with left:
        chart(hatecheck_kinds(found.by_test), "Below 50, the model does worse than a coin on that kind of case.")
    with right:
        grid(found.by_target)
        st.caption("In percent. A model that knows hate against only some groups misses it against the others.")
    with st.expander("Every test"):
        grid(found.by_test)


def model(run: Run) -> None:
    opened, key = workspace(), f"model {run.model_folder.name}"
    literal(
        f"The model is one folder with a model card, and loads in another workspace or in Python. {holds(run.spec)}"
    )
    with st.container(horizontal=True):
        packing = ExportModelSpec(run=run.name, out=scratch_file(opened.folder, f"{run.name}.zip", key.encode()))
        prepared_download("Pack the model", packing, key)
        download("Settings, for hatelens train --spec", f"{run.name}.json", partial(write_spec, run.spec))
    own = run.spec.model_dump(
        exclude={"name", "model", "train", "test", "head", "tuning", "abbreviations"}, exclude_defaults=True
    )
    own |= dict(getattr(run.spec, part)) if (part := MODELS[run.spec.model].settings) else {}
    own |= {"seeds": run.spec.seed_count, "cleaning": run.spec.cleaning, "texts_encoded": run.texts_encoded}
    settings = {setting_title(name): setting_text(value) for name, value in own.items()} | run.versions
    grid([{"Setting": name, "Value": value} for name, value in settings.items()])
    if st.popover("Delete this run", key=f"delete run {run.id}").button("Delete it and its model for good"):
        change("Deleting the run…", partial(opened.delete_run, run.name))
