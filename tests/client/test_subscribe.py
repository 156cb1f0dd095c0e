import queue
import subprocess
import sys
import threading

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

import worker
from tests.support.published import Publisher, window
from worker import Snapshot, StoreError, Update
from worker.client.subscribe import messages
from worker.demo.redis_server import free_port

RAIN = window({"c1": ["rain", "more rain"]})
SNOW = window({"c2": ["snow"]})


@pytest.fixture
def feed(client):
    return Publisher(client)


def take(subscription, count):
    return [(type(each), each.seq) for each in (next(subscription) for _ in range(count))]


def test_the_snapshot_comes_first_and_then_only_later_updates(server, feed):
    feed.arrival("a")
    feed.window(RAIN)
    arrival = feed.arrival("b", "c1")
    subscription = worker.subscribe(server.url)
    assert next(subscription).documents == RAIN.documents
    for update in (arrival, feed.window(SNOW)):
        assert next(subscription) == replace(update, update_id=f"{feed.clock}-{update.seq}")


def test_a_feed_with_no_window_starts_from_an_empty_snapshot(server, feed):
    subscription = worker.subscribe(server.url)
    first = next(subscription)
    assert (first.seq, first.documents) == (0, [])
    for number in range(250):
        feed.arrival(str(number))
    assert take(subscription, 250) == [(Update, seq) for seq in range(1, 251)]


@pytest.mark.parametrize("updates_read", [0, 1])
def test_a_gap_is_mended_by_a_snapshot(server, client, feed, updates_read):
    feed.window(RAIN)
    feed.arrival("a")
    subscription = worker.subscribe(server.url)
    take(subscription, 1 + updates_read)
    feed.arrival("b")
    feed.window(SNOW)
    feed.arrival("c")
    client.xtrim(feed.keys.updates, 2, approximate=False)
    assert take(subscription, 2) == [(Snapshot, 4), (Update, 5)]


def test_a_gap_after_the_snapshot_waits_for_the_next_window(server, client, feed):
    feed.window(RAIN)
    feed.arrival("a")
    feed.arrival("b")
    client.xtrim(feed.keys.updates, 1, approximate=False)
    subscription = worker.subscribe(server.url)
    assert take(subscription, 1) == [(Snapshot, 1)]
    threading.Timer(0.7, feed.window, [SNOW]).start()
    assert take(subscription, 1) == [(Snapshot, 4)]


def test_a_server_that_comes_back_empty_empties_the_subscriber(server, client, feed):
    feed.window(RAIN)
    subscription = worker.subscribe(server.url)
    next(subscription)
    client.flushall()
    assert next(subscription).documents == []
    Publisher(client).window(SNOW)
    assert take(subscription, 1) == [(Update, 1)]


@pytest.mark.parametrize("updates_read", [0, 1])
def test_another_history_with_the_same_seq_and_ids_is_noticed(server, client, feed, updates_read):
    feed.window(RAIN)
    feed.window(RAIN)
    subscription = worker.subscribe(server.url)
    next(subscription)
    if updates_read:
        feed.window(RAIN)
        next(subscription)
    client.flushall()
    feed.seq = 0
    for _ in range(4):
        feed.window(SNOW)
    assert next(subscription).documents == SNOW.documents


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(steps=st.lists(st.sampled_from(["arrival", "window", "trim", "empty", "undo", "garbage", "read"])))
def test_whatever_happens_to_the_stream_no_update_is_skipped_or_from_another_history(
    server, client, monkeypatch, steps
):
    monkeypatch.setattr("worker.client.subscribe._RETRY_SECONDS", 0)
    client.flushall()
    feed = Publisher(client)
    subscription = worker.subscribe(server.url)
    last = next(subscription)
    history = []  # the time of each update that Redis has had, by its seq
    known = []

    def publish():
        history.append(feed.window(RAIN).time)

    for step in [*steps, "read"]:
        if step == "arrival":
            history.append(feed.arrival("a").time)
        elif step == "window":
            publish()
        elif step == "trim":
            client.xtrim(feed.keys.updates, 1, approximate=False)
        elif step == "garbage":
            feed.seq += 1
            client.xadd(feed.keys.updates, {"json": b"\xff"}, id=f"{feed.clock}-{feed.seq}")
            history.append(None)
        elif step == "empty":
            client.flushall()
            feed.seq, history[:] = 0, []
        elif step == "undo" and history:
            client.xdel(feed.keys.updates, f"{feed.clock}-{feed.seq}")
            feed.seq, feed.clock = feed.seq - 1, feed.clock + 1
            history.pop()
            publish()
        elif step == "read":
            publish()
            while last.time != history[-1]:
                last = next(subscription)
                known = history[: last.seq] if isinstance(last, Snapshot) else [*known, last.time]
            assert known == history


def test_an_outage_is_reported_once_and_costs_no_update(server, client, feed):
    client.config_set("appendfsync", "always")
    feed.window(RAIN)
    seen, stop = queue.Queue(), threading.Event()

    def follow():
        for message in messages(server.url, "news", stop=stop, notify=seen.put):
            seen.put(message.record)

    thread = threading.Thread(target=follow)
    thread.start()
    try:
        assert seen.get(timeout=60).seq == 1
        server.kill()
        assert "retrying" in seen.get(timeout=60)
        server.start()
        assert seen.get(timeout=60) == "Redis is back"
        assert feed.arrival("a") == seen.get(timeout=60)
    finally:
        stop.set()
        thread.join()


def test_an_unreachable_server_is_an_error_at_the_start():
    with pytest.raises(StoreError) as raised:
        next(worker.subscribe(f"redis://:hunter2@127.0.0.1:{free_port()}"))
    assert "hunter2" not in str(raised.value)


def test_a_later_schema_is_refused(server, client, feed):
    feed.window(RAIN)
    client.set(feed.keys.snapshot, client.get(feed.keys.snapshot).replace(b'"schema":1', b'"schema":2'))
    with pytest.raises(StoreError, match="schema 2"):
        next(worker.subscribe(server.url))


def test_the_api_loads_no_numerical_library_until_it_clusters():
    program = "import sys; from worker import *; print({'numpy', 'numba', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_a_saved_position_resumes_with_every_update_that_redis_holds(server, feed):
    feed.window(RAIN)
    feed.arrival("a")
    subscription = worker.subscribe(server.url)
    positions = [next(subscription).position for _ in range(2)]
    for _ in range(150):
        feed.window(SNOW)
    for first, position in enumerate(positions, 2):
        resumed = worker.subscribe(server.url, after=position)
        assert take(resumed, 153 - first) == [(Update, seq) for seq in range(first, 153)]


@pytest.mark.parametrize(
    ("kept", "expected"), [(3, (Update, 2)), (2, (Update, 2)), (1, (Snapshot, 3)), (None, (Snapshot, 0))]
)
def test_a_resumed_subscriber_is_told_only_if_history_is_gone(server, client, feed, caplog, kept, expected):
    feed.window(RAIN)
    position = next(worker.subscribe(server.url)).position
    feed.window(SNOW)
    feed.window(RAIN)
    if kept:
        client.xtrim(feed.keys.updates, kept, approximate=False)
    else:
        client.flushall()
    assert take(worker.subscribe(server.url, after=position), 1) == [expected]
    assert ("no longer has the updates" in caplog.text) == (expected[0] is Snapshot)


@pytest.mark.parametrize("position", ["", "41", 41, "$", "1-2\n"])
def test_what_is_no_position_is_refused(server, position):
    with pytest.raises(worker.SettingsError, match="position"):
        next(worker.subscribe(server.url, after=position))
