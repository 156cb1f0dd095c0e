"""Several workers, one owner for each feed."""

import os
import signal
import time
from collections import Counter

from tests.support.checker import check, in_window, key, send, updates
from tests.support.workers import TREACHEROUS, eventually, have_ended

FEEDS = [f"desk{number}" for number in range(6)]


def owners(client, feeds=("news",)):
    """The number of feeds that each process id owns."""
    return Counter(int(token.split(b":")[-2]) for feed in feeds if (token := client.get(key("lease", feed))))


def test_feeds_spread_evenly_as_workers_come_and_go(server, client, workers):
    arguments = ["--feed", ",".join(FEEDS), "--max-wait", 0.1, "--lease", 60]
    team, ids = [], []
    for share in (6, 3, 2):
        team.append(workers.start(server.url, *arguments))
        for feed in FEEDS:
            sent = send(client, range(len(ids), len(ids) + 5), feed)
        ids += sent
        eventually(lambda share=share: owners(client, FEEDS) == {each.pid: share for each in team})
    team.pop(0).stop()
    eventually(
        lambda: owners(client, FEEDS) == {each.pid: 3 for each in team}, seconds=45
    )  # within the lease
    for feed in FEEDS:
        check(client, ids, feed)


def test_a_standby_is_ready_and_takes_over_from_a_killed_owner(server, client, workers):
    first = workers.start(server.url, "--lease", 2, "--max-wait", 0.1)
    ids = send(client, range(10))
    check(client, ids)
    second = workers.start(server.url, "--lease", 2, "--max-wait", 0.1).ready()
    assert (second.metric("feed_owned"), second.metric("clusters")) == (0, None)
    children = first.family()[1:]
    first.kill()
    check(client, ids + send(client, range(10, 20)))
    assert second.metric("feed_owned") == 1
    eventually(lambda: have_ended(children))


def test_an_owner_frozen_past_its_lease_writes_nothing(server, client, workers, tmp_path):
    client.xadd(key("in"), {"id": "slow", "title": "flood", "text": f"wait for {tmp_path / 'go'}"})
    arguments = ["--lease", 1, "--max-wait", 0]
    frozen = workers.start(server.url, *arguments, engine=TREACHEROUS)
    eventually(lambda: updates(client))
    os.kill(frozen.pid, signal.SIGSTOP)
    (tmp_path / "go").touch()  # a finished window will be waiting for it when it wakes
    successor = workers.start(server.url, "--lease", 60, "--max-wait", 0)
    ids = ["slow", *send(client, range(10))]
    seq = check(client, ids).seq
    os.kill(frozen.pid, signal.SIGCONT)
    eventually(lambda: frozen.logs("released"))
    assert check(client, ids).seq == seq
    assert owners(client) == {successor.pid: 1}
    assert (frozen.metric("feed_owned"), frozen.metric("backlog_documents")) == (0, None)


def test_a_long_window_keeps_its_lease_and_holds_up_no_other_feed(server, client, workers, tmp_path):
    client.xadd(key("in"), {"id": "slow", "title": "flood", "text": f"wait for {tmp_path / 'go'}"})
    worker = workers.start(
        server.url, "--feed", "news,other", "--lease", 3, "--max-wait", 0, engine=TREACHEROUS
    )
    eventually(lambda: updates(client))
    until = time.monotonic() + 3.5
    check(client, send(client, range(5), "other"), "other")
    while time.monotonic() < until:
        assert owners(client) == {worker.pid: 1}
        time.sleep(0.05)
    assert (worker.get("/healthz")[0], worker.metric("backlog_documents")) == (200, 1)
    assert worker.metric("oldest_waiting_timestamp_seconds") > 0
    (tmp_path / "go").touch()
    check(client, ["slow"])


def test_a_drain_beside_a_running_worker_ends_when_the_work_is_done(server, client, workers):
    service = workers.start(server.url, "--max-wait", 1, "--lease", 60).ready()
    eventually(lambda: owners(client))
    ids = send(client, range(5))
    workers.drain(server.url)
    check(client, ids, seconds=0)
    assert owners(client) == {service.pid: 1}


def test_a_drain_does_not_take_a_dead_owners_word_that_the_work_is_done(server, client, workers):
    dead = workers.start(server.url, "--max-wait", 0, "--lease", 3)
    ids = send(client, range(5))
    check(client, ids)
    dead.kill()
    workers.drain(server.url, "--window", 2)
    assert in_window(client) == ids[-2:]
