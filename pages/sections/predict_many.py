"""Scoring a file or a corpus, and how probabilities become answers."""

from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from core.base import HATE, counted
from core.corpora.columns import text_column
from core.corpora.reading import read_in_parts
from core.corpora.scratch import scratch_file
from core.corpora.table import Table
from core.corpora.writing import FORMATS
from core.experiments.predicting import Threshold
from core.specs import AnswerSpec, PredictSpec, ReadSpec, ThresholdSpec
from core.store.runs import Run
from core.text.languages import given_or_detected
from pages.widgets.background import soon
from pages.widgets.inputs import FILE_KINDS, KEPT, pick_corpus, staged
from pages.widgets.jobs import outcome, prepared_download, start
from pages.widgets.shell import guarded, workspace
from pages.widgets.text import grid, literal

RULES = ["The likeliest label", "For a precision", "For a recall", "For a share of hate"]
PREVIEWED = 200


def pick_answer(run: Run) -> AnswerSpec:
    if HATE not in run.labels or (rule := st.selectbox("Answer", RULES, width=220)) == RULES[0]:
        return AnswerSpec()
    if rule == RULES[3]:
        about = "Real streams hold far less hate than these corpora."
        return AnswerSpec(share=st.number_input("Expected hate, %", 0.1, 99.9, 5.0, 1.0, help=about, width=160) / 100)
    wanted = {rule.split()[-1]: st.number_input("Wanted, %", 1, 100, 90, width=160) / 100}
    if stored := outcome(key := f"threshold {run.id} {wanted}"):
        literal((found := Threshold(**stored)).summary, "small")
        return AnswerSpec(threshold=found.threshold)
    if st.button("Choose the threshold on dev rows", type="primary"):
        start(ThresholdSpec(run=run.name, **wanted), key)
    return AnswerSpec()


def many(run: Run, language: str | None, answer: AnswerSpec) -> None:
    opened, source = workspace(), dict[str, Any]()
    if st.segmented_control("Score", ["A file", "A corpus"], default="A file", required=True) == "A corpus":
        corpus = pick_corpus()
        source, name, state = {"corpus": corpus.name}, corpus.name, f"{corpus.id} {corpus.revision}"
    elif upload := st.file_uploader(FILE_KINDS):
        source["source"], name, state = (
            staged(upload.name, upload.getbuffer(), upload.file_id),
            Path(upload.name).stem,
            upload.file_id,
        )
        reading = ReadSpec(**source, language=language)
        if not (first := soon("head", reading, partial(_head, reading), "Reading the file…", kept=1)):
            return
        columns = list(first.cells.columns)
        source["text"] = st.selectbox(
            "Text column",
            columns,
            columns.index(text_column(first, guess=True)),
            key=f"column {state}",
            width=260,
            **KEPT,
        )
    else:
        return
    ending = st.selectbox("Format", list(FORMATS), format_func=FORMATS.__getitem__, width=260)
    matching = answer.share is not None and st.checkbox("Shift the scores until these very texts have that share")
    key = f"predict {run.id} {state} {source.get('text')} {language} {answer} {matching} {ending}"
    out = scratch_file(opened.folder, f"{name} predicted{ending}", key.encode())
    spec = PredictSpec(run=run.name, out=out, language=language, match_share=matching, **source, **dict(answer))
    if written := prepared_download("Score it", spec, key):
        with guarded():
            _preview(run, out, source.get("text", "text"), written["rows"], language)


def _head(spec: ReadSpec) -> Table:
    return next(read_in_parts(spec, PREVIEWED))


def _preview(run: Run, out: Path, text: str, rows: int, language: str | None) -> None:
    if not (head := soon("scored", out, partial(_head, ReadSpec(source=out, header=True)), "Reading the file…")):
        return
    cells = head.cells
    literal(f"The first {len(cells):,} of {counted(rows, 'row')}. Tick wrong ones to have them annotated.", "small")
    shown = cells[[text, "prediction"]].assign(chance=cells[f"p_{run.labels[0]}"].replace("", None).astype(float))
    bar = st.column_config.ProgressColumn(run.labels[0], min_value=0, max_value=1, step=0.01, format="percent")
    ticked = grid(shown, column_config={"chance": bar}, on_select="rerun", selection_mode="multi-row").selection.rows
    if st.button("Send the ticked rows to annotation", icon=":material/edit_note:", disabled=not ticked):
        texts = [one for one in cells[text].iloc[ticked] if one.strip()]
        queue = workspace().report_texts(run.name, texts, [given_or_detected(one, language) for one in texts])
        literal(f"They are in the queue {queue.name}.", "success")
