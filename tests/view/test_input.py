"""The page by keyboard, by screen reader and by touch."""

import pytest
from playwright.sync_api import expect

from tests.support.page import FLOODS, RATES, open_live, ring, row, titles
from worker.model import Event

CONTROLS = {
    "button",
    "combobox",
    "searchbox",
    "textbox",
    "link",
    "tree",
    "treeitem",
    "image",
    "article",
    "dialog",
}


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def test_the_keyboard_alone_opens_a_story_follows_a_link_and_comes_back(live):
    live.context.route("https://example.org/**", lambda route: route.fulfill(body="the report"))
    press(live, "/ ArrowDown ArrowDown ArrowDown")
    expect(titles(live)).to_have_count(3)
    press(live, "Tab Tab End ArrowUp")
    expect(live.locator("#story").get_by_role("treeitem", selected=True)).to_contain_text(RATES[1])
    with live.context.expect_page() as opened:
        press(live, "Enter")
    expect(opened.value).to_have_url("https://example.org/a")
    assert opened.value.evaluate("window.opener") is None
    press(live, "Escape")
    expect(live.locator("#front [role=tree]")).to_be_focused()
    press(live, "t End ArrowRight ArrowRight ArrowRight")
    expect(titles(live, "#tree")).to_have_count(3)
    press(live, "ArrowLeft ArrowLeft ArrowLeft g")
    expect(live.locator("#tree [role=treeitem]")).to_have_count(2)
    expect(live.get_by_role("button", name="Grid")).to_have_attribute("aria-pressed", "true")


@pytest.mark.parametrize("locale", ["en-GB", "zh-CN"])
def test_every_control_has_a_name_and_a_turn_of_the_tab_key(new_page, site, feed, locale):
    feed.publish(story_events=[Event("breaking", [], ["s1"])])
    page = new_page(locale=locale)
    page.goto(f"{site.address}?story=s1")
    expect(page.locator("#ticker li")).to_have_count(1)
    nodes = page.context.new_cdp_session(page).send("Accessibility.getFullAXTree")["nodes"]
    controls = [
        each for each in nodes if each.get("role", {}).get("value") in CONTROLS and not each["ignored"]
    ]
    assert len(controls) > 20
    assert [each for each in controls if not any(map(str.isalpha, each["name"]["value"]))] == []
    unvisited = page.locator(":is(button, select, input, [tabindex='0']):visible:not([data-visited])")
    for _ in range(unvisited.count()):
        press(page, "Tab")
        page.evaluate("document.activeElement.dataset.visited = true")
    expect(unvisited).to_have_count(0)


def test_on_a_phone_everything_is_large_enough_to_touch_and_a_dot_opens_its_story(new_page, site, feed):
    feed.publish(story_events=[Event("breaking", [], ["s1"])])
    page = open_live(
        new_page(viewport={"width": 360, "height": 740}, has_touch=True, is_mobile=True), site.address
    )
    row(page, RATES[0]).tap()
    expect(page.locator("#story a")).to_be_in_viewport()
    sizes = [
        each.bounding_box()
        for each in page.locator(":is(a, button, select, input, [role=treeitem]):visible").all()
    ]
    assert min(min(each["width"], each["height"]) for each in sizes) >= 44
    assert page.evaluate("document.body.scrollWidth") == 360
    page.get_by_role("button", name="Close the story").tap()
    page.locator("nav").get_by_role("button", name="Map").tap()
    page.locator(".label.story", has_text=FLOODS[0]).tap(force=True)
    row(page, FLOODS[39], "#story").tap()
    place = ring(page)
    row(page, FLOODS[38], "#story").tap()
    page.touchscreen.tap(*place)
    expect(page.locator("#story").get_by_role("treeitem", selected=True)).to_contain_text(FLOODS[39])
