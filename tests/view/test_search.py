"""Searching, on the live page and in a saved one."""

import pytest
from playwright.sync_api import expect

from tests.support.page import FLOODS, RATES, open_live, pixel, ring, row, settle, titles, top_of
from worker.model import Event
from worker.text.matching import Query
from worker.view.export import render_html

NAMES = {
    "云洲队": "雲洲隊奪冠",
    "嵐江": "岚江水位上涨",
    "cafe": "Café closes",
    "o'clock": "Five o’clock news",
    "oclock": "Five o’clock news",
    "gdp": "ＧＤＰ growth steady",
    "软件": "新軟體上市",
    "AI": "AI chips, he said",
    "c++ (": "C++ (the language)",
    "“青鸾”": "「青鸞」登陸",
}


@pytest.fixture(params=["live", "saved"])
def opened(request, page, site, feed, tmp_path):
    """Opens either page on a window."""

    def open_on(**changes):
        made = feed.news(**changes)
        if request.param == "live":
            feed.publish(made)
            return open_live(page, site.address)
        (tmp_path / "saved.html").write_text(render_html(made), encoding="utf-8")
        page.goto((tmp_path / "saved.html").as_uri())
        return page

    return open_on


def test_script_width_accents_and_quotes_do_not_matter(opened):
    others = [*dict.fromkeys(NAMES.values()), "rain again, he said"]
    page = opened(s1=("c1", others))
    for query, title in NAMES.items():
        page.get_by_role("searchbox").fill(query)
        expect(titles(page, "#results")).to_have_text([title])
        assert list(filter(Query(query).matches, others)) == [title]


def test_counts_are_of_matching_documents_and_not_of_their_stories_members(opened):
    party = ["國民黨 開會", "国民党 提名", *(f"选举 {number}" for number in range(30))]
    page = opened(s5=("c3", party), s6=("c1", ["訪問國民黨"]))
    page.get_by_role("searchbox").fill("国民党")
    expect(page.locator("#totals")).to_have_text("3 matching documents · 1 story")
    expect(titles(page, "#results")).to_have_count(3)


def test_search_covers_what_has_left_the_window(live, feed):
    feed.publish(s3=None)
    live.get_by_role("searchbox").fill("flood")
    expect(live.locator("#totals")).to_have_text("40 matching documents · 1 story")
    row(live, "15 more", "#results").click()
    expect(titles(live, "#results")).to_have_text(FLOODS[::-1])


def test_a_hit_that_is_a_reprint_or_off_the_screen_is_brought_into_view(live):
    row(live, FLOODS[0]).click()
    row(live, FLOODS[39], "#story").click()
    live.mouse.move(*ring(live))
    live.mouse.wheel(0, -1500)
    live.get_by_role("searchbox").fill("copy")
    expect(titles(live, "#results")).to_have_text([RATES[3]])
    settle(live)
    picture = live.evaluate_handle("map.toDataURL()")
    row(live, RATES[3], "#results").click()
    expect(live.locator("#story").get_by_role("treeitem", selected=True)).to_contain_text(RATES[3])
    place = ring(live)
    assert live.evaluate("(before) => before === map.toDataURL()", picture)  # it was in view already
    assert live.evaluate("([x, y]) => document.elementFromPoint(x, y).id", list(place)) == "map"
    assert max(pixel(live, place)) - min(pixel(live, place)) > 60
    live.mouse.move(*place)
    expect(live.get_by_role("tooltip")).to_contain_text(RATES[3])  # and under no label


def test_clearing_a_search_brings_back_the_earlier_view(live):
    live.keyboard.press("t")
    for text in ("1 story", FLOODS[0], FLOODS[18]):
        row(live, text, "#tree").click()
    live.mouse.move(*ring(live))
    live.mouse.wheel(0, -800)
    live.wait_for_timeout(100)
    selected = live.locator("#tree").get_by_role("treeitem", selected=True)
    before = top_of(selected), ring(live)
    live.keyboard.press("/")
    live.keyboard.type("bond")
    expect(titles(live, "#results")).to_have_count(2)
    assert ring(live) != before[1]
    live.keyboard.press("Escape")
    expect(selected).to_contain_text(FLOODS[18])
    assert (top_of(selected), ring(live)) == before


def test_the_ticker_opens_its_story_or_topic_during_a_search(live, feed):
    feed.publish(story_events=[Event("breaking", [], ["s1"])], events=[Event("surging", [], ["c2"])])
    live.get_by_role("searchbox").fill("bond")
    live.locator("#ticker button", has_text="Breaking").click()
    expect(live.get_by_role("heading", name=RATES[0])).to_be_visible()
    live.locator("#ticker button", has_text="Surging").click()
    expect(live.get_by_role("treeitem", selected=True)).to_contain_text("flood · warning")


def test_pinyin_is_no_query_until_it_is_composed(live, feed):
    keyboard, requests = live.context.new_cdp_session(live), []
    live.on("request", lambda request: "match=" in request.url and requests.append(request.url))
    live.keyboard.press("/")
    for typed in ("y", "yang", "yang'hang"):
        keyboard.send("Input.imeSetComposition", {"text": typed, "selectionStart": 1, "selectionEnd": 1})
    feed.publish(s5=("c1", ["also alone"]))
    expect(live.locator("#totals")).to_contain_text("48 documents")
    expect(live.get_by_role("searchbox")).to_have_value("yang'hang")
    assert not requests
    keyboard.send("Input.insertText", {"text": "央行"})
    expect(live.locator("#totals")).to_contain_text("3 matching documents")
    expect(live.get_by_role("searchbox")).to_have_value("央行")
