import pytest
from playwright.sync_api import expect

from tests.support.browser import chromium
from tests.support.published import Publisher
from worker.view.server import PageServer

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser):
    """A tab that fails its test on any script error or breach of the page's policy."""
    faults = []
    with browser.new_context(viewport={"width": 1200, "height": 700}, locale="en-GB") as context:
        tab = context.new_page()
        tab.on("pageerror", lambda error: faults.append(str(error)))
        tab.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        yield tab
    assert not faults


@pytest.fixture
def feed(client):
    publisher = Publisher(client)
    client.set(publisher.keys.lease, "a worker")
    return publisher


@pytest.fixture
def site(server):
    with PageServer(server.url, "news") as running:
        yield running
