"""Setting up an experiment, and reading one."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from core import HateLensError
from core.charts.reports import grid_metrics, grid_section
from core.corpora.writing import write_spec
from core.experiments.tables import setting_title
from core.registry import HEAD_PRESETS, METHODS, MODELS
from core.specs import GridSpec, RunSpec
from pages.widgets.inputs import download, new_name, pick, pick_translator, report_downloads
from pages.widgets.jobs import rows_in, start
from pages.widgets.run_settings import pick_model, pick_more, pick_rows
from pages.widgets.shell import action, chart, workspace
from pages.widgets.text import grid, literal

Settings = dict[str, Any]


def results() -> None:
    opened = workspace()
    if not opened.grid_names():
        literal("There is no experiment yet. Start one in the next tab.", "info")
        return
    with st.container(horizontal=True):
        found = opened.grid(pick("Experiment", opened.grid_names(), "experiment"))
        metrics = grid_metrics(found)
        section = grid_section(found, st.selectbox("Metric", list(metrics), format_func=metrics.__getitem__))
    if section.answer:
        literal(section.answer, "info")
    for draw in section.charts:
        chart(*draw())
    grid(section.lines)
    literal(" ".join(section.notes), "small")
    with st.container(horizontal=True):
        if found.unfinished and st.button("Go on", type="primary"):
            start(found.spec, "grid", rows=rows_in(found.spec.base.train))
        if section.lines:
            report_downloads(found.name, found)
        download("Settings", f"{found.name}.json", partial(write_spec, found.spec))
        st.button(
            "Delete",
            help="Its finished runs are kept, so doing it again is quick.",
            on_click=action(opened.delete_grid, found.name),
        )


def new() -> None:
    kind = st.segmented_control("What to vary", list(KINDS), default="Training size", required=True)
    base = pick_rows() | pick_model()
    if not base["train"]:
        return
    with st.container(horizontal=True):
        vary = KINDS[kind](base)
    with st.expander("More settings"):
        base |= pick_more(base["train"])
    if not (vary := {field: values for field, values in vary.items() if values}):
        raise HateLensError("Give some values to try.")
    name = new_name("Name of the experiment", f"{kind} on {' + '.join(base['train'])}", workspace().grid_names())
    spec = GridSpec(name=name, base=RunSpec(**base), vary=vary)
    literal(workspace().plan_grid(spec).summary, "info")
    if st.button("Start the experiment", type="primary"):
        start(spec, "grid", rows=rows_in([*base["train"], *base["test"]]))


def _values(title: str, *usual: object) -> list[str]:
    return st.text_input(title, ", ".join(map(str, usual)), help="Separated by commas.").replace(",", " ").split()


def _rows(base: Settings) -> int:
    return sum(workspace().corpus(name).size("train") for name in base["train"])


def _sources(base: Settings) -> Settings:
    together = len(base["train"]) > 1 and st.checkbox("Also all of them together", True)
    base["test"] = base["test"] or base["train"]
    return {"train": [[name] for name in base["train"]] + [base["train"]] * together}


def _shots(base: Settings) -> Settings:
    base["test"] = [name for name in base["test"] if name not in base["train"]]  # Those have no rows left to give.
    percent = st.radio("Shots as", ["Rows", "Percentages"], horizontal=True) == "Percentages"
    values = {"shot_percent": _values("Percentages", 5, 10, 25)} if percent else {"shots": _values("Shots", 8, 16, 32)}
    return values | {"shots_only": [False, True] if st.checkbox("With the shots alone as a control", True) else []}


def _translation(base: Settings) -> Settings:
    base |= dict(pick_translator())
    return {"translate": st.multiselect("Side to translate", ["train", "test"], ["train", "test"])}


def _sizes(base: Settings) -> Settings:
    usual = [size for size in (25, 50, 100, 150, 250, 500, 1000, 2000, 3600) if size <= 0.9 * _rows(base)]
    return {"size": _values("Training rows", *usual[-5:])}


def _augmentation(base: Settings) -> Settings:
    methods = st.multiselect("Methods", list(METHODS), ["dropout"], format_func=lambda name: METHODS[name].title)
    base |= dict(pick_translator()) if "backtranslation" in methods else {}
    size = min(250, _rows(base) // 20 * 10 or 4)
    rates, sizes = _values("Strengths", 0.1, 0.3), _values("Initial sizes", size)
    return {
        "augment": methods,
        "augment_rate": rates,
        "size": sizes,
        "final_size": _values("Final sizes", 2 * size, 4 * size),
    }


def _models(base: Settings) -> Settings:
    return {
        "model": st.multiselect("Models", list(MODELS), ["svm", "default"], format_func=lambda name: MODELS[name].title)
    }


def _hyper_parameters(base: Settings) -> Settings:
    if (part := MODELS[base["model"]].settings) == "tuning":
        usual = {"tuning.hidden_dropout": (0.1, 0.25), "tuning.attention_dropout": (0.1, 0.2), "tuning.rate": ()}
        return {field: _values(f"{setting_title(field)}s", *values) for field, values in usual.items()}
    if part == "head":
        presets = st.multiselect("Presets", list(HEAD_PRESETS), ["A", "F"])
        return {"head.preset": presets, "head.layers": _values("Layers to try", "middle", "last")}
    return {"cleaning": _values("Cleaning presets", "default", "none", "thesis", "axel")}


KINDS: dict[str, Callable[[Settings], Settings]] = {
    "Training size": _sizes,
    "Source by target": _sources,
    "Few-shot": _shots,
    "Translation": _translation,
    "Augmentation": _augmentation,
    "Models": _models,
    "Hyper-parameters": _hyper_parameters,
}
