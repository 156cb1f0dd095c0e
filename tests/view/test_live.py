"""New windows, withdrawals and restarts under an open page. What is being read stays where it is."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.page import (
    BONDS,
    FLOODS,
    QUAKE,
    RATES,
    Newsroom,
    headlines,
    open_live,
    ring,
    row,
    set_hidden,
    shown,
    titles,
    top_of,
)
from worker.model import Event

MANY = {f"s{n}": ("c3", [f"event {n}", f"event {n} again", f"event {n} ends"]) for n in range(10, 30)}


@pytest.fixture
def busy(page, site, feed):
    feed.publish(**MANY)
    return open_live(page, site.address)


def test_a_new_story_is_offered_and_not_pushed_in(busy, feed):
    before = headlines(busy).all_text_contents()
    feed.publish(**MANY, s5=("c2", QUAKE))
    offer = busy.locator("#front").get_by_role("button", name="Show 1 new")
    expect(offer).to_be_visible()
    assert headlines(busy).all_text_contents() == before
    offer.click()
    expect(headlines(busy).first).to_have_text(f"New{QUAKE[0]}")
    expect(offer).to_be_hidden()


def test_a_page_that_nobody_touches_takes_new_stories_in_by_itself(busy, feed):
    feed.publish(**MANY, s5=("c2", QUAKE))
    expect(busy.get_by_role("button", name="Show 1 new")).to_be_visible()
    busy.evaluate("() => { const now = Date.now; Date.now = () => now() + 121_000; }")
    expect(headlines(busy).first).to_contain_text(QUAKE[0])


def test_the_selected_row_its_neighbours_and_the_focus_hold(busy, feed):
    busy.keyboard.press("t")
    for text in ("20 stories", "1 story", FLOODS[0], FLOODS[20]):
        row(busy, text, "#tree").click()
    selected = busy.locator("#tree").get_by_role("treeitem", selected=True)
    top, listed = top_of(selected), titles(busy, "#tree").all_text_contents()
    longer = ["a far longer headline, which takes a second line " * 2, *FLOODS, *QUAKE]
    feed.publish(**MANY, s3=("c2", longer), fields={longer[0]: {"time": "2020-01-01T08:00:00Z"}})
    shown(busy, 158)
    expect(selected).to_contain_text(FLOODS[20])
    assert top_of(selected) == pytest.approx(top, abs=1)
    assert titles(busy, "#tree").all_text_contents() == listed
    busy.keyboard.press("ArrowDown")
    expect(selected).to_contain_text(FLOODS[19])


def test_a_zoomed_map_holds_still_and_offers_its_new_dots(live, feed):
    row(live, RATES[0]).click()
    row(live, RATES[1], "#story").click()
    live.mouse.move(*ring(live))
    live.mouse.wheel(0, -500)
    live.wait_for_timeout(100)
    place = ring(live)
    feed.publish(s5=("c3", QUAKE))
    shown(live, 97)
    assert ring(live) == place
    live.locator("#stage").get_by_role("button", name="Show 50 new").click()
    expect(live.locator("#map-offer")).to_be_hidden()


def test_an_open_story_follows_its_merge_and_says_so(live, feed):
    row(live, BONDS[0]).click()
    expect(titles(live)).to_have_count(2)
    feed.publish(s1=("c1", RATES + BONDS), s2=None, story_events=[Event("merged", ["s1", "s2"], ["s1"])])
    expect(live.locator("#notice")).to_contain_text("has been merged into this one")
    expect(titles(live)).to_have_count(5)
    expect(live.locator("#front").get_by_role("treeitem", selected=True)).to_contain_text(RATES[0])


def test_a_selected_document_is_followed_into_another_story(live, feed):
    row(live, RATES[0]).click()
    row(live, RATES[2], "#story").click()
    feed.publish(s1=("c1", RATES[:2]), s2=("c1", [*BONDS, RATES[2]]))
    expect(live.locator("#notice")).to_contain_text("is now in this story")
    expect(live.locator("#story").get_by_role("treeitem", selected=True)).to_contain_text(RATES[2])
    expect(live).to_have_url(re.compile("story=s2"))


def test_a_withdrawn_title_vanishes_everywhere_and_the_cursor_keeps_its_place(page, site, feed):
    secret = "secret verdict"
    events = {"story_events": [Event("breaking", [], ["s5"])], "events": [Event("created", [], ["c3"])]}
    feed.publish(s5=("c3", [secret, "court sits", "court rises", "court adjourns"]), **events)
    open_live(page, f"{site.address}?pane=topics&document={secret}")
    page.get_by_role("searchbox").fill("verd")
    expect(titles(page, "#results")).to_have_text([secret])
    page.mouse.move(*ring(page))
    expect(page.get_by_role("tooltip")).to_contain_text(secret)
    feed.publish(s5=("c3", ["court sits", "court rises", "court adjourns"]), withdrawn=[secret])
    expect(page.locator("#notice")).to_contain_text("has been withdrawn")
    expect(page.locator("body")).not_to_contain_text("secret")
    assert "secret" not in page.title()
    expect(page.locator("#story").get_by_role("treeitem", selected=True)).to_have_text("Withdrawn")
    page.locator("#story [role=tree]").press("ArrowUp")
    expect(page.locator("#story").get_by_role("treeitem", selected=True)).to_contain_text("court sits")


def test_a_title_that_has_left_the_window_stays_to_be_read_until_it_is_withdrawn(live, feed):
    live.keyboard.press("t")
    for text in ("2 stories", BONDS[0]):
        row(live, text, "#tree").click()
    feed.publish(s2=None)
    shown(live, 45)
    expect(titles(live, "#tree")).to_have_text(BONDS[::-1])
    feed.publish(s2=None, withdrawn=[BONDS[0]])
    expect(live.locator("body")).not_to_contain_text(BONDS[0])


def test_a_hidden_tab_asks_for_nothing_and_catches_up_when_it_is_restored(busy, feed):
    row(busy, FLOODS[0]).click()
    expect(row(busy, FLOODS[39], "#story")).to_be_visible()
    set_hidden(busy, True)
    busy.wait_for_timeout(1000)
    requests = []
    busy.on("request", lambda request: requests.append(request.url))
    feed.publish(**MANY, s3=("c2", FLOODS[:39]), withdrawn=FLOODS[39:])
    for count in range(45, 51):
        feed.publish(**MANY, s3=("c2", FLOODS[:39]), s5=("c2", QUAKE[:count]))
    busy.wait_for_timeout(1500)
    assert not requests
    set_hidden(busy, False)
    shown(busy, 156)
    expect(busy.locator("body")).not_to_contain_text(FLOODS[39])
    expect(busy.locator("#front").get_by_role("button", name="Show 1 new")).to_be_visible()
    expect(headlines(busy).first).to_have_text(FLOODS[0])


@pytest.mark.parametrize("emptied", [True, False])
def test_in_a_new_epoch_a_topics_id_does_not_keep_the_selection(live, server, client, feed, emptied):
    live.keyboard.press("t")
    row(live, "2 stories", "#tree").click()
    expect(live.get_by_role("treeitem", selected=True)).to_have_count(1)
    if emptied:
        client.flushall()
        feed = Newsroom(server.url)
    feed.epoch = "another"
    feed.publish(s1=None, s2=None, s3=None, s4=None, s9=("c1", QUAKE))
    expect(live.locator("#tree [role=treeitem]")).to_contain_text(["quake · relief"])
    expect(live.locator("#tree [role=treeitem]")).to_have_count(1)
    expect(live.get_by_role("treeitem", selected=True)).to_have_count(0)


def test_after_redis_returns_from_an_older_save_the_page_is_as_a_fresh_tab(
    page, site, client, feed, new_page
):
    feed.publish(story_events=[Event("breaking", [], ["s1"])])
    saved = {key: client.dump(key) for key in client.scan_iter()}
    feed.publish(s5=("c3", QUAKE), story_events=[Event("breaking", [], ["s5"])])
    open_live(page, site.address)
    expect(page.locator("#ticker li")).to_have_count(2)
    with client.pipeline() as pipeline:
        pipeline.flushall()
        for key, dump in saved.items():
            pipeline.restore(key, 0, dump)
        pipeline.execute()
    shown(page, 47)
    fresh = open_live(new_page(), site.address)
    expect(page.locator("#ticker li")).to_contain_text([RATES[0]])
    for part in ("#ticker li", "#front .headline", "#front .trend"):
        assert page.locator(part).all_text_contents() == fresh.locator(part).all_text_contents()
