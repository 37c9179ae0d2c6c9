"""An experiment, and a presenter's use of a model, from an empty workspace."""

import re
import zipfile

import pandas as pd
from playwright.sync_api import expect

from tests.browser.driving import choose, go_to, open_page, open_tab, press, type_in
from tests.support import HOSTILE, needs_browser, running_app

pytestmark = needs_browser


def downloaded(page, title):
    with page.expect_download() as download:
        page.get_by_test_id("stDownloadButton").filter(has_text=re.compile(title)).get_by_role("button").first.click()
    return download.value.path()


def test_from_the_first_click_to_an_experiment_and_its_report(workspace, browser):
    with running_app(workspace.folder) as (address, _):
        page, asked = open_page(browser, f"{address}/predict"), []
        page.on("request", lambda request: asked.append(request.url))
        press(page, "Train one on the sample")
        press(page, "Español")
        expect(
            page.get_by_text("Detected language: Spanish. This run was not trained on Spanish. Its macro-F1")
        ).to_be_visible()
        expect(page.get_by_role("heading", name="The nearest training examples")).to_be_visible()
        type_in(page, "Text", HOSTILE)
        press(page, "Predict")
        expect(page.locator(".hl-large")).to_have_text(HOSTILE)
        expect(page.get_by_text("points of hate since: Las mujeres")).to_be_visible()

        open_tab(page, "A file or a corpus")
        page.locator("input[type=file]").set_input_files(
            {"name": "a.csv", "mimeType": "text/csv", "buffer": b"id,text\n07,hello"}
        )
        press(page, "Score it")
        assert pd.read_csv(downloaded(page, "Download"), dtype=str).columns[-1] == "p_not_hate"

        go_to(page, "Results")
        open_tab(page, "The model")
        press(page, "Pack the model")
        assert "README.md" in zipfile.ZipFile(downloaded(page, "Download")).namelist()

        go_to(page, "Experiments")
        choose(page, "Model", "TF-IDF SVM")
        expect(page.get_by_text("4 runs: 40 fits with the seeds")).to_be_visible()
        press(page, "Start the experiment")
        expect(page.get_by_text("Lines are means over the seeds")).to_be_visible()
        assert "Paired difference" in downloaded(page, "HTML report").read_text()
        assert all(url.startswith((address, "blob:", "data:")) for url in asked)
