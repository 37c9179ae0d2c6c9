"""The features on their pages. A step lasts from the browser's input event until the answer is painted."""

from collections.abc import Callable, Iterator
from contextlib import chdir
from pathlib import Path
from typing import Any

import psutil

from benchmarks.common import own_memory
from benchmarks.corners.features import TEXT
from core import Workspace
from core.papers.published import published_tables
from core.registry import TRANSLATORS
from core.review.selection import QUEUE_KINDS
from pages.widgets.shell import PAGES
from tests.browser.driving import chromium, open_page, settle
from tests.support import running_app, until

_WATCH = """() => {
    const app = document.querySelector('[data-test-script-state]');
    let ran = false;
    window.begin = event => { window.began = event?.timeStamp ?? Infinity; window.ended = null; ran = false };
    for (const kind of ['mousedown', 'keydown']) addEventListener(kind, window.begin, true);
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
        (box := page.get_by_role("combobox", name=title).first).click()
        box.fill(option)
        page.get_by_role("option", name=option, exact=True).click()

    return act


def upload(name: str) -> Act:
    """Timed from when the browser has sent the file."""

    def act(page: Any) -> None:
        with page.expect_response(lambda response: "upload_file" in response.url):
            page.locator("input[type=file]").set_input_files(name)
            page.evaluate("window.begin()")
        page.evaluate("window.began = performance.now()")

    return act


def key(name: str) -> Act:
    return lambda page: page.keyboard.press(name)


def after(*acts: Act) -> Act:
    """Only the last is timed."""

    def act(page: Any) -> None:
        for one in acts:
            one(settle(page))

    return act


def text(shown: str) -> Act:
    return lambda page: page.get_by_text(shown, exact=True).first.click()


def tabs(*titles: str) -> dict[str, Act]:
    return {title: click(title, "tab") for title in titles}


STEPS: dict[str, dict[str, Act]] = {
    "Corpora": {"next rows": click("Next"), "search": enter("Search", "wall")}
    | tabs("Import")
    | {"upload": upload("rows.csv"), "import": after(enter("Name", "uploaded"), click("Import"))}
    | tabs("Catalogue")
    | {"fetch": click("Fetch")}
    | tabs("Profile", "Cleaning", "Sample and split")
    | {"make a corpus": click("Make the corpus")}
    | tabs("Export and manage")
    | {
        "delete": after(choose("Corpus", "synonyms"), text("I am sure"), click("Delete")),
        "rename": after(choose("Corpus", "dealt"), enter("New name", "hateval-en"), click("Rename")),
        "another corpus": choose("Corpus", "rows"),
    },
    "Augment": {"another row": enter("Training row", "7", "spinbutton")}
    | tabs("Translate")
    | {"translate": after(choose("Translator", TRANSLATORS["apertium"].title), click("Translate"))}
    | tabs("Word lists", "Review a set")
    | {
        "another set": after(choose("Set", "more"), choose("Set", "variants")),
        "keep a variant": click("Keep"),
    }
    | tabs("Make a set")
    | {"sweep": click("Plot diversity"), "save a set": click("Save as a set")},
    "Annotate": {"a key": key("1"), "neighbours": key("b"), "a guess": key("g")}
    | {"keep the rest": after(text("The rest of this queue"), click("Keep all that are left"))}
    | tabs("Agreement", "What review found", "History")
    | {"undo the rest": click("Undo")}
    | tabs("New queue")
    | {"make a queue": after(choose("What to annotate", QUEUE_KINDS["random"].title), click("Make the queue"))},
    "Train": {"start a run": click("Start the run")},
    "Results": {"another run": choose("Run", "run"), "compare": choose("Compare with", "svm")}
    | tabs("Curves")
    | {"tell the share": enter("What if it were told the share of hate, in %?", "40", "spinbutton")}
    | tabs("Side by side", "Weak spots")
    | {"HateCheck": click("Run HateCheck")}
    | tabs("The model")
    | {"pack the model": click("Pack the model")}
    | tabs("Scores", "Errors")
    | {"annotate the errors": click("Annotate these")},
    "Experiments": tabs("New experiment") | {"start": click("Start the experiment")},
    "Predict": {
        "a first text": enter("Text", f"{TEXT} now", key="Control+Enter"),
        "another text": enter("Text", f"{TEXT} and never be let in again", key="Control+Enter"),
        "report it": click("Wrong?"),
    }
    | tabs("Across languages and runs")
    | {"translate": enter("Translate into", "es")}
    | tabs("A file or a corpus")
    | {"upload": upload("rows.csv"), "score": click("Score it")}
    | {"threshold": after(choose("Answer", "For a recall"), click("Choose the threshold"))},
    "Explore": {"another k": enter("Clusters (k)", "8", "spinbutton")} | tabs("Map", "Compare corpora"),
    "Reproduce": {
        "another table": choose("Table", published_tables()["axel-4"].heading),
        "start": click("Reproduce this"),
    },
    "Workspace": {"back up": click("Back up now")},
}


def time_pages(folder: Path) -> Iterator[tuple[str, float, float, bool]]:
    """Each step, its seconds, the GB of a server that has just started, and whether work went on."""
    workspace = Workspace(folder)
    with chdir(folder), chromium() as browser, running_app(folder) as (address, process):
        server = psutil.Process(process.pid)
        page = open_page(browser, f"{address}/workspace")
        page.set_default_timeout(20_000)
        page.evaluate(_WATCH)
        for title, _ in PAGES.values():
            for name, act in {"open": visit(title), **STEPS.get(title, {})}.items():
                until(lambda: server.cpu_percent(0.3) < 10, 600)
                act(settle(page))
                taken = page.wait_for_function("window.ended && window.ended - window.began").json_value()
                assert taken > 0, f"{name} changed nothing"
                later = page.locator(".hl-working").or_(page.get_by_text("One moment…")).count()
                later = later or any(job.active for job in workspace.jobs())
                yield f"{title}: {name}", taken / 1000, own_memory(server) / 1e9, bool(later)
                assert not settle(page).get_by_test_id("stException").count(), name
                until(lambda: not any(job.active and job.kind == "bulk" for job in workspace.jobs()), 600)
                for job in workspace.jobs():  # Jobs are timed as commands.
                    workspace.dismiss(workspace.cancel(job.id).id)
