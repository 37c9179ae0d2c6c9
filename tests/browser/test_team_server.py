"""A shared server, with a real OIDC provider on loopback."""

import subprocess
import sys

import pytest
import requests
from playwright.sync_api import expect

from core.specs import QueueSpec
from tests.browser.driving import go_to, open_page, open_tab, press, settle, type_in
from tests.support import answers, free_port, needs_browser, running_app, team_file, until

pytestmark = needs_browser


@pytest.fixture
def server(workspace, tmp_path, monkeypatch):
    provider, port = f"http://127.0.0.1:{free_port()}", free_port()
    monkeypatch.setenv("HATELENS_TEAM", str(team_file(tmp_path, f"http://127.0.0.1:{port}", provider)))
    command = [sys.executable, "-m", "oidc_provider_mock", "--port", provider.rpartition(":")[2]]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            with running_app(workspace.folder, port=port) as (address, _):
                until(lambda: answers(f"{provider}/.well-known/openid-configuration"))
                yield address
        finally:
            process.kill()


def signed_in(browser, address, who):
    page = open_page(browser, address)
    page.route(lambda url: "//127.0.0.1" not in url, lambda route: route.abort())  # The provider's style sheet.
    page.get_by_role("button", name="Sign in").click()
    page.locator("input[name=sub]").first.fill(f"{who}@example.org")
    page.get_by_role("button", name="Authorize", exact=True).click()
    page.get_by_role("button", name="Sign out").wait_for()
    return settle(page)


def test_each_role_reaches_only_its_own(workspace, browser, server, tmp_path):
    workspace.create_queue(QueueSpec(name="all", kind="search", corpus="sample-en"))
    stranger = open_page(browser, f"{server}/corpora")
    expect(stranger.get_by_role("button", name="Sign in")).to_be_visible()
    assert "sample-en" not in stranger.content()
    expect(signed_in(browser, server, "other").get_by_text("is not on this server's list")).to_be_visible()

    annotator = signed_in(browser, server, "annotator")
    annotator.goto(f"{server}/corpora?annotator=somebody")
    annotator.locator(".card[data-row]").wait_for()
    expect(annotator.get_by_role("heading", level=1)).to_have_text("Annotate")
    assert not annotator.get_by_role("tab").count() and not annotator.get_by_test_id("stSidebarNavLink").count()
    annotator.goto(f"{server}/?annotator=somebody")
    annotator.locator(".card[data-row]").wait_for()
    settle(annotator).keyboard.press("1")
    assert until(lambda: workspace.recent_decisions()["annotator"].tolist()) == ["annotator@example.org"]

    researcher = signed_in(browser, server, "researcher")
    go_to(researcher, "Corpora")
    open_tab(researcher, "Export and manage")
    with researcher.expect_download() as download:
        press(researcher, "Download")
    link = download.value.url
    assert "/media/" in link and download.value.path().read_text().count("en-0") > 50
    assert annotator.request.get(link).status == requests.get(link).status_code == 403
    assert requests.get(f"{server}/_stcore/metrics").status_code == 403
    assert requests.put(f"{server}/_stcore/upload_file/a/b").status_code == 403

    go_to(researcher, "Train")
    researcher.get_by_text("More settings").click()
    type_in(researcher, "Encoder", str(tmp_path))
    press(researcher, "Start the run")
    expect(researcher.get_by_role("alert")).to_contain_text("This shared server does not allow")
    assert not workspace.jobs()

    (file := tmp_path / "team.toml").write_text(file.read_text().replace('"annotator@example.org"', ""))
    annotator.keyboard.press("1")
    expect(annotator.get_by_text("not on this server's list")).to_be_visible()
    assert len(workspace.recent_decisions()) == 1


def test_two_servers_on_one_workspace_lose_no_decision_and_share_no_item(workspace, browser):
    workspace.create_queue(QueueSpec(name="all", kind="search", corpus="sample-en"))
    with running_app(workspace.folder) as (first, _), running_app(workspace.folder) as (second, _):
        pages = [open_page(browser, f"{one}/annotate?annotator={who}") for one, who in ((first, "a"), (second, "b"))]
        for done in range(8):
            card = pages[done % 2].locator(".card[data-row]")
            row = card.get_attribute("data-row")
            pages[done % 2].keyboard.press("k")
            expect(card).not_to_have_attribute("data-row", row)
        until(lambda: workspace.queue("all").finished == 8)
    assert workspace.recent_decisions().groupby("annotator")["row"].nunique().tolist() == [4, 4]
