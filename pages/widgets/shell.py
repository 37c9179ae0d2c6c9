"""The frame around every page: the workspace, navigation, errors and charts."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any

import streamlit as st

from core import HateLensError, Workspace
from core.base import ASSETS, ROOT, explained
from core.server.team import current_team
from core.specs import Spec
from core.store.database import workspace_folder

from .background import following
from .people import account, role, sign_in
from .text import literal

PAGES = {
    "home": ("Home", "home"),
    "corpora": ("Corpora", "database"),
    "augment": ("Augment", "difference"),
    "annotate": ("Annotate", "edit_note"),
    "train": ("Train", "model_training"),
    "results": ("Results", "bar_chart"),
    "predict": ("Predict", "translate"),
    "explore": ("Explore", "bubble_chart"),
    "experiments": ("Experiments", "grid_on"),
    "reproduce": ("Reproduce", "library_books"),
    "workspace": ("Workspace", "settings"),
}


def page(name: str) -> Any:
    title, icon = PAGES[name]
    return st.Page(ROOT / "pages" / f"{name}.py", title=title, icon=f":material/{icon}:", default=name == "home")


def show(names: Iterable[str]) -> None:
    # This comes first, or the browser fetches the open page's icon from Google to put on its tab.
    st.set_page_config(page_icon=str(ASSETS / "icon.svg"), layout="wide", initial_sidebar_state=230)
    st.html(ASSETS / "style.css")
    if not (own := role()):
        st.navigation([st.Page(sign_in, title="HateLens")], position="hidden").run()
        return
    current = st.navigation([page(name) for name in names if own == "researcher" or name == "annotate"])
    st.set_page_config(page_title=f"{current.title} · HateLens")
    st.logo(str(ASSETS / "logo.svg"), icon_image=str(ASSETS / "icon.svg"), size="large")
    account()
    st.session_state.update(st.session_state.pop("choices ahead", {}))
    with following(), guarded():
        current.run()


def workspace() -> Workspace:
    """Fragments and callbacks run without `show`, so the gate is here too."""
    if not role():
        raise HateLensError("You are not on this server's list; reload the page.")
    return open_workspace()


def open_workspace() -> Workspace:
    return _open(os.environ.get("HATELENS_WORKSPACE"))


@cache
def _open(folder: str | None) -> Workspace:
    def guard(spec: Spec) -> None:
        if team := current_team():
            team.check(spec, workspace_folder(folder))

    return Workspace(folder, guard)


@contextmanager
def guarded(style: str = "error") -> Iterator[None]:
    """Show what the user can put right as one sentence, and go on after the block."""
    try:
        yield
    except Exception as error:
        if not (message := explained(error)):
            raise
        literal(message, style)


def action(function: Callable[..., object], *arguments: object) -> Callable[[], None]:
    """A widget's callback. It runs before the page does, so it has to show its own errors."""

    def callback() -> None:
        with guarded():
            function(*arguments)

    return callback


def tabs(key: str, sections: Mapping[str, Callable[[], object]]) -> None:
    """Only the open tab does any work. `st.session_state[key]` opens one by its title."""
    for tab, draw in zip(st.tabs(list(sections), key=key, on_change="rerun"), sections.values(), strict=True):
        if tab.open:
            with tab, guarded():
                draw()


def go(name: str, **state: object) -> None:
    """Open a page with some of its choices made."""
    st.session_state["choices ahead"] = state
    st.switch_page(page(name))


def next_step(name: str, title: str) -> None:
    if role() == "researcher":
        st.page_link(page(name), label=f"Next: {title}", icon=":material/arrow_forward:")


def chart(figure: Any, reading: str, **options: Any) -> Any:
    """A chart, and a sentence on how to read it."""
    drawn = st.plotly_chart(figure, config={"displaylogo": False}, **options)
    st.caption(reading)
    return drawn
