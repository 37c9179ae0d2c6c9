"""Importing a file, a pasted table or a Hugging Face data set."""

from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st
from pydantic import TypeAdapter

from core.corpora.catalogue import catalogue, with_preset
from core.corpora.columns import choose_columns, suggest_language, text_column
from core.corpora.labels import label_values, stated_meaning
from core.corpora.reading import HUB_PREFIX, read_table
from core.corpora.report import ImportReport
from core.corpora.table import Table
from core.specs import ImportSpec, ReadSpec
from core.text.languages import UNKNOWN
from pages.widgets.background import soon
from pages.widgets.inputs import FILE_KINDS, KEPT, staged
from pages.widgets.jobs import outcome, start
from pages.widgets.shell import go, workspace
from pages.widgets.text import grid, literal

MEANINGS = {"hate": "Hate", "not_hate": "Not hate", "own_class": "Its own class", "drop": "Left out"}
SPLIT_CHOICES = {None: "Deal into train, dev and test", "train": "All train", "dev": "All dev", "test": "All test"}


def from_file() -> None:
    if report := outcome("import"):
        show_report(report)
        if st.button("Import another file"):
            outcome("import", once=True)
            st.rerun()
        return
    if not (source := _source()):
        return
    with st.expander("Reading options and presets"), st.container(horizontal=True):
        header = st.selectbox(
            "First line",
            [None, True, False],
            format_func={None: "Detect", True: "Header", False: "Data"}.__getitem__,
            placeholder="Detect",
        )
        encoding, sheet = (st.text_input(title, placeholder="Detect") or None for title in ("Encoding", "Sheet"))
        presets = {name: entry.title for name, entry in catalogue().items() if not entry.collection}
        preset = st.selectbox("Preset", list(presets), index=None, format_func=presets.__getitem__, placeholder="None")
    workspace().guard(reading := ReadSpec(source=source, header=header, encoding=encoding, sheet=sheet))
    if not (read := soon("table", reading, partial(_read, reading), "Reading the file…", kept=1)):
        return
    table, suggested = read
    if table.legacy and (tag := st.session_state.get(f"language {source}")):
        reading = reading.changed(language=tag)
        table = soon("table in its language", reading, partial(read_table, reading), kept=1) or table
    grid(table.cells.head(5))
    literal(" ".join([f"{len(table.cells) + len(table.set_aside):,} rows.", *table.notes]), "small")

    spec = with_preset(ImportSpec(**reading.model_dump() | {"name": "preview", "language": UNKNOWN, "preset": preset}))
    columns = _columns(table, spec)
    with st.container(horizontal=True):
        about = "The name of an existing corpus adds a split to it."
        name = st.text_input("Name", Path(source).stem[:200], key=f"name {source}", help=about, **KEPT)
        about = "A tag such as en, es or pt-BR."
        language = st.text_input("Language", suggested, key=f"language {source}", help=about, **KEPT) or UNKNOWN
        split = (
            None
            if columns["split_column"]
            else st.selectbox(
                "Split", list(SPLIT_CHOICES), format_func=SPLIT_CHOICES.__getitem__, placeholder=SPLIT_CHOICES[None]
            )
        )
    meanings = _meanings(table, [column for column in (columns["label"], *columns["votes"]) if column], spec)
    if st.button("Import", type="primary", disabled=meanings is None):
        final = spec.changed(name=name, language=language, split=split, preset=None, **columns, **(meanings or {}))
        start(final, "import", rows=len(table.cells), quick=True)


def _source() -> str | None:
    kind = st.segmented_control("From", ["A file", "A pasted table", "Hugging Face"], default="A file", required=True)
    if kind == "A file":
        upload = st.file_uploader(FILE_KINDS)
        return str(staged(upload.name, upload.getbuffer(), upload.file_id)) if upload else None
    if kind == "A pasted table":
        pasted = st.text_area("Cells from a spreadsheet, or one text on each line")
        return str(staged("pasted.txt", pasted.encode(), pasted)) if pasted.strip() else None
    name = st.text_input("Data set", placeholder="owner/name").strip()
    return HUB_PREFIX + name if name else None


def _read(spec: ReadSpec) -> tuple[Table, str]:
    return (table := read_table(spec)), suggest_language(table, text_column(table, guess=True))


def _columns(table: Table, spec: ImportSpec) -> dict[str, Any]:
    names, found = list(table.cells.columns), choose_columns(table, spec, guess=True)
    chosen: dict[str, Any] = {}
    with st.container(horizontal=True):
        chosen["text"] = st.selectbox("Text column", names, names.index(found.text))
        for field, title, suggested in (
            ("label", "Label column", found.label),
            ("id", "Id column", found.id),
            ("split_column", "Split column", found.split),
        ):
            chosen[field] = st.selectbox(
                title,
                ["", *names],
                names.index(suggested) + 1 if suggested else 0,
                format_func=lambda name: name or "None",
            )
    with st.expander("Annotators' votes, groups and languages"), st.container(horizontal=True):
        chosen["votes"] = st.multiselect("Vote columns", names, found.votes, help="One for each annotator.")
        chosen["group"] = st.selectbox(
            "Keep together by",
            names,
            None,
            placeholder="Duplicates only",
            help="Rows that agree here stay in one split.",
        )
        chosen["language_column"] = (
            st.selectbox(
                "Language column", names, names.index(found.language) if found.language else None, placeholder="None"
            )
            or ""
        )
    return chosen


def _meanings(table: Table, columns: list[str], spec: ImportSpec) -> dict[str, list[str]] | None:
    """The label values under each meaning, or None until each has one."""
    chosen: dict[str, list[str]] = {meaning: [] for meaning in MEANINGS}
    values = label_values(table.cells[list(dict.fromkeys(columns))])
    if values:
        st.markdown("**What does each label value mean?**")
    for position, (value, count) in enumerate(values.items()):
        with st.container(horizontal=True, vertical_alignment="center", width=640):
            literal(f"{value}  ({count:,})")
            stated = stated_meaning(value, spec) or ("own_class" if len(values) > 12 else None)
            key = f"meaning {position} {hash((spec.source, spec.preset, value, *columns))}"
            if meaning := st.segmented_control(
                "Meaning",
                list(MEANINGS),
                default=stated,
                format_func=MEANINGS.__getitem__,
                key=key,
                label_visibility="collapsed",
            ):
                chosen[meaning].append(value)
    return chosen if sum(map(len, chosen.values())) == len(values) else None


def show_report(result: dict[str, Any]) -> None:
    report = TypeAdapter(ImportReport).validate_python(result)
    literal(report.summary, "success")
    literal("\n".join(report.details))
    if report.set_aside:
        grid([dict(zip(("Line", "Reason", "Content"), row, strict=True)) for row in report.set_aside])
    with st.container(horizontal=True):
        for title, name, state in (
            ("Browse it", "corpora", {"corpora tab": "Browse"}),
            ("Augment it", "augment", {}),
            ("Train on it", "train", {}),
            ("Experiment on it", "experiments", {"experiments tab": "New experiment"}),
        ):
            if st.button(title, key=f"{name} {report.name}", type="primary" if name == "corpora" else "secondary"):
                go(name, **state, **{"corpus": report.name, "train on": [report.name], "test on": []})
