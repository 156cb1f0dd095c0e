"""The page as one file, and senders' text in either page."""

import pytest
from playwright.sync_api import expect

import worker
from tests.support.page import BONDS, FLOODS, RATES, headlines, open_live, row, settle, titles
from tests.support.published import window
from worker.model import Event
from worker.view.export import render_html

HOSTILE = "</script><!--<img src=x onerror=alert(1)> $script \u202e<b>bold</b>"


@pytest.fixture
def save(page, tmp_path):
    def saved(made):
        path = tmp_path / "saved.html"
        path.write_text(render_html(made), encoding="utf-8")
        page.goto(path.as_uri())
        return path

    return saved


def test_a_saved_page_shows_stories_and_their_pages_and_needs_nothing_else(page, feed, save):
    requests = set()
    page.on("request", lambda request: requests.add(request.url.partition("?")[0]))
    path = save(feed.news())
    expect(headlines(page)).to_have_text([FLOODS[0], RATES[0], BONDS[0]])
    row(page, RATES[0]).click()
    page.reload()
    expect(titles(page)).to_have_text([RATES[2], RATES[1], RATES[0]])
    assert requests == {path.as_uri()}


@pytest.mark.parametrize("topics", [{}, {"c1": ["alone"]}, {None: ["a", "b"]}, {"c1": RATES, "c2": FLOODS}])
def test_a_saved_page_of_any_size_opens_even_without_stories(page, save, topics):
    save(window(topics))
    page.keyboard.press("g")
    settle(page)
    expect(page.locator("#totals")).to_contain_text(f"{sum(map(len, topics.values()))} document")
    expect(page.locator("#tree [role=treeitem]")).to_have_count(len(topics))
    assert page.locator("#empty").is_visible() == (not topics)


def test_markup_in_a_title_is_shown_and_found_as_its_text(page, save):
    save(
        worker.cluster([{"id": "1", "title": "R&amp;D <b>spending</b> rises"}, {"id": "2", "title": "Rain"}])
    )
    page.get_by_role("searchbox").fill("R&D spending")
    expect(titles(page, "#results")).to_have_text(["R&D spending rises"])


@pytest.mark.parametrize("saved", [False, True])
def test_titles_stay_text_and_only_web_links_are_links(page, site, feed, save, saved):
    names = [HOSTILE, "__proto__", "constructor"]
    links = ["javascript:alert(1)", " jAva\nscript:alert(1)", "data:text/html,x"]
    fields = {name: {"url": url, "source": HOSTILE} for name, url in zip(names, links, strict=True)}
    made = feed.news(fields, s1=("c1", names), story_events=[Event("breaking", [], ["s1"])])
    feed.publish(made)
    save(made) if saved else open_live(page, site.address)
    row(page, "bold").click()
    expect(titles(page)).to_have_text(names[::-1])
    expect(page.locator("#story h2")).to_have_text(HOSTILE)
    expect(page.locator("img, b, a")).to_have_count(0)
