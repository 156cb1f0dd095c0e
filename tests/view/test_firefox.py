"""The main jobs again, in Firefox."""

import contextlib

import pytest

from tests.support.browser import firefox
from tests.support.page import BONDS, FLOODS, QUAKE, RATES
from tests.support.workers import eventually
from worker.view.export import render_html
from worker.view.server import PageServer

ENTER, ESCAPE, DOWN = "\ue007", "\ue00c", "\ue015"  # as WebDriver writes keys


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    with firefox(tmp_path_factory.mktemp("firefox")) as running:
        yield running


def sees(tab, selector, texts):
    with contextlib.suppress(AssertionError):
        eventually(lambda: tab.texts(selector) == texts, seconds=30)
    assert tab.texts(selector) == texts


def test_signing_in_and_following_a_story_through_new_windows(tab, server, feed):
    feed.publish()
    with PageServer(server.url, "news", token="sixteen letters & more") as site:
        tab.ask("Navigate", url=site.address)
        tab.act("ElementSendKeys", "dialog[open] input", text=f"sixteen letters & more{ENTER}")
        sees(tab, "#front .headline", [FLOODS[0], RATES[0], BONDS[0]])
        tab.act("ElementClick", "#front [role=treeitem]:nth-child(2)")
        tab.ask("Refresh")
        sees(tab, "#story .title", [RATES[2], RATES[1], RATES[0]])
        feed.publish(s1=("c1", RATES[:2] + RATES[3:]), s5=("c3", QUAKE), withdrawn=[RATES[2]])
        sees(tab, "#story .erased", ["Withdrawn"])
        tab.act("ElementClick", "#front .offer button")
        sees(tab, "#front .headline", [f"New{QUAKE[0]}", FLOODS[0], RATES[0], BONDS[0]])
        tab.ask("Back")
        sees(tab, "#story .title", [])


@pytest.mark.parametrize("saved", [False, True])
def test_searching_and_the_tree_and_the_map(tab, site, feed, tmp_path, saved):
    feed.publish()
    (tmp_path / "saved.html").write_text(render_html(feed.news()), encoding="utf-8")
    tab.ask("Navigate", url=(tmp_path / "saved.html").as_uri() if saved else site.address)
    sees(tab, ".label.topic", ["flood · warning · 0", "央行 · 降准 · 落地"])
    tab.act("ElementSendKeys", "#search", text="流動性")
    sees(tab, "#results .title", [RATES[1]])
    tab.act("ElementSendKeys", "#search", text=ESCAPE)
    tab.act("ElementClick", "[value=topics]")
    tab.act("ElementSendKeys", "#tree [role=tree]", text=f"{DOWN}{DOWN}{ENTER}{DOWN}")
    sees(tab, "#story h2", [RATES[0]])
