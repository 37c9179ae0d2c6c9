"""Making a set of variants or a translation, and reviewing it by risk."""

import streamlit as st

from core import Decision
from core.augment.sets import SetReport
from core.charts.corpora import strengths
from core.registry import METHODS
from core.review.cards import Card
from core.review.previews import SweepPoint
from core.specs import AugmentSpec, BulkSpec, FlagSpec, SweepSpec, TranslateSpec
from core.text.languages import language_name
from core.text.lexicon import LISTS
from pages.sections.augment_preview import method_settings, shared_settings
from pages.widgets.inputs import annotator, new_name, own_first, page_buttons, pager, pick_corpus, pick_translator
from pages.widgets.jobs import outcome, start, started
from pages.widgets.review import bulk_button, card_badges, card_marks, send_to_annotation
from pages.widgets.shell import action, chart, go, workspace
from pages.widgets.text import literal

PAGE = 8


def make() -> None:
    _open_when_made("augment")
    with st.container(horizontal=True):
        corpus = pick_corpus(kinds=("corpus", "translation"))
        name = st.selectbox(
            "Method", list(METHODS), format_func=lambda name: METHODS[name].title, key="method", persist_state="session"
        )
    settings, plot = st.columns(2, gap="large")
    with settings:
        top, rows = st.container(), corpus.size("train")
        shared = shared_settings()
        with top:
            method = method_settings(name, shared)
            by_copies = (
                st.radio("Grow", ["By copies of each row", "To a final size"], horizontal=True) != "To a final size"
            )
            amount = (
                {"copies": st.number_input("Copies", 1, 100)}
                if by_copies
                else {"size": st.number_input("Final size", 1, value=max(1, 4 * rows))}
            )
            st.caption(f"Only the {rows:,} training rows get variants, since a variant is never tested on.")
        set_name = new_name("Name of the set", f"{corpus.name} {name}")
        if st.button("Save as a set", type="primary"):
            spec = AugmentSpec(corpus=corpus.name, name=set_name, flags=False, **amount, **method.model_dump())
            made = spec.size or rows * (spec.copies or 1)
            start(spec, "augment", rows=made, quick=METHODS[name].instant and name != "synonym")
    with plot:
        sweep = SweepSpec(corpus=corpus.name, **method.changed(rate=None).model_dump())
        if points := outcome(f"sweep {sweep}"):
            chart(
                strengths([SweepPoint(**point) for point in points]),
                "Each strength, on 40 rows. Further right is more varied; higher keeps more labels.",
            )
        elif METHODS[name].rate:
            st.caption("A stronger setting gives more variety and breaks more labels.")
            if st.button("Plot diversity against validity"):
                start(sweep, f"sweep {sweep}")


def review() -> None:
    opened = workspace()
    if all(corpus.kind == "corpus" for corpus in opened.corpora()):
        literal("There is no set of variants yet. Make one in the tab before this.", "info")
        return
    with st.container(horizontal=True):
        corpus, who = pick_corpus("Set", "set", ("variants", "translation")), annotator()
    if (report := st.session_state.get("made set")) and report.name == corpus.name:
        literal(" ".join([report.summary, *report.notes]), "success")
    rows, risky = opened.riskiest(corpus.name, PAGE, pager(str(corpus.id), PAGE))
    flagging = any(job.active and job.kind == "flag" for job in opened.jobs())
    if risky is None:
        literal(
            "The flags are being worked out." if flagging else "This set has not been checked for broken labels.",
            "info",
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        if risky:
            send_to_annotation(
                f"Annotate the {risky:,} flagged",
                f"{corpus.name} flagged",
                primary=True,
                kind="risky",
                corpus=corpus.name,
            )
            spec = BulkSpec(action="discard flagged", target=corpus.name, annotator=who)
            bulk_button("Leave them out", spec, risky, help="One step, which Annotate can undo under History.")
        elif risky == 0:
            literal("No flagged variant is waiting for review.", "small")
        with st.popover("Check the flags", disabled=flagging):
            run = st.selectbox("Also ask a trained run", opened.run_names(), None, placeholder="None")
            if st.button("Check"):
                start(FlagSpec(corpus=corpus.name, run=run), "flag")
    for card in opened.cards(rows):
        _card(card, who)
    page_buttons(str(corpus.id), PAGE, corpus.size())


def translate() -> None:
    _open_when_made("translate")
    st.caption("A translation is a linked corpus. Train on it for translate-train, or test on it for translate-test.")
    with st.container(horizontal=True):
        corpus = pick_corpus(kinds=("corpus",))
        target = st.text_input(
            "Into", "es" if corpus.language == "en" else "en", help="A tag such as en, es or pt.", width=150
        )
    translator = pick_translator()
    name = new_name("Name of the translation", f"{corpus.name} in {target}")
    if st.button("Translate", type="primary"):
        start(TranslateSpec(corpus=corpus.name, name=name, target=target, **translator.model_dump()), "translate")


def word_lists() -> None:
    language = st.selectbox(
        "Language",
        list(dict.fromkeys(corpus.language for corpus in own_first() if corpus.language != "mul")) or ["en"],
        format_func=language_name,
        width=420,
    )
    st.caption(
        "Negations and target groups are protected, and all of these are watched by the flags. "
        "A final star matches any ending."
    )
    lists = workspace().word_lists(language)

    def edited(title: str, entries: list[str]) -> list[str]:
        return [
            entry.strip()
            for entry in st.text_area(title, ", ".join(entries), key=f"{language} {title}", height="content").split(",")
            if entry.strip()
        ]

    with st.form("word lists"):
        changed = {kind: edited(title, lists[kind]) for kind, title in LISTS.items()}
        targets = {group: edited(f"Target: {group}", entries) for group, entries in lists["targets"].items()}
        if st.form_submit_button("Save", type="primary"):
            workspace().set_word_lists(language, changed | {"targets": targets})
            literal("Saved.", "success")


def _open_when_made(key: str) -> None:
    """Flag a set that has just been made, and show it."""
    if started(key) and (made := outcome(key, once=True)):
        if key == "augment":
            workspace().submit(FlagSpec(corpus=made["name"]))
        go("augment", **{"set": made["name"], "augment tab": "Review a set", "made set": SetReport(**made)})


def _card(card: Card, who: str) -> None:
    with st.container(border=True, gap="xsmall"):
        for column, text, marks in zip(st.columns(2), (card.original, card.text), card_marks(card), strict=True):
            with column:
                literal(text or "", marks=marks)
        literal(" ".join(card.reasons), "small", badges=card_badges(card))
        with st.container(horizontal=True, vertical_alignment="center"):
            keep = Decision(card.row, "keep", card.label)
            st.button(
                "Keep",
                key=f"keep {card.row}",
                disabled=not card.label,
                on_click=action(workspace().decide, [keep], who),
            )
            key, others = f"relabel {card.row} {card.label}", [label for label in card.labels if label != card.label]
            st.selectbox(
                "Relabel",
                others,
                None,
                placeholder="Relabel",
                key=key,
                label_visibility="collapsed",
                width=130,
                on_change=action(
                    lambda: workspace().decide([Decision(card.row, "relabel", st.session_state[key])], who)
                ),
            )
            st.button(
                "Discard",
                key=f"discard {card.row}",
                on_click=action(workspace().decide, [Decision(card.row, "discard")], who),
            )
