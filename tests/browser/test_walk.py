import re

import pandas as pd
from playwright.sync_api import expect

from core.base import ASSETS
from core.specs import AugmentSpec, QueueSpec, TrainSpec
from pages.widgets.shell import PAGES
from tests.browser.driving import choose, go_to, lasso, open_page, open_tab, press, settle, type_in
from tests.support import HOSTILE, add, needs_browser, running_app

pytestmark = needs_browser


def test_the_whole_path_on_the_sample(workspace, browser):
    with running_app(workspace.folder) as (address, _):
        page = open_page(browser, address)
        expect(page.get_by_text("synthetic and model-labelled")).to_be_visible()

        go_to(page, "Corpora")
        open_tab(page, "Import")
        posts = pd.read_csv(ASSETS / "sample" / "es.tsv", sep="\t", quoting=3)
        upload = pd.DataFrame({"Tweet": posts["text"], "HS": (posts["label"] == "hate").astype(int)})
        content = upload.to_csv(sep=";", index=False).encode("utf-8-sig")
        page.locator("input[type=file]").set_input_files(
            {"name": "mine.csv", "mimeType": "text/csv", "buffer": content}
        )
        expect(page.get_by_role("button", name="Import", exact=True)).to_be_disabled()
        for value, meaning in (("1", "Hate"), ("0", "Not hate")):
            line = page.get_by_test_id("stHorizontalBlock").filter(has_text=re.compile(rf"^{value}\s+\("))
            line.get_by_text(meaning, exact=True).click()
            settle(page)
        page.get_by_role("button", name="Import", exact=True).click()
        expect(page.get_by_text(f"{len(posts)} rows read = {len(posts)} kept")).to_be_visible()
        assert workspace.rows("mine")["label"].tolist() == posts["label"].tolist()
        assert workspace.corpus("mine").language == "es"

        go_to(page, "Augment")
        expect(page.locator(".hl-removed").first).to_be_visible()
        open_tab(page, "Make a set")
        page.get_by_text("Protection, translator and seed").click()
        page.get_by_text("Protect negations").click()
        press(settle(page), "Save as a set")
        expect(page.get_by_text(re.compile(r"^Flagged, risk")).first).to_be_visible()
        settle(page)
        press(page, "Discard")
        expect(page.get_by_text("Discarded", exact=True)).to_be_visible()
        press(page, re.compile("Annotate the .* flagged"))
        page.locator(".card[data-row]").wait_for()
        settle(page).keyboard.press("k")
        expect(page.get_by_text("you: 1 done")).to_be_visible()
        assert set(workspace.rows("sample-en dropout")["status"].dropna()) == {"discarded", "reviewed"}

        go_to(page, "Train")
        press(page, "Clear all")
        choose(page, "Train on", "sample-en dropout")
        for corpus in ("sample-en", "sample-es"):
            choose(page, "Test on", corpus)
        press(page, "Start the run")
        expect(page.get_by_text(re.compile("^Same-language, on"))).to_be_visible()
        choose(settle(page), "Tested on", "sample-es")
        expect(page.get_by_text(re.compile("^Zero-shot, on"))).to_be_visible()
        (run,) = map(workspace.run, workspace.run_names())
        score = run.evaluations[1].scores["default"]["macro_f1"].value
        expect(page.get_by_test_id("stMetricValue").first).to_have_text(f"{score:.1f}")
        assert run.variant_rows > 0

        go_to(page, "Predict")
        type_in(page, "Text", "Mañana vamos todos a la playa con los niños")
        press(page, "Predict")
        expect(page.get_by_text("Detected language: Spanish")).to_be_visible()

        go_to(page, "Explore")
        expect(page.get_by_text("Inverse purity", exact=True).first).to_be_visible()
        page.get_by_text("Typical texts, naming and annotation").first.click()
        type_in(settle(page), "Name", "My topic")
        expect(page.locator(".hl-text").get_by_text("My topic", exact=True)).to_be_visible()
        expect(page.get_by_role("button", name="Annotate this cluster")).to_have_count(1)
        open_tab(page, "Map")
        expect(page.get_by_text("UMAP 1")).to_be_visible(timeout=300_000)
        lasso(settle(page))
        page.mouse.up()
        press(page, "Annotate these")
        page.locator(".card[data-row]").wait_for()
        assert 0 < workspace.queue("Map selection").size < 300


def test_users_text_stays_text_on_every_page_and_nothing_is_fetched(workspace, browser):
    for corpus in workspace.corpora():
        workspace.delete_corpus(corpus.name)
    rows = pd.DataFrame(
        {"text": [f"{HOSTILE} w{i} v{i % 2}" for i in range(120)], "label": [HOSTILE, "*b*"] * 60, HOSTILE: "x"}
    )
    add(workspace, rows.to_csv(index=False), name=HOSTILE)
    workspace.augment(AugmentSpec(corpus=HOSTILE, name=f"{HOSTILE} 2", copies=1))
    workspace.train(TrainSpec(name=HOSTILE, train=HOSTILE, model="svm"))
    queue = workspace.create_queue(QueueSpec(name=HOSTILE, kind="search", corpus=HOSTILE, size=3))
    workspace.answer_rest(
        workspace.create_queue(QueueSpec(name="done", kind="random", corpus=HOSTILE, size=1)), "keep", HOSTILE
    )
    workspace.delete_queue("done")
    with running_app(workspace.folder) as (address, _):
        page, requests = open_page(browser, address), []
        page.on("request", lambda request: requests.append(request.url))
        page.reload()
        for title, _ in list(PAGES.values())[1:]:
            go_to(page, title)
            if title == "Predict":
                type_in(page, "Text", HOSTILE)
                press(page, "Predict")
            if title in ("Augment", "Annotate", "Train", "Results", "Predict"):
                expect(page.locator(".hl-text").get_by_text(HOSTILE).first).to_be_visible()
            for tab in page.get_by_role("tab").all_inner_texts() or [None]:
                if tab:
                    open_tab(page, tab)
                assert not page.locator("b:text-is('x'), strong:text-is('k th'), .katex, .stException").count(), tab
    assert queue.size == 3 and requests
    assert not [url for url in requests if not url.startswith((address, "data:", "blob:"))]
