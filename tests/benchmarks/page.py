"""How smooth the live page is with a large window: `python -m tests.benchmarks.page [DOCUMENTS]`.

The window is generated, as drawing costs the same whatever the titles say. Chromium draws without a
graphics card, at 1920 by 1080.
"""

import random
import statistics
import sys
import tempfile
from pathlib import Path

import redis
from msgspec.structs import replace

from tests.support.browser import chromium
from tests.support.programs import server_program
from tests.support.published import Publisher, window
from worker.demo.redis_server import PrivateServer
from worker.view.server import PageServer

_STORIES = 60
_WINDOWS = 5
_RECORD_FRAMES = """() => {
    window.gaps = [];
    window.pause = 0;
    let last = performance.now();
    const frame = () => {
        const now = performance.now();
        if (window.steer || map.ariaBusy === "true") gaps.push(now - last);
        else pause = Math.max(pause, now - last);
        window.steer?.();
        last = now;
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


def generated(size, seq):
    """Each window has 200 new documents, and moves all the others a little."""
    fixed, fresh = random.Random(0), random.Random(seq)
    centres = {f"c{n + 1}": (fixed.uniform(-60, 60), fixed.uniform(-40, 40)) for n in range(_STORIES)}
    stories = {name: [] for name in centres}
    for number in range(200 * seq, 200 * seq + size):
        stories[f"c{number % _STORIES + 1}"].append(f"央行 降准 {number} 中国人民银行宣布下调存款准备金率")
    made = window(stories)

    def placed(each):
        x, y = centres[each.cluster]
        return replace(each, x=round(fresh.gauss(x, 3), 3), y=round(fresh.gauss(y, 3), 3))

    return replace(made, documents=list(map(placed, made.documents)))


def measure(page, feed, size):
    """Milliseconds between frames, while windows arrive and while zooming."""
    page.wait_for_selector("#map[aria-busy=false]")
    page.evaluate(_RECORD_FRAMES)
    for seq in range(1, _WINDOWS + 1):
        feed.window(generated(size, seq))
        page.wait_for_selector("#map[aria-busy=true]")
        page.wait_for_selector("#map[aria-busy=false]")
    gliding = page.evaluate("gaps.splice(0)")
    print(f"longest pause to take in a window, before it glides: {page.evaluate('pause'):.0f} ms")
    page.evaluate(_ZOOM)
    page.wait_for_timeout(4000)
    return {"gliding to a new window": gliding, "zooming": page.evaluate("gaps")}


def main(size=17_000):
    with (
        tempfile.TemporaryDirectory() as folder,
        PrivateServer(server_program(), Path(folder)) as server,
        redis.Redis.from_url(server.url) as client,
        PageServer(server.url, "news") as site,
        chromium() as browser,
    ):
        feed = Publisher(client)
        feed.window(generated(size, 0))
        page = browser.new_page(viewport={"width": 1920, "height": 1080})
        page.goto(site.address)
        page.wait_for_selector(".story")
        print(f"{size:,} documents: shown {page.evaluate('performance.now()'):.0f} ms after opening")
        for name, gaps in measure(page, feed, size).items():
            rate = 1000 / statistics.mean(gaps)
            spread = f"median {statistics.median(gaps):.0f} ms, longest {max(gaps):.0f} ms"
            print(f"{name}: {rate:.0f} frames a second ({spread})")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
