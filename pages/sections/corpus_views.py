"""Looking at a corpus: its rows, its profile, and what cleaning would make of it."""

import streamlit as st

from core import RowFilter
from core.base import SPLITS, listed_counts
from core.charts.corpora import balance
from core.corpora.profile import phrase_lines, style_lines
from core.specs import ProfileSpec
from core.store.rows import STATUSES
from core.text.cleaning import clean
from core.text.diff import changed_spans
from core.text.languages import language_name
from pages.widgets.inputs import page_buttons, pager, pick_cleaning, pick_corpus, pick_phrases
from pages.widgets.jobs import outcome, start, started
from pages.widgets.review import send_to_annotation
from pages.widgets.shell import chart, workspace
from pages.widgets.text import figures, grid, literal

PAGE = 100


def browse() -> None:
    corpus = pick_corpus()
    sizes = listed_counts({split: corpus.size(split) for split in SPLITS if corpus.size(split)})
    literal(f"A {corpus.description} in {language_name(corpus.language)}: {sizes}.", "small")
    with st.container(horizontal=True):
        wanted = RowFilter(
            st.text_input("Search", placeholder="Any part of a text"),
            tuple(st.multiselect("Split", SPLITS, placeholder="All")),
            tuple(
                st.multiselect(
                    "Label", [*corpus.labels, ""], format_func=lambda label: label or "unlabelled", placeholder="All"
                )
            ),
            tuple(st.multiselect("Review", list(STATUSES), format_func=STATUSES.__getitem__, placeholder="All")),
        )
    key = f"{corpus.id} {wanted}"
    rows, total = workspace().browse(corpus.name, wanted, PAGE, pager(key, PAGE))
    columns = {"text": st.column_config.TextColumn(width=620), "review_status": "review"}
    grid(rows, column_config=columns, height=460 if total > 12 else "auto")
    page_buttons(key, PAGE, total)
    if wanted.search and total:
        send_to_annotation(
            "Annotate every row with this text", wanted.search, kind="search", corpus=corpus.name, search=wanted.search
        )
    if len(aside := workspace().set_aside(corpus.name)):
        with st.expander(f"Rows set aside on import: {len(aside):,}"):
            grid(aside)


def profile() -> None:
    corpus = pick_corpus()
    body = st.container()
    with st.expander("Key phrases"):
        spec = ProfileSpec(corpus=corpus.name, phrases=pick_phrases())
    key = f"profile {corpus.id} {corpus.revision} {spec.phrases}"
    if not started(key):
        start(spec, key, rows=corpus.size(), quick=True)
    with body:
        chart(balance(corpus), "Each bar is a split, cut by label.")
        if not (found := outcome(key)):
            return
        counts = {
            "Duplicate rows": found["duplicates"],
            "Texts with conflicting labels": found["conflicts"],
            "Test rows in training, exactly": found["overlap_exact"],
            "Test rows in training, loosely": found["overlap"],
        }
        figures({title: f"{count:,}" for title, count in counts.items()})
        st.caption(
            "Duplicates, conflicts and loose matches ignore case, spacing, mentions and links. "
            "A run leaves out the training rows that match a test row."
        )
        for kind, rows in found["examples"].items():
            if rows:
                with st.expander(f"The first rows with {kind}"):
                    grid(workspace().rows_by_id(rows)[["id", "text", "label", "split"]])
        style, phrases = st.columns(2)
        with style:
            st.subheader("Style")
            grid(style_lines(found["style"]))
            st.caption("The mean and SD per text.")
        with phrases:
            st.subheader("Key phrases")
            if lines := phrase_lines(found["phrases"]):
                grid(lines)
            st.caption(
                "A phrase whose share of hate differs between the sides misleads a model."
                if lines
                else "None of the key phrases occurs here."
            )


def cleaning() -> None:
    corpus = pick_corpus()
    preset, abbreviations = pick_cleaning(corpus.language)
    st.caption("Cleaning is a view that a run chooses on the Train page. The stored text never changes.")
    texts = workspace().browse(corpus.name, RowFilter(), 300)[0]["text"].tolist()
    own = st.text_input("A text of your own")
    texts = [own, *texts] if own else texts
    pairs = zip(texts, clean(texts, [corpus.language] * len(texts), preset, abbreviations), strict=True)
    changed = [(before, after) for before, after in pairs if before != after or before == own]
    literal(f"This preset changes {len(changed):,} of the first {len(texts):,} texts.", "small")
    for before, after in changed[:12]:
        for column, text, mark, spans in zip(
            st.columns(2, border=True), (before, after), ("removed", "added"), changed_spans(before, after), strict=True
        ):
            with column:
                literal(text, marks={mark: spans})
