"""The annotation card: the server's side of assets/card.js."""

import hashlib
from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from core import Decision, HateLensError
from core.base import ASSETS
from core.review import cards
from core.review.queues import Queue, require_in_queue
from core.specs import BulkSpec, TranslatorSpec
from pages.sections.annotate_team import new_queue
from pages.widgets.background import change, soon
from pages.widgets.inputs import annotator, pick, pick_translator
from pages.widgets.people import role
from pages.widgets.review import bulk_button, card_data
from pages.widgets.shell import action, guarded, workspace
from pages.widgets.text import literal

CARDS_AHEAD = 12
HTML, JS, CSS, STYLE = (
    (ASSETS / name).read_text(encoding="utf-8") for name in ("card.html", "card.js", "card.css", "style.css")
)


def work() -> None:
    opened = workspace()
    if not (names := opened.queue_names()) and role() != "researcher":
        literal("There is no queue yet; a researcher makes them.", "info")
        return
    if not names:
        literal("There is no queue yet. Make one here, or send rows over from Augment, Results or Explore.", "info")
        new_queue()
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name, who = pick("Queue", names, "queue", width=420), annotator()
        blur = st.toggle("Blur until revealed", key="blur", bind="query-params")
    desk = st.container()
    with st.expander("Guideline"):
        _guideline(name)
    with st.expander("Translation on request"):
        translator = pick_translator()
        target = st.text_input("Into", "en", key="reading language", persist_state="session")
    if role() == "researcher":
        with st.expander("The rest of this queue"):
            _bulk(name, who)
    else:
        st.button("Bring back what I skipped", on_click=action(opened.bring_back_skipped, opened.queue(name), who))
    with desk:
        _desk(name, who, blur, translator, target)


@st.fragment
def _desk(name: str, who: str, blur: bool, translator: TranslatorSpec, target: str) -> None:
    with guarded():
        opened = workspace()
        queue = opened.queue(name)
        scope = hashlib.sha256(f"{opened.folder} {queue.id} {who}".encode()).hexdigest()[:16]
        post = st.session_state.get(scope, {}).get("post") or {"ticket": None, "decisions": [], "ask": None}
        answered = {sent["batch"]: _store(queue, sent, who) for sent in post["decisions"]}
        queue, tally = opened.queue(name), opened.tally(queue, who)
        left = "The remaining items are skipped, done by you, or in other annotators' hands."
        data = {
            "scope": scope,
            "ticket": post["ticket"],
            "answered": answered,
            "cards": [card_data(card) for card in opened.next_cards(queue, who, CARDS_AHEAD)],
            "help": post["ask"] and post["ask"] | {"lines": _help(queue, post["ask"], translator, target)},
            "blur": blur,
            "size": queue.size,
            "finished": queue.finished,
            "count": (
                f"{queue.finished:,} of {queue.size:,} finished · you: {tally['done']:,} done, "
                f"{tally['skipped']:,} skipped"
            ),
            "empty": "This queue is finished." if queue.finished == queue.size else left,
        }
        component = st.components.v2.component("card", html=HTML, js=JS, css=STYLE + CSS)
        component(data=data, key=scope, on_post_change=lambda: None)


def _store(queue: Queue, sent: dict[str, Any], who: str) -> str:
    """Why a decision was refused, or nothing once it is on disk."""
    try:
        if sent["action"] == "undo":
            workspace().undo(sent["undoes"], who, own_only=role() != "researcher")
        else:
            workspace().answer(
                queue, Decision(sent["row"], sent["action"], sent.get("label"), sent.get("text")), who, sent["batch"]
            )
    except HateLensError as error:
        return str(error)
    return ""


def _help(queue: Queue, ask: dict[str, Any], translator: TranslatorSpec, target: str) -> list[str] | None:
    """None while it is being worked out, and the card asks again. So no decision waits for a model."""
    store = workspace().store
    kinds: dict[str, Callable[..., list[tuple[str, str]]]] = {
        "guess": cards.guess,
        "votes": cards.votes_on,
        "neighbours": cards.neighbours,
        "translation": partial(cards.translation, spec=translator, target=target),
    }
    try:
        require_in_queue(store, queue, ask["row"])
        workspace().guard(translator)
        found = soon(f"card {ask['what']}", ask["id"], partial(kinds[ask["what"]], store, ask["row"]))
    except HateLensError as error:
        return [str(error)]
    return None if found is None else [f"{title}: {text}" for title, text in found] or ["None."]


def _guideline(name: str) -> None:
    if corpus := workspace().queue_corpus(name):
        text = st.text_area(
            "What counts as hate in this corpus",
            corpus.guideline,
            key=f"guideline {corpus.id}",
            disabled=role() != "researcher",
        )
        if text != corpus.guideline and role() == "researcher":
            workspace().set_guideline(corpus.name, text)


def _bulk(name: str, who: str) -> None:
    opened = workspace()
    queue = opened.queue(name)
    with st.container(horizontal=True):
        for verdict in ("keep", "discard"):
            spec, about = BulkSpec(action=verdict, target=name, annotator=who), "One step, which History can undo."
            bulk_button(f"{verdict.title()} all that are left", spec, queue.size - queue.finished, help=about)
        st.button("Bring back what I skipped", on_click=action(opened.bring_back_skipped, queue, who))
        if st.button("Delete the queue", help="Its decisions stay."):
            change("Deleting the queue…", partial(opened.delete_queue, name))
