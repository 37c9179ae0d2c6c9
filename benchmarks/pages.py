"""What a person waits for in the app, timed in Chromium."""

import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from benchmarks.common import open_workspace, report, tweets
from core import Workspace
from core.specs import DeriveSpec, ImportSpec, QueueSpec
from tests.browser.driving import choose, chromium, lasso, open_page, open_tab, settle, watch_card
from tests.support import running_app, until


def first_page(browser: Any, folder: Path) -> float:
    page, start = browser.new_page(), time.perf_counter()
    with running_app(folder) as (address, _):
        page.goto(address)
        page.get_by_text("In this workspace").wait_for()
        return time.perf_counter() - start


def shown(page: Any, act: Any, condition: str) -> float:
    """The seconds from an action until a condition in JavaScript holds."""
    start = time.perf_counter()
    act()
    page.wait_for_function(condition)
    return time.perf_counter() - start


def previews(browser: Any, address: str) -> dict[str, float]:
    page, times = open_page(browser, f"{address}/augment"), {}
    for position, method in enumerate(("dropout", "synonym", "swap", "spelling")):
        page.wait_for_function("!/Working…|Checking…/.test(document.body.innerText)")
        slider, taken = page.get_by_role("slider").nth(position), []
        for key in ("End", "Home", "End", "Home", "End", "Home"):
            slider.focus()
            condition = f"!!document.querySelectorAll('[data-testid=stColumn]')[{position}].querySelector('.hl-badge')"
            taken.append(shown(page, lambda key=key: page.keyboard.press(key), f"{condition} == {key == 'End':d}"))
            settle(page)
        times[f"Preview of {method} after a change, median"] = median(taken)
    page.close()
    return times


def cards(browser: Any, address: str) -> dict[str, float]:
    page = open_page(browser, f"{address}/annotate")
    watch_card(page)
    for at in range(200):
        page.wait_for_timeout(100)
        page.keyboard.press("12"[at % 2])
    settle(page)
    waits = page.evaluate("presses.map(press => press.milliseconds)")
    page.close()
    return {"Key to next card among 100,000, 95th percentile": float(np.percentile(waits, 95)) / 1000}


def clusters(browser: Any, address: str, workspace: Workspace) -> dict[str, float]:
    page = open_page(browser, f"{address}/explore")
    page.get_by_role("button", name="Clear all").click()
    choose(settle(page), "Features", "Embeddings")
    open_tab(page, "Map")
    page.get_by_role("combobox", name="Corpora").press_sequentially("en-10000")
    has, option = "document.body.innerText.includes", page.get_by_role("option", name="en-10000")
    times = {"Clustering 10,000 rows, to their first map": shown(page, option.click, f"{has}('PCA 1')")}
    page.keyboard.press("Escape")
    until(lambda: not any(job.active for job in workspace.jobs()) and page.get_by_text("UMAP 1").count(), 600)
    lasso(settle(page))
    times["A lasso around half of them"] = shown(page, page.mouse.up, f"{has}('Annotate these')")
    tab = page.get_by_role("tab", name="Clusters")
    return times | {"Over to their scores and tokens": shown(page, tab.click, f"{has}('at random')")}


def main() -> None:
    workspace = open_workspace()
    if "100,000" not in workspace.queue_names():
        tweets(workspace, 100_000).to_parquet(file := workspace.folder / "rows.parquet")
        workspace.import_corpus(ImportSpec(source=file, name="100,000", language="en"))
        workspace.derive(DeriveSpec(name="en-10000", sources="hateval-en", splits=["train", "dev"]))
        workspace.create_queue(QueueSpec(name="100,000", kind="search", corpus="100,000"))
    for table in ("maps", "clusterings"):
        workspace.store.execute(f"DELETE FROM {table}")
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        times = {"From starting the server to the first page": first_page(browser, Path(folder) / "new")}
        with running_app(workspace.folder) as (address, _):
            times |= cards(browser, address) | previews(browser, address) | clusters(browser, address, workspace)
    report([{"what": what, "seconds": taken} for what, taken in times.items()])


if __name__ == "__main__":
    main()
