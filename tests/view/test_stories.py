"""The front page, the tree, a story's page and the addresses that lead to them."""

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
    hours_ago,
    open_live,
    row,
    shown,
    titles,
)
from worker.model import Event


def test_it_opens_on_the_hottest_stories_with_their_age_sources_and_trend(page, site, feed):
    feed.publish(breaking=["s1"])
    open_live(page, site.address)
    expect(headlines(page)).to_have_text([FLOODS[0], f"Breaking{RATES[0]}", BONDS[0]])
    facts = re.compile(r"^(29|3\d) min ago · 4 documents · 云洲通讯社, 岚江晚报$")
    expect(row(page, RATES[0]).locator(".facts")).to_have_text(facts)
    expect(row(page, RATES[0]).locator(".trend i").last).to_be_visible()
    expect(page.locator("#totals")).to_have_text("47 documents · 3 stories · 2 topics")


def test_the_reader_chooses_how_far_back_to_look(page, site, feed):
    feed.publish(fields=hours_ago(5, BONDS) | hours_ago(20, FLOODS) | hours_ago(30, QUAKE), s5=("c3", QUAKE))
    open_live(page, site.address)
    for span, count in (("Last hour", 1), ("Last 8 hours", 2), ("Last day", 3), ("Any time", 4)):
        page.locator("#since").select_option(label=span)
        expect(headlines(page)).to_have_count(count)


def test_what_came_since_the_last_look_is_marked_and_can_be_listed_alone(live, site, feed):
    expect(live.locator("#front .badge")).to_have_count(0)
    live.goto("about:blank")
    feed.publish(s2=("c1", [*BONDS, "bonds again"]), s5=("c3", QUAKE))
    open_live(live, site.address)
    expect(headlines(live)).to_have_text([f"New{QUAKE[0]}", FLOODS[0], RATES[0], f"Updated{BONDS[0]}"])
    live.locator("#since").select_option(label="Since I last looked")
    expect(headlines(live)).to_have_text([f"New{QUAKE[0]}", f"Updated{BONDS[0]}"])


def test_a_long_front_page_goes_on_to_its_last_story(page, site, feed):
    feed.publish(**{f"s{n}": ("c3", [f"event {n}", f"event {n} again"]) for n in range(10, 120)})
    open_live(page, site.address)
    for rest in (88, 63, 13):
        with page.expect_response(re.compile("/stories")):
            row(page, f"{rest} more").click()
    expect(headlines(page)).to_have_count(113)


def test_the_tree_is_topic_story_document_with_lone_documents_last(live):
    live.get_by_role("button", name="Topics").click()
    expect(live.locator("#tree .name")).to_have_text(["flood · warning · 0", "央行 · 降准 · 落地"])
    row(live, "2 stories", "#tree").click()
    expect(live.locator("#tree [aria-level='2']")).to_contain_text([RATES[0], BONDS[0], "1 lone document"])
    row(live, "1 lone", "#tree").click()
    row(live, RATES[0], "#tree").click()
    expect(titles(live, "#tree")).to_have_text([RATES[2], RATES[1], RATES[0], "lonely"])
    row(live, "1 reprint", "#tree").click()
    expect(live.locator("#tree [aria-level='4']")).to_contain_text([RATES[3]])


def test_a_storys_page_has_its_timeline_first_report_sources_and_folded_reprints(live):
    row(live, RATES[0]).click()
    expect(live.get_by_role("heading", name=RATES[0])).to_be_visible()
    expect(live.locator("dt:text-is('First') + dd")).to_contain_text("云洲通讯社")
    expect(live.locator("dt:text-is('Sources') + dd")).to_have_text("云洲通讯社, 岚江晚报")
    expect(titles(live)).to_have_text([RATES[2], RATES[1], RATES[0]])
    row(live, "1 reprint", "#story").click()
    expect(titles(live).last).to_have_text(RATES[3])


def test_a_storys_address_opens_after_it_has_merged_and_left_the_window(live, feed, new_page):
    row(live, BONDS[0]).click()
    expect(titles(live)).to_have_count(2)
    address = live.url
    feed.publish(s1=("c1", RATES + BONDS), s2=None, story_events=[Event("merged", ["s1", "s2"], ["s1"])])
    feed.publish(s1=None, s2=None)
    other = open_live(new_page(), address)
    expect(other.get_by_role("heading", name=RATES[0])).to_be_visible()
    expect(other.locator("dt:text-is('Merged from') + dd")).to_have_text(BONDS[0])
    expect(other).to_have_url(re.compile("story=s1$"))


def test_an_unknown_story_says_so(live, site):
    open_live(live, f"{site.address}?story=s99")
    expect(live.locator("#story")).to_contain_text("not in the archive")


def test_story_search_view_and_feed_are_in_the_address_and_back_retraces_them(live, server):
    Newsroom(server.url, "体育").publish(s1=("c1", ["cup final", "cup won"]), s2=None, s3=None)
    live.reload()
    row(live, RATES[0]).click()
    live.get_by_role("button", name="Grid").click()
    live.get_by_role("searchbox").fill("bond")
    live.reload()
    expect(titles(live, "#results")).to_have_text(BONDS[::-1])
    expect(live.get_by_role("heading", name=RATES[0])).to_be_visible()
    expect(live.get_by_role("button", name="Grid")).to_have_attribute("aria-pressed", "true")
    live.get_by_role("searchbox").fill("")
    live.get_by_label("Feed").select_option("体育")
    expect(headlines(live)).to_have_text(["cup final"])
    live.go_back()
    expect(live.get_by_label("Feed")).to_have_value("news")
    expect(live.get_by_role("heading", name=RATES[0])).to_be_visible()
    live.go_back()
    expect(live.get_by_role("searchbox")).to_have_value("bond")


@pytest.mark.parametrize("published", ["2023-07-28", "2023-07-28T00:00:00", "2023-07-28T00:00:00+08:00"])
def test_a_date_with_no_time_is_shown_as_a_date(new_page, site, feed, published):
    feed.publish(fields={BONDS[0]: {"published": published, "time": "2023-07-28T00:00:00Z"}})
    page = open_live(new_page(timezone_id="America/Chicago"), f"{site.address}?story=s2")
    expect(row(page, BONDS[0], "#story").locator(".facts")).to_have_text("First2023-07-28")


def test_dragging_over_a_headline_selects_its_text_which_outlasts_a_window(live, feed):
    box = headlines(live).first.bounding_box()
    live.mouse.move(box["x"] + 1, box["y"] + 10)
    live.mouse.down()
    live.mouse.move(box["x"] + box["width"] - 5, box["y"] + 10, steps=4)
    live.mouse.up()
    feed.publish(s4=("c1", ["lonely"]), s5=("c1", ["also alone"]))
    shown(live, 48)
    assert live.evaluate("String(getSelection())").strip() == FLOODS[0]
    expect(live.locator("#story")).to_be_hidden()


def test_the_ticker_records_what_was_with_breaking_news_first(page, site, feed):
    feed.publish(story_events=[Event("breaking", [], ["s1"])], events=[Event("surging", [], ["c2"])])
    for number in range(60):
        feed.arrival(str(number))
        feed.window(feed.news(events=[Event("merged", ["c1", "c7"], ["c1"])]))
    feed.publish(s1=("c1", RATES[1:]), s3=("c2", ["dam bursts", *FLOODS]))
    open_live(page, site.address)
    items = page.locator("#ticker button")
    expect(items.nth(0)).to_contain_text(f"Breaking{RATES[0]}")
    expect(items.nth(1)).to_contain_text("Surgingflood · warning · 0")
    items.nth(1).hover()
    page.mouse.wheel(0, 10_000)
    expect(items.last).to_be_in_viewport()
    items.first.click()
    expect(page.get_by_role("heading", name=RATES[1])).to_be_visible()


def test_theme_and_language_are_remembered(live):
    live.locator("#theme").click()
    live.get_by_role("button", name="中文").click()
    live.reload()
    expect(live.locator("#status")).to_have_text("实时")
    expect(live.locator("#totals")).to_have_text("47 篇稿件 · 3 个事件 · 2 个话题")
    expect(live.locator("#map")).to_have_css("background-color", "rgb(14, 17, 22)")
