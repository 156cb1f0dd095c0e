"""The page as a reader meets it, in Chromium."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from tests.support.published import Publisher, window
from tests.support.workers import eventually
from worker.model import Event
from worker.view.export import render_html
from worker.view.server import PageServer

RATES = ["央行 降准 落地", "央行 释放 流动性", "ＧＤＰ growth steady", "央行 降准 落地 (copy)"]
FLOODS = [f"flood warning {number}" for number in range(20)]
HOSTILE = "</script><!--<img src=x onerror=alert(1)> $script \u202e<b>bold</b>"


def news(events=(), **changes):
    made = window({"c1": RATES, "c2": FLOODS, None: ["lonely"], **changes}, events)
    extras = {RATES[3]: {"duplicate_of": RATES[0]}, RATES[1]: {"url": "https://example.org/a"}}
    return replace(made, documents=[replace(each, **extras.get(each.id, {})) for each in made.documents])


def row(page, text):
    return page.get_by_role("treeitem").filter(has_text=text).last


def settle(page):
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    expect(page.locator("#map")).to_have_attribute("aria-busy", "false")


def ring(page):
    """Where the selected document is drawn."""
    settle(page)
    box = page.locator("#ring").bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def pixel(page, place):
    script = """([x, y]) => {
        const box = map.getBoundingClientRect();
        const data = map.getContext("2d").getImageData(x - box.x, y - box.y, 1, 1).data;
        return `rgb(${data.slice(0, 3).join(" ")})`;
    }"""
    return page.evaluate(script, list(place))


def colour(page, text):
    return page.locator(".story", has_text=text).evaluate("(row) => row.style.getPropertyValue('--story')")


@pytest.fixture
def live(page, site, feed):
    feed.window(news())
    page.goto(site.address)
    expect(page.locator("#status")).to_have_text("Live")
    return page


def test_stories_open_to_titles_with_reprints_folded(live):
    expect(live.locator(".story .name")).to_have_text(
        ["flood · warning · 0", "央行 · 降准 · 落地", "In no story"]
    )
    expect(live.locator(".story .size")).to_have_text(["20", "4", "1"])
    row(live, "央行").click()
    expect(live.locator(".document .title")).to_have_text([RATES[0], RATES[2], RATES[1]])
    row(live, "1 reprint").click()
    expect(live.locator("[aria-level='3']")).to_have_text(RATES[3])
    row(live, "flood").click()
    row(live, "8 more").click()
    expect(live.locator(".document", has_text="flood")).to_have_count(20)


def test_hovering_and_clicking_a_dot_finds_its_title_in_the_tree(live):
    row(live, "央行").click()
    row(live, "growth").click()
    place = ring(live)
    live.keyboard.press("Escape")
    live.locator(".story", has_text="央行").click()
    expect(live.locator(".document")).to_have_count(0)
    live.mouse.move(*place)
    expect(live.get_by_role("tooltip")).to_contain_text(RATES[2])
    live.mouse.click(*place)
    expect(live.get_by_role("treeitem", selected=True)).to_have_text(RATES[2])
    expect(live.locator("#card")).to_contain_text("confidence 90%")


def test_documents_at_one_place_each_get_a_dot(page, site, feed):
    made = window({"c1": FLOODS[:8]})
    feed.window(replace(made, documents=[replace(each, x=0.0, y=0.0) for each in made.documents]))
    page.goto(site.address)
    page.locator(".story").click()
    places = set()
    for _ in made.documents:
        page.keyboard.press("ArrowDown")
        places.add(place := ring(page))
        assert pixel(page, place) == colour(page, "flood")
    assert len(places) == 8


def test_the_grid_has_a_cell_of_the_storys_colour_for_each_document(live):
    live.get_by_role("button", name="Grid").click()
    row(live, "央行").click()
    places = set()
    for title in RATES[1:3]:
        row(live, title).click()
        places.add(place := ring(live))
        assert pixel(live, (place[0] + 18, place[1] + 18)) == colour(live, "央行")
    assert len(places) == 2


def test_a_new_window_keeps_colours_and_the_selection_and_dots_glide(live, feed):
    row(live, "央行").click()
    row(live, "growth").click()
    before, place = colour(live, "央行"), ring(live)
    # Stepping the page's clock makes the frames in between the same on any machine.
    live.evaluate("() => { let now = performance.now(); performance.now = () => (now += 50); }")
    live.evaluate("""() => {
        window.places = new Set();
        new MutationObserver(() => places.add(ring.style.translate)).observe(ring, {attributes: true});
    }""")
    feed.window(news(c3=[f"quake relief {number}" for number in range(30)]))
    expect(live.locator(".story").first).to_contain_text("quake")
    expect(live.locator(".story").nth(1)).to_have_text("flood · warning · 020flood warning 0")  # no trend
    assert ring(live) != place
    assert live.evaluate("places.size") > 5
    assert before == colour(live, "央行") != colour(live, "quake")
    expect(live.get_by_role("treeitem", selected=True)).to_have_text(RATES[2])


def test_zooming_and_dragging_move_the_map_and_fit_brings_it_back(live):
    row(live, "央行").click()
    row(live, "growth").click()
    x, y = ring(live)
    live.mouse.move(x + 20, y - 20)
    live.mouse.wheel(0, -500)
    eventually(lambda: ring(live)[0] < x - 20)
    zoomed = ring(live)
    live.mouse.down()
    live.mouse.move(x + 50, y - 20)
    live.mouse.up()
    assert ring(live)[0] == pytest.approx(zoomed[0] + 30, abs=1)
    live.get_by_role("button", name="Fit").click()
    assert ring(live) == (x, y)


def test_search_ignores_case_and_width_and_outlasts_a_window(live, feed):
    live.keyboard.press("/")
    live.keyboard.type("gdp")
    expect(live.locator(".document")).to_have_text([RATES[2]])
    expect(live.locator(".story .size")).to_have_text(["1 / 4"])
    feed.window(news(c3=["GDP falls"]))
    expect(live.locator("#totals")).to_contain_text("2 matches")
    live.keyboard.press("Escape")
    expect(live.locator(".story")).to_have_count(4)


def test_the_tree_works_by_keyboard(live):
    live.context.route("https://example.org/**", lambda route: route.fulfill(body="the story"))
    live.get_by_role("tree").focus()
    for key in ("ArrowDown", "ArrowDown", "ArrowRight", "End", "ArrowUp"):
        live.keyboard.press(key)
    expect(live.get_by_role("treeitem", selected=True)).to_contain_text(RATES[1])
    with live.context.expect_page() as opened:
        live.keyboard.press("Enter")
    expect(opened.value).to_have_url("https://example.org/a")
    assert opened.value.evaluate("window.opener") is None
    for key in ("ArrowLeft", "ArrowLeft", "g"):
        live.keyboard.press(key)
    expect(live.locator(".document")).to_have_count(0)
    expect(live.get_by_role("button", name="Grid")).to_have_attribute("aria-pressed", "true")


def test_the_ticker_has_earlier_and_new_events_and_selects_their_story(page, site, feed):
    feed.window(news([Event("created", [], ["c1"]), Event("created", [], ["c9"])], c9=["withdrawn words"]))
    for number in range(150):
        feed.arrival(str(number))
    feed.window(news([Event("closed", ["c9"], []), Event("merged", ["c2", "c7"], ["c2"])]))
    page.goto(site.address)
    expect(page.locator("#ticker .badge")).to_have_text(["Merged", "New"])
    feed.window(news([Event("split", ["c2"], ["c2", "c3"]), Event("surging", [], ["c3"])], c3=["dam bursts"]))
    expect(page.locator("#ticker .badge")).to_have_text(["Split", "Surging", "Merged", "New"])
    page.locator("#ticker button", has_text="Surging").click()
    expect(page.get_by_role("treeitem", selected=True)).to_contain_text("dam bursts")
    assert "withdrawn words" not in page.content()


def test_theme_and_language_are_remembered(live):
    settle(live)
    light = pixel(live, (1190, 80))
    live.locator("#theme").click()
    live.get_by_role("button", name="中文").click()
    live.reload()
    expect(live.locator("#status")).to_have_text("实时")
    expect(live.locator("#totals")).to_contain_text("25 篇稿件 · 2 个话题")
    settle(live)
    assert (light, pixel(live, (1190, 80))) == ("rgb(251 250 247)", "rgb(14 17 22)")


def test_another_feed_can_be_chosen(page, site, client, feed):
    feed.window(news())
    Publisher(client, "体育").window(window({"c1": ["cup final"]}))
    page.goto(site.address)
    page.get_by_label("Feed").select_option("体育")
    expect(page.locator(".story .name")).to_have_text(["cup · final"])
    page.reload()
    expect(page.get_by_label("Feed")).to_have_value("体育")


def test_it_says_when_it_is_empty_stale_or_cut_off_and_recovers(page, server, client, feed):
    alert = page.get_by_role("alert")
    with PageServer(server.url, "news") as site:
        page.goto(site.address)
        expect(page.locator("#empty")).to_contain_text("This feed is empty")
        feed.window(news(), when=datetime.now(UTC) - timedelta(hours=2, minutes=1))
        expect(alert).to_have_text("The last window was published 2 hours ago.")
        client.delete(feed.keys.lease)
        expect(alert).to_contain_text("No worker")
        server.kill()
        expect(alert).to_contain_text("Redis cannot be read")
        expect(page.locator(".story")).to_have_count(3)
    expect(alert).to_contain_text("server does not answer")
    server.start()
    client.connection_pool.disconnect()
    client.flushall()
    with PageServer(server.url, "news", port=site.port):
        expect(page.locator(".story")).to_have_count(0)
        client.set(feed.keys.lease, "a worker")
        Publisher(client).window(window({"c1": ["fresh start"]}))
        expect(page.locator(".story")).to_contain_text("fresh start")
        expect(alert).to_be_hidden()


def test_a_token_is_given_once_and_leaves_the_address(page, server, feed):
    feed.window(news())
    with PageServer(server.url, "news", token="sixteen+letters/or=more") as site:
        assert page.goto(site.address).status == 401
        page.goto(f"{site.address}?token=sixteen+letters/or=more")
        expect(page.locator("#status")).to_have_text("Live")
        assert page.url == site.address


@pytest.mark.parametrize("saved", [False, True])
def test_titles_stay_text_and_only_web_links_are_links(page, site, feed, tmp_path, saved):
    made = window({"c1": [HOSTILE, "__proto__", "constructor"]}, [Event("created", [], ["c1"])])
    links = ["javascript:alert(1)", " jAva\nscript:alert(1)", "data:text/html,x"]
    hostile = [
        replace(each, url=url, source=HOSTILE) for each, url in zip(made.documents, links, strict=True)
    ]
    made = replace(made, documents=hostile)
    feed.window(made)
    (tmp_path / "saved.html").write_text(render_html(made), encoding="utf-8")
    page.goto((tmp_path / "saved.html").as_uri() if saved else site.address)
    page.locator(".story").click()
    expect(page.locator(".document .title")).to_have_text([HOSTILE, "constructor", "__proto__"])
    page.locator(".document").first.click()
    expect(page.locator("#card .title")).to_have_text(HOSTILE)
    expect(page.locator("img, b, a")).to_have_count(0)


@pytest.mark.parametrize("stories", [{}, {"c1": ["alone"]}, {None: ["a", "b"]}, {"c1": RATES, "c2": FLOODS}])
def test_a_saved_page_of_any_size_needs_nothing_else(page, tmp_path, stories):
    path = tmp_path / "saved.html"
    path.write_text(render_html(window(stories)), encoding="utf-8")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    page.keyboard.press("g")
    settle(page)
    expect(page.locator("#totals")).to_have_text(re.compile(f"^{sum(map(len, stories.values()))} document"))
    expect(page.locator(".story")).to_have_count(len(stories))
    assert page.locator("#empty").is_visible() == (not stories)
    assert requests == [path.as_uri()]
