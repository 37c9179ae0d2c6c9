"""The features on their pages. A step lasts from the browser's input event until the answer is painted."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import psutil

from benchmarks.common import own_memory
from benchmarks.corners.features import TEXT
from core import Workspace
from pages.widgets.shell import PAGES
from tests.browser.driving import chromium, open_page, settle
from tests.support import running_app, until

_WATCH = """() => {
    const app = document.querySelector('[data-test-script-state]');
    let ran = false;
    for (const kind of ['mousedown', 'keydown'])
        addEventListener(kind, event => { window.began = event.timeStamp; window.ended = null; ran = false }, true);
    new MutationObserver(() => {
        if (app.dataset.testScriptState !== 'notRunning') ran = true;
        else if (ran) requestAnimationFrame(() => setTimeout(() => window.ended ??= performance.now()));
    }).observe(app, {attributeFilter: ['data-test-script-state']});
    // A run can be too short for its state to be drawn. It then ends with the page's last change.
    let changed = 0;
    new MutationObserver(() => changed = performance.now()).observe(app, {childList: true, subtree: true});
    setInterval(() => { if (!ran && performance.now() > window.began + 3000) window.ended ??= changed }, 500);
}"""

Act = Callable[[Any], object]


def visit(title: str) -> Act:
    return lambda page: page.get_by_test_id("stSidebarNavLink").filter(has_text=title).click()


def click(title: str, role: str = "button") -> Act:
    return lambda page: page.get_by_role(role, name=title, exact=role == "tab").first.click()


def enter(title: str, text: str, role: str = "textbox", key: str = "Enter") -> Act:
    def act(page: Any) -> None:
        (box := page.get_by_role(role, name=title, exact=True)).fill(text)
        box.press(key)

    return act


def choose(title: str, option: str) -> Act:
    def act(page: Any) -> None:
        page.get_by_role("combobox", name=title).first.click()
        page.get_by_role("option", name=option, exact=True).click()

    return act


def tabs(*titles: str) -> dict[str, Act]:
    return {title: click(title, "tab") for title in titles}


STEPS: dict[str, dict[str, Act]] = {
    "Corpora": {"next rows": click("Next"), "search": enter("Search", "wall")}
    | tabs("Import", "Catalogue", "Profile", "Cleaning", "Export and manage", "Sample and split")
    | {"make a corpus": click("Make the corpus")},
    "Augment": {"another row": enter("Training row", "7", "spinbutton")}
    | tabs("Translate", "Word lists", "Review a set")
    | {"keep a variant": click("Keep")}
    | tabs("Make a set")
    | {"save a set": click("Save as a set")},
    "Annotate": {"a key": lambda page: page.keyboard.press("1")}
    | tabs("Agreement", "History", "What review found", "New queue")
    | {"make a queue": click("Make the queue")},
    "Train": {"start a run": click("Start the run")},
    "Results": {"another run": choose("Run", "run"), "compare": choose("Compare with", "svm")}
    | tabs("Curves", "Errors", "Side by side", "Weak spots", "The model", "Scores"),
    "Experiments": tabs("New experiment") | {"start": click("Start the experiment")},
    "Predict": {
        "a first text": enter("Text", f"{TEXT} now", key="Control+Enter"),
        "another text": enter("Text", f"{TEXT} and never be let in again", key="Control+Enter"),
    }
    | tabs("Across languages and runs", "A file or a corpus"),
    "Explore": {"another k": enter("Clusters (k)", "8", "spinbutton")} | tabs("Map", "Compare corpora"),
    "Workspace": {"back up": click("Back up now")},
}


def time_pages(folder: Path) -> Iterator[tuple[str, float, float, bool]]:
    """Each step, its seconds, the GB of a server that has just started, and whether work went on. That is cancelled."""
    workspace = Workspace(folder)
    with chromium() as browser, running_app(folder) as (address, process):
        server = psutil.Process(process.pid)
        page = open_page(browser, f"{address}/workspace")
        page.set_default_timeout(20_000)
        page.evaluate(_WATCH)
        for title, _ in PAGES.values():
            for name, act in {"open": visit(title), **STEPS.get(title, {})}.items():
                until(lambda: server.cpu_percent(0.3) < 10, 600)
                act(settle(page))
                taken = page.wait_for_function("window.ended && window.ended - window.began").json_value()
                later = page.locator(".hl-working").count() or any(job.active for job in workspace.jobs())
                yield f"{title}: {name}", taken / 1000, own_memory(server) / 1e9, bool(later)
                assert not settle(page).get_by_test_id("stException").count(), name
                for job in workspace.jobs():
                    workspace.dismiss(workspace.cancel(job.id).id)
