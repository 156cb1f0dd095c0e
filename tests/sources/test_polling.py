"""Pollers against a real Redis and a real web server, on a clock that the test moves."""

import json
import os
import sys

import pytest

from tests.support.reading import Collected
from tests.support.web import rss
from worker.sources.polling import SETTLE_SECONDS, PolledUrl, Polling, WatchedPath
from worker.sources.reader import Reader
from worker.store.connection.connect import connect
from worker.store.keys import Keys
from worker.store.producer import Producer

KEYS = Keys("news")


class Desk:
    def __init__(self, connection, client):
        self.connection, self.client = connection, client
        self.report = Collected()
        self.now = 0.0
        self.seen = 0

    def start(self, kind, source):
        """As a new process would, with nothing but Redis to go by."""
        polling = Polling(10, Reader(report=self.report), Producer(self.connection, KEYS), lambda *_: None)
        self.source = kind(source, polling)

    def poll(self, times=1, field=b"id"):
        """What has newly reached the stream."""
        for _ in range(times):
            self.now = self.source.due
            self.source.poll(lambda: self.now)
        entries = self.client.xrange(KEYS.input)[self.seen :]
        self.seen += len(entries)
        return [fields.get(field, b"").decode() for _, fields in entries]


@pytest.fixture
def desk(server, client):
    with connect(server.url) as connection:
        yield Desk(connection, client)


@pytest.fixture
def folder(tmp_path, desk):
    (tmp_path / "drop").mkdir()
    desk.start(WatchedPath, tmp_path / "drop")
    return tmp_path / "drop"


def lines(*ids, **fields):
    return "".join(json.dumps({"id": each, "text": "x", **fields}) + "\n" for each in ids)


def test_a_url_gives_each_item_once_across_restarts(desk, site):
    site.pages["/"] = (200, {"ETag": '"1"', "Last-Modified": "Mon, 01 Jan 2024 00:00:00 GMT"}, rss("a", "b"))
    desk.start(PolledUrl, site.url)
    assert desk.poll(2) == ["a", "b"]
    status, headers = site.requests[-1]
    assert status == 304 and headers["If-Modified-Since"]
    site.pages["/"] = (200, {}, rss("c", "a"))
    assert desk.poll(2) == ["c"]
    site.pages["/"] = (200, {}, rss("d", "c", "b", "a").replace(b"<title>c", b"<title>corrected c"))
    desk.start(PolledUrl, site.url)
    assert desk.poll(2) == ["d", "c"]


def test_failures_back_off_and_heed_retry_after(desk, site):
    desk.start(PolledUrl, site.url)
    waits = []
    for page in [(500, {}, b"")] * 2 + [(429, {"Retry-After": "900"}, b""), (200, {}, rss("a"))]:
        site.pages["/"] = page
        sent = desk.poll()
        waits.append(desk.source.due - desk.now)
    assert (waits, sent, desk.report.problems) == ([20, 40, 900, 10], ["a"], 3)


def test_a_file_is_read_once_it_stands_still(desk, folder):
    story = folder / "a.txt"
    for text in ("Half", "Half a", "Half a story"):
        story.write_text(text)
        assert desk.poll() == []
    assert desk.source.due - desk.now == SETTLE_SECONDS
    assert desk.poll(3, b"text") == ["Half a story"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells whether a file is open")
def test_a_stalled_writer_is_waited_for(desk, folder):
    with (folder / "a.txt").open("w") as file:
        print("Half", end="", file=file, flush=True)
        assert desk.poll(5) == []
        file.write(" a story")
    assert desk.poll(2, b"text") == ["Half a story"]


def test_growing_renamed_and_copied_files_send_nothing_twice(desk, folder):
    (folder / "a.jsonl").write_text(lines("a") + lines("a", "b", version=2))
    assert desk.poll(2) == ["a", "a", "b"]
    desk.start(WatchedPath, folder)
    assert desk.poll(3) == []
    (folder / "a.jsonl").write_text(lines("a") + lines("a", "b", version=2) + lines("c"))
    assert desk.poll(2) == ["c"]
    (folder / "a.jsonl").rename(folder / "renamed.jsonl")
    (folder / "copy.jsonl").write_text(lines("c", "d"))
    assert desk.poll(2) == ["d"]


@pytest.mark.parametrize("names", ["aaa", "abc"])
def test_a_story_that_is_withheld_and_restored_is_sent_again(desk, folder, names):
    for name, status in zip(names, ("usable", "withheld", "usable"), strict=True):
        (folder / f"{name}.json").write_text(lines("a", status=status))
        assert desk.poll(2) == ["a"]


def test_a_bad_record_is_reported_once_for_each_start(desk, folder):
    (folder / "a.jsonl").write_text(lines("a") + "{\n")
    assert (desk.poll(5), desk.report.problems) == (["a"], 1)
    desk.start(WatchedPath, folder)
    assert (desk.poll(5), desk.report.problems) == ([], 2)


def test_an_order_that_a_growing_file_repeats_is_sent_again(desk, folder):
    content = ""
    for status in ("withheld", "usable", "withheld", "usable"):
        content += lines("a", status=status)
        (folder / "log.jsonl").write_text(content)
        assert desk.poll(2, b"status") == [status]


def test_an_order_that_is_dropped_anew_is_sent_again(desk, folder):
    for moment, status in enumerate(("withheld", "usable", "withheld", "usable")):
        (folder / f"{status}.json").write_text(lines("a", status=status))
        os.utime(folder / f"{status}.json", (moment, moment))
        assert desk.poll(2, b"status") == [status]


def test_a_second_kill_is_sent_since_another_sender_may_have_revived_the_document(desk, folder):
    for name in "ab":
        (folder / f"{name}.json").write_text(lines("a", status="canceled") + lines(name * 2))
        assert desk.poll(2, b"status") == ["canceled", ""]
