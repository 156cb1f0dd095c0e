"""Hand-made news for the page to show, and ways to look at the page."""

import time

import redis
from msgspec.structs import replace
from playwright.sync_api import expect

from tests.support.archive import file_window
from tests.support.published import Publisher, window, with_stories
from worker.model import iso_time

RATES = ["央行 降准 落地", "央行 释放 流动性", "ＧＤＰ growth steady", "央行 降准 落地 (copy)"]
BONDS = ["bond yields fall", "bonds rally on the cut"]
FLOODS = [f"flood warning {number}" for number in range(40)]
QUAKE = [f"quake relief {number}" for number in range(50)]

_STORIES = {"s1": ("c1", RATES), "s2": ("c1", BONDS), "s3": ("c2", FLOODS), "s4": ("c1", ["lonely"])}
_FIELDS = {
    RATES[0]: {"source": "云洲通讯社"},
    RATES[1]: {"source": "岚江晚报", "url": "https://example.org/a"},
    RATES[3]: {"duplicate_of": RATES[0]},
}


class Newsroom(Publisher):
    """Publishes windows and archives them, as a worker would."""

    def __init__(self, url, feed="news", epoch=""):
        super().__init__(redis.Redis.from_url(url), feed, epoch)
        self.url = url
        self.client.set(self.keys.lease, "a worker")
        self._times = {}
        self._start = time.time() - 1800

    def news(self, fields=(), events=(), story_events=(), breaking=(), **stories):
        """A window of the usual stories and these, each a topic's id and its titles, or None to leave it out.

        A title is its document's id, and each new one is a second later. `fields` has more for any title.
        """
        stories = {id_: each for id_, each in (_STORIES | stories).items() if each}
        topics, story_of = {}, {}
        for id_, (topic, titles) in stories.items():
            topics.setdefault(topic, []).extend(titles)
            story_of |= dict.fromkeys(titles, id_)
        made, fields = window(topics, events), _FIELDS | dict(fields)
        for title in story_of:
            self._times.setdefault(title, iso_time(self._start + len(self._times)))
        documents = [
            replace(
                each, **{"story": story_of[each.id], "time": self._times[each.id], **fields.get(each.id, {})}
            )
            for each in made.documents
        ]
        return with_stories(replace(made, documents=documents, story_events=list(story_events)), breaking)

    def publish(self, made=None, *, when=None, withdrawn=(), **changes):
        made = made or self.news(**changes)
        file_window(self.url, made, self.keys.feed, withdrawn)
        return self.window(made, when, withdrawn)


def hours_ago(hours, titles):
    return {title: {"time": iso_time(time.time() - 3600 * hours)} for title in titles}


def open_live(page, address):
    page.goto(address)
    expect(page.locator("#status")).to_have_text("Live")
    return page


def shown(page, documents):
    """Waits until the window with this many documents has come."""
    expect(page.locator("#totals")).to_contain_text(f"{documents} documents")


def row(page, text, pane="main"):
    return page.locator(pane).get_by_role("treeitem").filter(has_text=text).first


def headlines(page, pane="#front"):
    return page.locator(f"{pane} .headline")


def titles(page, pane="#story"):
    return page.locator(f"{pane} [role=treeitem] .title")


def top_of(locator):
    return locator.bounding_box()["y"]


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
        return [...map.getContext("2d").getImageData(x - box.x, y - box.y, 1, 1).data.slice(0, 3)];
    }"""
    return page.evaluate(script, list(place))


def set_hidden(page, hidden):
    """A headless browser's tabs are never hidden, so the page is told so as the browser would tell it."""
    script = """(hidden) => {
        Object.defineProperty(document, "hidden", {value: hidden, configurable: true});
        document.dispatchEvent(new Event("visibilitychange"));
    }"""
    page.evaluate(script, hidden)
