"""What the page says when a feed is empty, stale, stuck or cut off."""

import time
from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from tests.support.page import QUAKE, Newsroom, headlines, open_live, row, shown, titles
from tests.support.programs import server_program
from tests.support.topologies import documented, sentinel
from tests.support.workers import eventually
from worker.store.keys import Keys
from worker.view.server import PageServer

KEYS = Keys("news")
PUBLISHED = "%R~wirecluster:*:updates %R~wirecluster:*:snapshot %R~wirecluster:*:archive* +@read +ping"


def send(client, count, seconds_ago=0):
    with client.pipeline() as pipeline:
        for _ in range(count):
            pipeline.xadd(KEYS.input, {"title": "rain"}, id=f"{int(1000 * (time.time() - seconds_ago))}-*")
        pipeline.execute()


def test_an_empty_feed_says_what_is_true_and_what_to_run(page, site, client):
    page.goto(site.address)
    expect(page.locator("#empty")).to_contain_text("To send some: wirecluster feed FILE --feed news")
    send(client, 600, seconds_ago=600)
    alert = page.locator("#warning")
    expect(alert).to_contain_text("No worker is running this feed. 600 entries are waiting.")
    expect(alert).to_contain_text("wirecluster run --feed news")
    client.set(KEYS.lease, "a worker")
    expect(page.locator("#status")).to_have_text("Stuck")
    expect(alert).to_contain_text("wirecluster status --feed news")


def test_the_documented_reader_sees_the_whole_page_and_the_truth_about_the_worker(page, server, client):
    send(client, 600)
    with PageServer(documented(server, "wirecluster-reader"), "news") as site:
        page.goto(f"{site.address}?story=s2&q=flood")
        expect(page.locator("#warning")).to_contain_text("No worker is running this feed. 600 entries")
        Newsroom(server.url).publish()
        expect(page.locator("#status")).to_have_text("Live")
        expect(page.locator("#totals")).to_contain_text("40 matching documents")
        expect(titles(page)).to_have_count(2)
        client.delete(KEYS.lease)
        expect(page.locator("#status")).to_have_text("Stale")


def test_a_user_who_cannot_see_the_worker_is_told_unknown(page, server, client, feed):
    feed.publish()
    client.execute_command(f"ACL SETUSER wall on >secret {PUBLISHED}")
    with PageServer(server.url.replace("//", "//wall:secret@"), "news") as site:
        page.goto(site.address)
        expect(page.locator("#status")).to_have_text("Unknown")
        expect(headlines(page)).to_have_count(3)


def test_it_waits_for_redis_and_says_when_it_is_stale_or_cut_off(page, server, client):
    alert = page.locator("#warning")
    server.kill()
    with PageServer(server.url, "news") as site:
        page.goto(site.address)
        expect(alert).to_contain_text("Redis cannot be read")
        server.start()
        feed = Newsroom(server.url)
        feed.publish(when=datetime.now(UTC) - timedelta(hours=2, minutes=1))
        expect(alert).to_have_text("The last window was published 2 hr ago.")
    expect(alert).to_contain_text("server does not answer")
    expect(headlines(page)).to_have_count(3)
    with PageServer(server.url, "news", port=site.port):
        feed.publish(s5=("c3", QUAKE))
        shown(page, 97)
        expect(alert).to_be_hidden()


def test_a_wrong_feed_in_the_address_is_named(page, site):
    page.goto(f"{site.address}?feed=a}}b")
    expect(page.locator("#warning")).to_contain_text("a feed's name is")


def test_the_readers_place_outlasts_a_sentinel_failover(page, tmp_path):
    with (
        sentinel(server_program(), tmp_path) as (url, watcher, primary, replica),
        PageServer(url, "news") as site,
    ):
        feed = Newsroom(primary.url)
        feed.publish()
        eventually(lambda: feed.client.pipeline(False).set("x", 1).wait(1, 200).execute()[-1])
        open_live(page, site.address)
        row(page, "bond").click()
        primary.kill()
        expect(page.locator("#status")).to_have_text("Offline")
        eventually(lambda: watcher.sentinel_get_master_addr_by_name("wires", True)[1] == replica.port)
        feed.url, feed.client = replica.url, feed.client.from_url(replica.url)
        feed.publish(s5=("c3", QUAKE))
        shown(page, 97)
        expect(page.locator("#status")).to_have_text("Live")
        expect(titles(page)).to_have_count(2)
        expect(page.locator("#notice")).to_be_empty()
