import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.serving import serving


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "install chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="session")
def address():
    with serving() as said:
        yield said.readline().split()[3]


@pytest.fixture
def opened(browser, address):
    """Fails afterwards if a script or the policy complained, or anything came from elsewhere."""
    pages, events = [], []

    def open_app(path="", locale="en-GB", **settings):
        page = browser.new_page(locale=locale, base_url=address, **settings)
        page.on("pageerror", lambda error: events.append(error))
        page.on("console", lambda said: "status of 4" in said.text or events.append(said.text))
        page.on("request", lambda sent: sent.url.startswith(address) or events.append(sent.url))
        page.goto(f"/{path}")
        pages.append(page)
        return page

    yield open_app
    for page in pages:
        page.close()
    assert events == []
