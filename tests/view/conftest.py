import contextlib

import pytest
from playwright.sync_api import expect

from tests.support.browser import chromium
from tests.support.page import Newsroom, open_live
from worker.view.server import PageServer

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def new_page(browser):
    """Opens tabs that fail their test on any script error or breach of the page's policy."""
    faults = []

    def opened(**options):
        options = {"viewport": {"width": 1300, "height": 700}, "locale": "en-GB"} | options
        tab = contexts.enter_context(browser.new_context(**options)).new_page()
        tab.on("pageerror", lambda error: faults.append(str(error)))
        tab.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        return tab

    with contextlib.ExitStack() as contexts:
        yield opened
    assert not faults


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def feed(server):
    newsroom = Newsroom(server.url)
    with newsroom.client:
        yield newsroom


@pytest.fixture
def site(server):
    with PageServer(server.url, "news") as running:
        yield running


@pytest.fixture
def live(page, site, feed):
    """The page, open on the usual news."""
    feed.publish()
    return open_live(page, site.address)
