import signal
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from core.specs import AugmentSpec, QueueSpec, TrainSpec
from tests.browser.driving import choose, go_to, open_page, settle, type_in, watch_card
from tests.support import add, needs_browser, planted, running_app

pytestmark = needs_browser
LABELS = {"1": "hate", "2": "not_hate"}


@pytest.fixture
def app(workspace):
    add(workspace, planted(400))
    workspace.create_queue(QueueSpec(name="all", kind="search", corpus="c"))
    with running_app(workspace.folder) as running:
        yield running


def desk(browser, address, annotator="ann", **choices):
    page = open_page(browser, f"{address}/annotate?{urlencode({'annotator': annotator} | choices)}")
    watch_card(page)
    return settle(page)


def saved(page):
    expect(page.locator(".card .saved")).to_have_text("All saved")


def stored(workspace, annotator="ann"):
    query = "SELECT row_id, label FROM decisions WHERE annotator = ? AND action = 'relabel' ORDER BY id"
    return [tuple(row) for row in workspace.store.execute(query, [annotator])]


def meant(page):
    """The label of the last key pressed on each row that was on screen and has left it."""
    labels = {int(press["row"]): LABELS[press["key"]] for press in page.evaluate("presses") if press["row"]}
    labels.pop(int(page.locator(".card").get_attribute("data-row") or 0), None)
    return list(labels.items())


def test_200_fast_presses_label_only_what_was_shown_even_if_the_server_stalls(workspace, browser, app):
    page = desk(browser, app[0])
    for at in range(200):
        if at in (80, 110):
            app[1].send_signal(signal.SIGSTOP if at == 80 else signal.SIGCONT)
        page.keyboard.press("12"[at % 3 == 0])
        page.wait_for_timeout(50)
    saved(page)
    assert stored(workspace) == meant(page) and len(stored(workspace)) > 24


def test_eight_annotators_and_a_killed_server_lose_nothing_acknowledged(workspace, browser, app):
    pages = {name: desk(browser, app[0], name) for name in "abcdefgh"}

    def everyone_labels():
        for key in "1212":
            for page in pages.values():
                page.keyboard.press(key)

    everyone_labels()
    for page in pages.values():
        saved(page)
    everyone_labels()
    app[1].kill()
    app[1].wait()
    for name, page in pages.items():
        unacknowledged = int("".join(filter(str.isdigit, page.locator(".card .saved").inner_text())) or 0)
        acknowledged = meant(page)[: len(meant(page)) - unacknowledged]
        assert acknowledged and stored(workspace, name)[: len(acknowledged)] == acknowledged
    everything = [row for name in pages for row, _ in stored(workspace, name)]
    assert len(everything) == len(set(everything))
    assert workspace.store.value("PRAGMA integrity_check") == "ok"


def test_notes_undo_reloading_and_leaving_the_page(workspace, browser, app):
    page, rows = desk(browser, app[0]), workspace.rows("c")["row"]
    page.keyboard.press("n")
    page.keyboard.type("1 or 2?\n")
    saved(page)
    assert workspace.history(rows[0])[["action", "text"]].to_numpy().tolist() == [["note", "1 or 2?"]]
    for key in "11z2":
        settle(page).keyboard.press(key)
    saved(page)
    assert workspace.rows("c")["label"][:2].tolist() == ["hate", "not_hate"]
    type_in(page, "Your name", "bo")
    page.reload()
    go_to(page, "Train")
    go_to(page, "Annotate")
    expect(page.get_by_role("textbox", name="Your name")).to_have_value("bo")
    expect(page.locator(".card .count")).to_contain_text("2 of 400 finished")
    go_to(page, "Corpora")
    choose(page, "Corpus", "sample-pt")
    go_to(page, "Train")
    go_to(page, "Corpora")
    expect(page.get_by_text("corpus in Portuguese")).to_be_visible()


def test_guesses_and_votes_reach_the_browser_only_on_request(workspace, browser, app):
    workspace.train(TrainSpec(name="the-guesser", train="sample-en", model="svm"))
    workspace.answer_rest(
        workspace.create_queue(QueueSpec(name="two", kind="search", corpus="c", size=1, overlap=2)), "keep", "the-voter"
    )
    page, frames = browser.new_page(), []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(frame)))
    page.goto(f"{app[0]}/annotate?queue=two&blur=true")
    expect(page.locator(".card.blurred[data-row]")).to_be_visible()
    for key, secret in (("g", "the-guesser"), ("v", "the-voter")):
        assert frames and secret.encode() not in b"".join(frames)
        settle(page).keyboard.press(key)
        expect(page.locator(".card .help")).to_contain_text(secret)
    page.keyboard.press("x")
    expect(page.locator(".card.blurred")).to_have_count(0)


def test_arabic_words_stay_in_order_around_a_mark(workspace, browser, app):
    add(workspace, "text,label\nمرحبا @user هذا اختبار 123,hate", name="ar", language="ar", split="train")
    workspace.augment(AugmentSpec(corpus="ar", name="more", copies=9, rate=0.3, flags=False))
    workspace.create_queue(QueueSpec(name="ar", kind="search", corpus="more", search="مرحبا @user اختبار"))
    parts = desk(browser, app[0], queue="ar").locator(".card .original span")
    expect(parts.nth(1)).to_have_text("هذا")
    assert parts.nth(0).bounding_box()["x"] > parts.nth(1).bounding_box()["x"] > parts.nth(2).bounding_box()["x"]
