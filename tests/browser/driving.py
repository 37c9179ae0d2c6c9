"""Driving the app in Chromium, for tests and benchmarks."""

from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.support import CHROMIUM

expect.set_options(timeout=90_000)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--enable-unsafe-swiftshader"])


def open_page(browser, address, **options):
    page = browser.new_page(**{"viewport": {"width": 1360, "height": 1000}} | options)
    page.set_default_timeout(60_000)
    page.goto(address)
    page.get_by_role("heading", level=1).wait_for()
    return settle(page)


def settle(page):
    """Wait until the page has been drawn and stays so."""
    for _ in range(2):
        page.wait_for_timeout(150)
        page.locator(".hl-working").first.wait_for(state="detached")
        page.locator('[data-test-script-state="notRunning"]').wait_for()
    return page


def go_to(page, title):
    page.get_by_test_id("stSidebarNavLink").filter(has_text=title).click()
    page.get_by_role("heading", name=title, level=1).wait_for()
    settle(page)


def open_tab(page, title):
    page.get_by_role("tab", name=title, exact=True).click()
    settle(page)


def press(page, title, role="button"):
    page.get_by_role(role, name=title).first.click()
    settle(page)


def type_in(page, title, text):
    box = page.get_by_role("textbox", name=title, exact=True)
    box.fill(text)
    box.blur()
    settle(page)


def choose(page, title, option):
    page.get_by_role("combobox", name=title).first.click()
    page.get_by_role("option", name=option, exact=True).click()
    page.keyboard.press("Escape")
    settle(page)


def lasso(page, share=0.5):
    """Draw around the left part of the map. The caller lets go of the mouse."""
    area = page.locator(".nsewdrag").first
    area.scroll_into_view_if_needed()
    box = area.bounding_box()
    corners = [(0.01, 0.01), (share, 0.01), (share, 0.99), (0.01, 0.99), (0.01, 0.02)]
    for step, (x, y) in enumerate(corners):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=2)
        if not step:
            page.mouse.down()


def watch_card(page):
    """Record in `window.presses` the row on screen at each key press, and when the next was painted."""
    page.locator(".card[data-row]").evaluate(
        """card => {
            window.presses = [];
            window.addEventListener("keydown", event => {
                const press = {row: card.dataset.row, key: event.key};
                const check = () => card.dataset.row && card.dataset.row !== press.row
                    ? setTimeout(() => press.milliseconds = performance.now() - event.timeStamp)
                    : requestAnimationFrame(check);
                requestAnimationFrame(check);
                window.presses.push(press);
            }, true);
        }"""
    )
