"""How quick, smooth and frugal the live page is: `python -m tests.benchmarks.page [DOCUMENTS]`.

The feed is generated, with 3 stories for each 20 documents. Its titles are random characters, which compress
worse than real ones. Chromium draws without a graphics card, at 1920 by 1080.
"""

import itertools
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from msgspec.structs import replace

from tests.benchmarks.report import print_table
from tests.support.archive import file_window
from tests.support.browser import chromium
from tests.support.page import Newsroom
from tests.support.programs import server_program
from tests.support.published import window, with_stories
from worker.demo.redis_server import PrivateServer
from worker.model import Placement, iso_time
from worker.view.server import PageServer

_TOPICS = 40
_STEP = 200
_WINDOWS = 5
_CHARACTERS = [chr(0x4E00 + number) for number in range(3000)]
_NOTE_FIRST_SIGHTS = """
    window.sights = {};
    const look = () => {
        for (const part of ["#front .headline", ".label"]) {
            if (document.querySelector(part)) sights[part] ??= performance.now();
        }
        if (!sights[".label"]) requestAnimationFrame(look);
    };
    requestAnimationFrame(look);
"""
_RECORD_FRAMES = """() => {
    window.gaps = [];
    window.pause = 0;
    let [last, gliding] = [performance.now(), false];
    const frame = () => {
        const now = performance.now();
        if (window.steer || gliding) gaps.push(now - last);
        else pause = Math.max(pause, now - last);
        window.steer?.();
        [last, gliding] = [now, map.ariaBusy === "true"];
        requestAnimationFrame(frame);
    };
    requestAnimationFrame(frame);
}"""
_ZOOM = """() => {
    let step = 0;
    const where = {clientX: 1200, clientY: 500};
    map.dispatchEvent(new PointerEvent("pointermove", where));
    const turn = () => (step++ & 32 ? 15 : -15);
    window.steer = () => map.dispatchEvent(new WheelEvent("wheel", {...where, deltaY: turn()}));
}"""
_FETCHED = "performance.getEntriesByType('resource').reduce((sum, each) => sum + each.transferSize, 0)"


def _document(number, size, start):
    """Three in five are in stories, of four documents each, which follow each other closely."""
    rng = random.Random(number)
    story = f"s{number // 20}-{number % 3}" if number % 20 < 12 else f"s{number}"
    place = random.Random(story)
    topic = place.randrange(_TOPICS)
    centre = random.Random(topic)
    x, y = (place.gauss(centre.uniform(-reach, reach), 4) for reach in (60, 40))
    id_ = f"{rng.getrandbits(64):016x}"
    return Placement(
        *(id_, "".join(rng.choices(_CHARACTERS, k=22)), f"c{topic + 1}", 0.9, x, y, None),
        source=f"来源{rng.randrange(50)}",
        url=f"https://news.example.org/2027/{id_}.html",
        story=story,
        time=iso_time(start + 86400 * number / size),
    )


def windows(size):
    """Each has 200 new documents, moves all the others a little, and gives 3% of them another topic."""
    start, rng = time.time() - 86400 * (1 + _WINDOWS * _STEP / size), random.Random(0)
    documents = [_document(number, size, start) for number in range(size + _WINDOWS * _STEP)]
    topics = window({f"c{n + 1}": [f"话题 关键 第{n}类"] for n in range(_TOPICS)})

    def moved(each):
        topic = f"c{rng.randrange(_TOPICS) + 1}" if rng.random() < 0.03 else each.cluster
        return replace(
            each, x=round(rng.gauss(each.x, 0.5), 3), y=round(rng.gauss(each.y, 0.5), 3), cluster=topic
        )

    for first in range(0, (_WINDOWS + 1) * _STEP, _STEP):
        yield with_stories(replace(topics, documents=list(map(moved, documents[first : first + size]))))


def publish(feed, made, before):
    """The update and the archive get only what is new, as from a worker."""
    known = {each.id for each in before.documents} | {each.id for each in before.stories}
    documents, stories = (
        [each for each in part if each.id not in known] for part in (made.documents, made.stories)
    )
    news = replace(made, documents=documents, stories=stories)
    file_window(feed.url, news)
    feed.window(made, changed=news)


def _rate(gaps):
    return f"{1000 / statistics.mean(gaps):.0f} frames a second; longest gap {max(gaps):.0f} ms"


def measure(page, feed, made):
    page.wait_for_selector(".label")
    page.wait_for_function("() => sights['.label']")
    for name, part in (("the first stories", "#front .headline"), ("the map", ".label")):
        yield f"from opening to {name}", f"{page.evaluate('sights')[part]:.0f} ms"
    page.evaluate(_RECORD_FRAMES)
    fetched = []
    for before, after in itertools.pairwise(made):
        page.evaluate("performance.clearResourceTimings()")
        publish(feed, after, before)
        page.wait_for_selector("#map[aria-busy=true]")
        page.wait_for_selector("#map[aria-busy=false]")
        fetched.append(page.evaluate(_FETCHED))
    yield "fetched for a window, at most", f"{max(fetched) / 1000:.0f} kB"
    yield "longest pause to take in a window", f"{page.evaluate('pause'):.0f} ms"
    yield "gliding to a new window", _rate(page.evaluate("gaps.splice(0)"))
    page.evaluate(_ZOOM)
    page.wait_for_timeout(4000)
    yield "zooming", _rate(page.evaluate("gaps"))


def main(size=20_000):
    made = list(windows(size))
    with (
        tempfile.TemporaryDirectory() as folder,
        PrivateServer(server_program(), Path(folder)) as server,
        PageServer(server.url, "news") as site,
        chromium() as browser,
    ):
        feed = Newsroom(server.url)
        publish(feed, made[0], window({}))
        page = browser.new_page(viewport={"width": 1920, "height": 1080})
        page.add_init_script(_NOTE_FIRST_SIGHTS)
        page.goto(site.address)
        print_table([f"{size:,} documents, {len(made[0].stories):,} stories", ""], measure(page, feed, made))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
