import html
import re
from concurrent.futures import wait

import pytest
from streamlit.testing.v1 import AppTest

from core import Decision
from core.specs import AugmentSpec, QueueSpec, TrainSpec
from pages.sections.experiment_grids import KINDS
from pages.widgets import jobs
from pages.widgets.inputs import FILE_KINDS
from tests.support import add, planted, until

TABS = {
    "corpora": ["Browse", "Import", "Catalogue", "Profile", "Cleaning", "Sample and split", "Export and manage"],
    "augment": ["Preview", "Make a set", "Review a set", "Translate", "Word lists"],
    "annotate": ["Work", "New queue", "Agreement", "History", "What review found"],
    "explore": ["Clusters", "Compare corpora"],
    "experiments": ["Results", "New experiment"],
}
SCREENS = [
    (page, tab)
    for page in ("home", *TABS, "train", "results", "predict", "reproduce", "workspace")
    for tab in TABS.get(page, [None])
]


def script(name):
    from pages.widgets.shell import show

    show([name])


class Screen:
    def __init__(self, page, tab=None):
        self.app, self.tab = AppTest.from_function(script, args=[page], default_timeout=60), {f"{page} tab": tab}
        self.run()

    def run(self):
        for key, tab in self.tab.items():
            self.app.session_state[key] = tab
        assert not self.app.run().exception
        awaited = self.app.session_state["awaited"]
        return self.run() if awaited and wait(awaited) else self

    def use(self, kind, label, value=True):
        next(widget for widget in self.app.get(kind) if widget.label == label).set_value(value)
        return self.run()

    def text(self, style=""):
        bodies = [one.proto.body for one in self.app.get("html") if f'class="hl-text hl-{style}' in one.proto.body]
        return html.unescape(re.sub("<[^>]*>", "", "\n".join(bodies)))


@pytest.mark.parametrize("state", ["sample", "worked", "empty"])
def test_every_screen_opens(workspace, state):
    if state == "worked":
        workspace.augment(AugmentSpec(corpus="sample-en", name="more", copies=1, rate=0.4, protect=False))
        workspace.train(TrainSpec(name="run", train="more", model="svm"))
        workspace.answer_rest(workspace.create_queue(QueueSpec(name="q", kind="risky", corpus="more")), "keep", "ann")
    for corpus in workspace.corpora() if state == "empty" else ():
        workspace.delete_corpus(corpus.name)
    for page, tab in SCREENS:
        screen = Screen(page, tab)
        assert screen.app.title and (not tab or next(one for one in screen.app.tabs if one.label == tab).children)
        assert screen.text("error") in (
            "",
            "There is no corpus for this yet; bring one in under Corpora > Import or Catalogue." * (state == "empty"),
        )


def test_a_pasted_table_is_imported(workspace):
    screen = Screen("corpora", "Import").use("button_group", "From", "A pasted table")
    screen.use(
        "text_area",
        "Cells from a spreadsheet, or one text on each line",
        "text\tlabel\nuna casa\thate\n\tnone\ndos\tnone",
    )
    assert (
        "3 rows read = 2 kept + 1 set aside"
        in screen.use("text_input", "Language", "es").use("button", "Import").text()
    )
    assert workspace.rows("pasted")["label"].tolist() == ["hate", "not_hate"]


def test_a_refusal_is_one_sentence(workspace):
    screen = Screen("corpora", "Sample and split").use("number_input", "Training rows to draw", 9999)
    assert screen.use("button", "Make the corpus").text("error").startswith("9,999 rows were asked for")
    assert len(workspace.corpora()) == 5


def test_a_variant_is_relabelled_on_the_augment_page(workspace):
    workspace.augment(AugmentSpec(corpus="sample-pt", name="more", copies=1))
    (first,) = workspace.cards(workspace.riskiest("more", 1)[0])
    other = next(label for label in first.labels if label != first.label)
    Screen("augment", "Review a set").use("selectbox", "Relabel", other)
    assert workspace.cards([first.row])[0].label == other


def test_an_outdated_run_is_retrained_and_compared(workspace):
    workspace.train(TrainSpec(name="run", train="sample-en", model="svm"))
    workspace.decide([Decision(int(workspace.rows("sample-en", ["train"])["row"][0]), "discard")], "ann")
    screen = Screen("results")
    assert "out of date: 1 row changed" in screen.text("warning")
    screen.use("button", "Retrain with my changes")
    until(lambda: len(workspace.run_names()) == 2)
    assert "This run against run. No clear difference" in screen.run().text("success")


def test_every_tab_of_a_run_opens(workspace):
    workspace.train(TrainSpec(name="other", train="sample-en", model="svm"))
    workspace.train(TrainSpec(name="run", train="sample-en", model="axel", head={"epochs": 2}))
    for tab in ("Scores", "Curves", "Errors", "Side by side", "Weak spots", "The model"):
        screen = Screen("results", tab).use("selectbox", "Compare with", "other")
        assert next(one for one in screen.app.tabs if one.label == tab).children and not screen.text("error")


@pytest.mark.parametrize("kind", list(KINDS))
def test_each_kind_of_experiment_is_counted_before_it_starts(workspace, kind):
    screen = Screen("experiments", "New experiment").use("button_group", "What to vary", kind)
    assert re.match(r"\d+ runs?: \d+ fits? with the seeds, in very roughly", screen.text("info")), screen.text()


def test_a_doubted_prediction_goes_to_annotation(workspace):
    workspace.train(TrainSpec(name="run", train="sample-en", model="svm"))
    screen = Screen("predict", "One text").use("button", "Español")
    assert "Detected language: Spanish. This run was not trained on Spanish" in screen.text()
    screen.use("button", "Wrong? Send it to annotation")
    (card,) = workspace.next_cards(workspace.queue("Reported predictions"), "ann", 5)
    assert card.text.startswith("Las mujeres") and card.labels == ["hate", "not_hate"]


def test_an_imported_corpus_is_offered_before_the_sample(workspace):
    add(workspace, planted(60), name="mine")
    assert [box.value for box in Screen("train").app.multiselect] == [["mine"], []]
    assert Screen("augment", "Make a set").app.selectbox[0].value == "mine"


@pytest.mark.parametrize("quick_rows", [2_000, 0])
def test_the_rest_of_a_queue_is_discarded_and_brought_back_at_once_or_as_a_job(workspace, monkeypatch, quick_rows):
    monkeypatch.setattr(jobs, "QUICK_ROWS", quick_rows)
    workspace.create_queue(QueueSpec(name="q", kind="random", corpus="sample-en", size=9))
    for tab, button, discarded in (("Work", "Discard all that are left", 9), ("History", "Undo", 0)):
        Screen("annotate", tab).use("button", button)
        for job in workspace.jobs():
            workspace.wait(job.id)
        assert (workspace.rows("sample-en")["status"] == "discarded").sum() == discarded
    assert len(workspace.jobs()) == (0 if quick_rows else 2)


def test_an_upload_in_a_legacy_code_page_is_read_again_in_its_language(workspace):
    content = "text,label\nPříliš žluťoučký kůň,hate\nAno ne,none\n".encode("cp1250")
    screen = Screen("corpora", "Import").use("file_uploader", FILE_KINDS, ("old.csv", content, "text/csv"))
    screen.use("text_input", "Name", "mine").use("text_input", "Language", "cs")
    assert "Příliš žluťoučký kůň" in screen.app.dataframe[0].value["text"].tolist()
    screen.use("button", "Import")
    assert workspace.rows("mine")["text"][0] == "Příliš žluťoučký kůň"


def test_one_text_is_scored_by_several_runs(workspace):
    for name in ("sample-en", "sample-es"):
        workspace.train(TrainSpec(name=name, train=name, model="svm"))
    screen = Screen("predict", "Across languages and runs").use("button", "Español")
    (line,) = screen.use("multiselect", "Runs", ["sample-en", "sample-es"]).app.dataframe[0].value.to_dict("records")
    expected = [workspace.predict(name, line["Text"])["p_hate"][0] for name in ("sample-en", "sample-es")]
    assert [line["Language"], line["0"], line["1"]] == ["Spanish", *expected]
