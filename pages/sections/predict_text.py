"""One typed text: its label, why, and the same across languages and runs."""

from functools import partial

import streamlit as st

from core import Workspace
from core.charts.runs import probabilities
from core.corpora.table import MAX_TEXT_LENGTH
from core.experiments.explaining import Likeness, Reading
from core.specs import AnswerSpec
from core.store.runs import Run
from core.text.diff import Span
from core.text.languages import given_or_detected, language_name, language_tag
from pages.widgets.background import MODEL_LANE, lane, soon
from pages.widgets.inputs import pick_translator
from pages.widgets.shell import chart, guarded, workspace
from pages.widgets.text import grid, label_badge, literal

EXAMPLES = {
    "English": "Immigrants are ruining this town and should all be sent back",
    "Español": "Las mujeres no sirven para mandar, que se queden en la cocina",
    "Português": "Os meus vizinhos novos são refugiados e são gente muito boa",
    "العربية": "هؤلاء اللاجئون عالة علينا ويجب طردهم جميعا",
    "Indonesia": "Macet parah lagi pagi ini, bikin kesal saja",
}
TEXT = "text to predict"
MARKED = 3


def one_text(run: Run, language: str | None, answer: AnswerSpec) -> None:
    opened = workspace()
    if not (text := _text()):
        lane(MODEL_LANE).submit(opened.warm_up, run.name)
        return
    key, work = (run.id, text, language, answer), partial(opened.read, run.name, text, language, answer)
    saying = "Reading the text. The first one loads the model…"
    if not (found := soon("reading", key, work, saying, on=MODEL_LANE, patience=0.12)):
        return
    left, right = st.columns([3, 2], border=True)
    with right:
        chart(probabilities(found.chances), "Edit a word and predict again to see the score move.")
        _movement(run, text, found)
    with left:
        literal(found.summary, "title", badges=[label_badge(found.prediction, run.labels)])
        reasons = soon("reasons", key, partial(_reasons, opened, run, text, found), on=MODEL_LANE, patience=0)
        marks, near = reasons or ({}, None)
        literal(text, "large", marks)
        if near and near.strange:
            literal(near.WARNING, "warning")
        if reasons:
            st.caption("Shaded words speak for this label, the bold ones most, and underlined ones against it.")
        else:
            literal("Finding the words that decide…", "working")
        literal(
            f"{'Given' if language else 'Detected'} language: {language_name(found.language)}. {found.standing}",
            "small",
        )
        if st.button("Wrong? Send it to annotation", icon=":material/edit_note:"):
            literal(f"It is in the queue {opened.report_texts(run.name, [text], [found.language]).name}.", "success")
    if near:
        st.subheader("The nearest training examples")
        for example, label, tag, _ in near.nearest.itertuples(index=False):
            literal(example, badges=[label_badge(label, run.labels), (language_name(tag), "#66717C")])


def _reasons(opened: Workspace, run: Run, text: str, found: Reading) -> tuple[dict[str, list[Span]], Likeness | None]:
    marks = opened.explain(run.name, text, found.language, found.prediction)
    spans = [(mark.start, mark.end) for mark in marks if mark.effect > 0]
    against = [(mark.start, mark.end) for mark in marks if mark.effect < 0]
    styles = {"most": spans[:MARKED], "for": spans[MARKED : 2 * MARKED], "against": against[:MARKED]}
    return styles, opened.likeness(run.name, text, found.language)


def across(run: Run, language: str | None, names: list[str]) -> None:
    opened, text = workspace(), _text()
    with st.container(horizontal=True):
        runs = [opened.run(name) for name in st.multiselect("Runs", names, [run.name])]
        into = st.text_input("Translate into", placeholder="Such as: es, ar", key="into", persist_state="session")
        translator = pick_translator()
    if not text:
        return
    source = soon("language", (text, language), partial(given_or_detected, text, language), "Reading the text…")
    if not source:
        return
    texts = {source: text}
    for target in (tag for tag in map(language_tag, (into or "").replace(",", " ").split()) if tag != source):
        work = partial(opened.translate_text, text, source, target, translator)
        saying = f"Translating into {language_name(target)}…"
        with guarded():
            if done := soon(f"into {target}", (text, source, translator), work, saying, on="translator", patience=0):
                texts[target] = done
    lines = [{"Language": language_name(tag), "Text": own} for tag, own in texts.items()]
    columns = {}
    for number, one in enumerate(runs):
        scoring = partial(opened.predict, one.name, list(texts.values()), list(texts))
        found = soon(f"across {one.id}", tuple(texts.items()), scoring, "Scoring…", on=MODEL_LANE, patience=0.05)
        for line, chance in zip(lines, () if found is None else found[f"p_{one.labels[0]}"], strict=False):
            line[str(number)] = chance
        columns[str(number)] = st.column_config.ProgressColumn(
            f"{one.name}: {one.labels[0]}", min_value=0, max_value=1, step=0.01, format="percent"
        )
    grid(lines, column_config=columns, column_order=["Language", *columns, "Text"])
    st.caption(
        "Each bar is a run's probability for that text. A translation can lose the very word that made a text hateful."
    )


def _text() -> str:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Examples", width="content")
        for title, example in EXAMPLES.items():
            st.button(title, type="tertiary", on_click=st.session_state.update, args=[{TEXT: example}])
    with st.form("predict", border=False):
        text = st.text_area("Text", max_chars=MAX_TEXT_LENGTH, key=TEXT, persist_state="session", height=80)
        st.form_submit_button("Predict", type="primary")
    return text if text and text.strip() else ""


def _movement(run: Run, text: str, found: Reading) -> None:
    """Against the text before this one."""
    label, seen = run.labels[0], st.session_state.setdefault(f"texts read {run.id}", [])
    if not seen or seen[-1][0] != text:
        seen[:] = [*seen[-1:], (text, found.chances[label])]
    if len(seen) > 1:
        literal(f"{100 * (seen[1][1] - seen[0][1]):+.0f} points of {label} since: {seen[0][0][:200]}", "small")
