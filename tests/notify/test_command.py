"""`notify` as its own process, between a hand-made feed and a webhook."""

import contextlib
import subprocess

import pytest

from tests.support.archive import file_window, placement, story
from tests.support.programs import WIRECLUSTER, wirecluster
from tests.support.published import Publisher
from tests.support.topologies import documented
from tests.support.workers import eventually
from worker.model import Event, Metrics, Window
from worker.store.keys import Keys

KEYS = Keys("news")
DAM = [
    placement("d1", "s1", "Dam bursts", source="Harbour Post", url="https://example.org/d1"),
    placement("d2", "s1", "Dam gives way"),
]


@pytest.fixture
def publish(server, client):
    feed = Publisher(client)

    def publish(*documents, breaking=False, withdrawn=()):
        stories = [story(documents, breaking=True)] if breaking else []
        events = [Event("breaking", [each.id], [each.id]) for each in stories]
        window = Window([], list(documents), [], Metrics(0, 0, 0, {}, 0, 0, 0, 0), stories, events)
        file_window(server.url, window, withdrawn=withdrawn)
        feed.window(window, withdrawn=withdrawn)

    return publish


@pytest.fixture
def notifying(server, client, receiver, tmp_path):
    @contextlib.contextmanager
    def notifying(*options):
        command = [
            *WIRECLUSTER,
            "notify",
            "--redis",
            documented(server, "wirecluster-notify"),
            "--webhook",
            receiver.url,
            *options,
        ]
        with (tmp_path / "log").open("w") as log, subprocess.Popen(command, stderr=log) as process:
            try:
                eventually(lambda: client.exists(KEYS.notify))
                yield process
            finally:
                process.terminate()
        assert "s3cret" not in (tmp_path / "log").read_text() + str(client.hgetall(KEYS.notify))

    return notifying


def report(number, title):
    return placement(f"r{number}", f"t{number}", title)


def told(receiver, count):
    eventually(lambda: len(receiver.accepted) >= count, 30)
    return [(each["type"], each["document"]) for each in receiver.accepted]


def test_a_breaking_story_is_posted_and_its_withdrawal_followed_up(publish, notifying, receiver):
    with notifying() as process:
        publish(report(1, "Fete opens"))
        publish(*DAM, breaking=True)
        told(receiver, 1)
        publish(withdrawn=["r1", "d1"])
        assert told(receiver, 2) == [("breaking", "d1"), ("withdrawn", "d1")]
    assert process.returncode == 0
    first, second = receiver.accepted
    assert (first["title"], first["story"], first["reports"]) == ("Dam bursts", "s1", 2)
    assert "https://example.org/d1" in first["text"]
    assert second["follows"] == [first["id"]] and "Dam" not in str(second)


def test_a_watchlist_gets_each_new_title_once(publish, notifying, receiver, tmp_path):
    (tmp_path / "names").write_text("台积电\n\nAI\n", encoding="utf-8-sig")
    old, new = report(1, "台积电 was here before"), report(2, "台積電擴廠")
    publish(old)
    with notifying("--watchlist", tmp_path / "names", "--match", "beyonce"):
        publish(*DAM, breaking=True)
        publish(old, new, report(3, "Air fares rise"))
        publish(new, report(4, "Beyoncé tours"))
        told(receiver, 2)
        publish(report(2, "台積電不擴廠"))
        assert told(receiver, 3) == [("match", "r2"), ("match", "r4"), ("match", "r2")]


def test_a_first_start_posts_what_is_breaking_now_and_not_a_backfill(publish, notifying, receiver):
    publish(*(placement(f"o{n}", "old", "Old flood", hours_ago=1000) for n in range(2)), breaking=True)
    with notifying():
        publish(*DAM, breaking=True)
        assert told(receiver, 1) == [("breaking", "d1")]


def test_a_name_in_the_variable_is_one_entry(publish, notifying, receiver, monkeypatch):
    monkeypatch.setenv("WIRECLUSTER_MATCH", "Ada Swift")
    with notifying():
        publish(report(1, "Swift response"), report(2, "Ada Swift tours"))
        assert told(receiver, 1) == [("match", "r2")]


def test_a_restart_misses_nothing_and_repeats_nothing(publish, notifying, receiver):
    with notifying("--match", "rain"):
        publish(report(1, "Rain falls"))
        told(receiver, 1)
    publish(report(2, "More rain"), report(3, "Rain, withdrawn before it is posted"))
    publish(withdrawn=["r1", "r3"])
    with notifying("--match", "rain"):
        assert told(receiver, 3) == [("match", "r1"), ("match", "r2"), ("withdrawn", "r1")]


def test_it_goes_on_from_the_oldest_update_left_and_says_so(publish, notifying, receiver, client, tmp_path):
    with notifying("--match", "rain"):
        pass
    for number in range(3):
        publish(report(number, "Rain"))
    client.xtrim(KEYS.updates, 2, approximate=False)
    with notifying("--match", "rain"):
        assert told(receiver, 2) == [("match", "r1"), ("match", "r2")]
    assert "no longer has" in (tmp_path / "log").read_text()


def test_a_retry_keeps_its_id(publish, notifying, receiver):
    receiver.answers = [(503, b""), (429, b"")]
    with notifying():
        publish(*DAM, breaking=True)
        told(receiver, 1)
    assert receiver.tried == receiver.accepted * 3


def test_a_report_withdrawn_between_retries_is_not_posted(publish, notifying, receiver):
    with notifying("--match", "rain"):
        receiver.usual = (503, b"")
        publish(report(1, "Rain"))
        eventually(lambda: receiver.tried)
        publish(withdrawn=["r1"])
        eventually(lambda: receiver.tried[-1]["type"] == "withdrawn")
        receiver.usual = (200, b"ok")
        # A failed attempt may have got through, so it is followed up all the same.
        assert told(receiver, 1) == [("withdrawn", "r1")]


def test_a_webhook_that_keeps_refusing_stops_it_and_loses_nothing(publish, notifying, receiver):
    receiver.usual = (404, b"s3cret")
    with notifying() as process:
        publish(*DAM, breaking=True)
        assert process.wait() == 1
    receiver.usual = (200, b"ok")
    with notifying():
        assert told(receiver, 1) == [("breaking", "d1")]


def test_an_empty_watchlist_is_refused():
    done = wirecluster("notify", "--webhook", "http://127.0.0.1:1/", "--match", " ")
    assert (done.returncode, done.stderr) == (2, "wirecluster: there are no words to match\n")
