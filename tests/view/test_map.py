"""The map and the grid."""

import math

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from tests.support.page import FLOODS, QUAKE, RATES, open_live, pixel, ring, row, settle, shown
from tests.support.workers import eventually

PAPER = [251, 250, 247]


def place_of(page, site, title, view="map"):
    open_live(page, f"{site.address}?pane=topics&view={view}&document={title}")
    return ring(page)


def test_a_dot_shows_its_title_and_opens_its_story_and_its_row_in_the_tree(live, site):
    place = place_of(live, site, RATES[2])
    live.keyboard.press("Escape")
    live.mouse.move(*place)
    expect(live.get_by_role("tooltip")).to_contain_text(RATES[2])
    live.mouse.click(*place)
    expect(live.get_by_role("treeitem", selected=True)).to_contain_text([RATES[2]] * 2)


@pytest.mark.parametrize("view", ["map", "grid"])
def test_documents_at_one_place_each_get_a_dot(page, site, feed, view):
    made = feed.news(s3=("c2", FLOODS[:8]))
    feed.publish(replace(made, documents=[replace(each, x=0.0, y=0.0) for each in made.documents]))
    open_live(page, f"{site.address}?story=s3&view={view}")
    places = set()
    for _ in range(8):
        page.locator("#story [role=tree]").press("ArrowDown")
        places.add(place := ring(page))
        assert math.dist(pixel(page, place), PAPER) > 100
    assert len(places) == 8


@pytest.mark.parametrize("width", [1310, 1320])
def test_the_switch_turns_the_map_into_a_grid_whatever_the_fractions_of_a_pixel(new_page, site, feed, width):
    feed.publish()
    page = open_live(new_page(viewport={"width": width, "height": 700}), site.address)
    page.get_by_role("button", name="Grid").click()
    settle(page)
    switched = page.evaluate("map.toDataURL()")
    page.reload()
    shown(page, 47)
    settle(page)
    assert page.evaluate("(before) => before === map.toDataURL()", switched)


def test_a_lone_document_recedes(live, site):
    lone, accompanied = (pixel(live, place_of(live, site, title)) for title in ("lonely", RATES[1]))
    assert 20 < math.dist(lone, PAPER) < 0.7 * math.dist(accompanied, PAPER)


def test_topics_are_named_from_afar_and_stories_as_the_reader_zooms_in(page, site, feed):
    made = feed.news(**{f"s{n}": ("c2", [f"event {n}", f"event {n} again"]) for n in range(10, 200)})
    feed.publish(made)
    open_live(page, site.address)
    settle(page)
    expect(page.locator(".label.topic")).to_have_count(2)
    assert page.locator(".label.story").count() <= 3
    page.locator(".label.topic", has_text="flood").hover(force=True)
    page.mouse.wheel(0, -500)
    eventually(lambda: page.locator(".label.story").count() > 8)
    label = page.locator(".label.story").first
    headline = label.text_content()
    label.click(force=True)
    expect(page.get_by_role("heading", name=headline, exact=True)).to_be_visible()


def test_dots_glide_to_a_new_window_and_keep_their_colour(live, site, feed):
    place = place_of(live, site, FLOODS[2])
    colour = pixel(live, place)
    # Stepping the page's clock makes the frames in between the same on any machine.
    live.evaluate("""() => {
        let now = performance.now();
        performance.now = () => (now += 50);
        window.places = new Set();
        new MutationObserver(() => places.add(ring.style.translate)).observe(ring, {attributes: true});
    }""")
    feed.publish(s5=("c3", QUAKE))
    shown(live, 97)
    assert ring(live) != place
    assert live.evaluate("places.size") > 5
    assert pixel(live, ring(live)) == colour


def test_the_map_zooms_and_drags_and_its_own_button_leaves_it_so(live, site):
    place_of(live, site, RATES[1])
    live.get_by_role("button", name="Fit").click()
    x, y = ring(live)
    live.mouse.move(x + 20, y - 20)
    live.mouse.wheel(0, -500)
    eventually(lambda: ring(live)[0] < x - 20)
    zoomed = ring(live)
    live.mouse.down()
    live.mouse.move(x + 50, y - 20)
    live.mouse.up()
    dragged = ring(live)
    assert dragged[0] == pytest.approx(zoomed[0] + 30, abs=1)
    live.locator("#stage").get_by_role("button", name="Map").click()
    assert ring(live) == dragged
    live.get_by_role("button", name="Fit").click()
    assert ring(live) == pytest.approx((x, y), abs=1)


def test_choosing_a_story_brings_it_out_from_under_its_page(live):
    for story, title in ((FLOODS[0], FLOODS[39]), (RATES[0], RATES[1])):
        row(live, story, "#front").click()
        row(live, title, "#story").click()
        assert live.evaluate("([x, y]) => document.elementFromPoint(x, y).id", list(ring(live))) == "map"
