"""Workers and servers are killed at random, under load."""

import itertools
import os
import random
import signal
import threading
import time
from collections import Counter, defaultdict
from contextlib import contextmanager

import pytest

import worker
from tests.support.checker import Checker, check, key, updates
from tests.support.endless import document, send
from tests.support.programs import program
from tests.support.topologies import Cluster, client_of, sentinel
from tests.support.workers import QUICK, REAL, eventually
from worker import Document, StoreError
from worker.store.archive.size import archive_size
from worker.store.connection.connect import connect
from worker.store.keys import Keys

pytestmark = [pytest.mark.chaos, pytest.mark.timeout(3600)]

KILLS = int(os.environ.get("WIRECLUSTER_TEST_KILLS", 200))
FEEDS = [f"desk{number}" for number in range(6)]
SMALL = ["--window", 100, "--step", 20, "--max-wait", 0.3, "--history", 10**6, "--history-mb", 10**4]


@pytest.fixture(params=["redis-server", "valkey-server"])
def brand(request):
    return program(request.param)


@contextmanager
def load(add, batch=5, pause=0.1):
    """Calls `add(numbers)` again and again on a thread. Yields the ids, which are complete on exit."""
    ids, stop, failures = [], threading.Event(), []

    def produce():
        try:
            for first in itertools.count(0, batch):
                add(range(first, first + batch))
                ids.extend(f"d{number}" for number in range(first, first + batch))
                if stop.wait(pause):
                    return
        except Exception as error:
            failures.append(error)

    thread = threading.Thread(target=produce)
    thread.start()
    try:
        yield ids
    finally:
        stop.set()
        thread.join()
    assert not failures


def confirmed(url, feeds):
    """Sends as the product's client does: waiting for replicas, and again after a doubt."""

    def add(numbers):
        documents = [Document(**document(number)) for number in numbers]
        for feed in feeds:
            eventually(lambda feed=feed: worker.send(documents, url, feed), tolerate=StoreError)

    return add


def verify(client, url, ids, feed="news", checker=None):
    """Each document was clustered once, and the archive is what the updates said. Counts the stories."""
    checker = check(client, ids, feed, 300, checker)
    assert len(checker.entered) == len(ids)
    members = defaultdict(list)
    for id_, story in sorted(checker.history.items()):
        members[story].append(id_)
    with connect(url) as connection:
        assert archive_size(connection, Keys(feed)).documents == len(ids)
    for story, expected in members.items():
        assert sorted(each.id for each in worker.story(story, url, feed).documents) == expected

    sizes = {story: len(expected) for story, expected in members.items() if len(expected) > 1}
    assert sizes and {each.id: each.size for each in worker.top(url, feed)} == sizes
    windows = [each for each in updates(client, feed) if each["type"] == "window"]
    told = {story["id"]: story["size"] for each in windows for story in each["stories"]}
    assert {story: told[story] for story in sizes} == sizes, "a story counted a document twice, or not at all"
    events = [event for each in windows for event in each["story_events"]]
    created = Counter(story for event in events if event["type"] == "created" for story in event["to"])
    assert set(created.values()) == {1}
    return len(sizes)


# Most of a real worker's short life here is its warm-up, so the light engine gives the kills more to hit.
@pytest.mark.parametrize("engine", [QUICK, REAL], ids=["light", "real"])
def test_kills_of_three_workers_over_six_feeds(server, client, workers, report, engine):
    chance = random.Random(4)
    arguments = [*SMALL, "--feed", ",".join(FEEDS), "--lease", 1]
    team = [workers.start(server.url, *arguments, engine=engine).ready() for _ in range(3)]
    checkers = {feed: Checker() for feed in FEEDS}

    def windows():
        return sum(client.xlen(key("metrics", feed)) for feed in FEEDS)

    with load(lambda numbers: [send(client, numbers, feed) for feed in FEEDS], batch=10, pause=0.25) as ids:
        for _ in range(KILLS):
            # Only a worker that has published counts: killing those that are still starting proves nothing.
            victim = chance.choice(eventually(lambda: [each for each in team if each.logs("published")], 300))
            time.sleep(chance.random() * 0.3)
            if chance.random() < 0.5:
                os.killpg(victim.pid, signal.SIGKILL)
            victim.kill()
            team[team.index(victim)] = workers.start(server.url, *arguments, engine=engine)
            for feed, checker in checkers.items():
                checker.follow(client, feed)
    stories = sum(verify(client, server.url, ids, feed, checker) for feed, checker in checkers.items())
    report(f"{KILLS} kills: {len(ids) * len(FEEDS):,} documents, {stories:,} stories, {windows():,} windows")


def test_workers_frozen_and_redis_killed_again_and_again(server, client, workers):
    chance = random.Random(5)
    team = [workers.start(server.url, *SMALL, "--lease", 1, engine=REAL).ready() for _ in range(2)]
    with load(confirmed(server.url, ["news"])) as ids:
        for _ in range(8):
            pid = int(eventually(lambda: client.get(key("lease"))).split(b":")[-2])
            assert pid in [each.pid for each in team]
            time.sleep(chance.random())
            os.kill(pid, signal.SIGSTOP)
            time.sleep(2)
            os.kill(pid, signal.SIGCONT)
            time.sleep(chance.random())
            server.kill()
            server.start()
    verify(client, server.url, ids)


def test_a_manual_sentinel_failover_under_load(brand, tmp_path, workers):
    """The hard kind: the old primary goes on taking writes for some seconds."""
    with sentinel(brand, tmp_path) as (url, watcher, _, replica):
        for _ in range(2):
            workers.start(url, *SMALL, "--lease", 2, engine=REAL).ready()
        with load(confirmed(url, ["news"]), pause=0.02) as ids:
            eventually(lambda: len(ids) > 200)
            watcher.execute_command("SENTINEL", "FAILOVER", "wires")
            eventually(lambda: watcher.sentinel_get_master_addr_by_name("wires")[1] == replica.port)
            before = len(ids)
            eventually(lambda: len(ids) > before + 300)
        verify(client_of(replica), url, ids)


def test_slots_keep_moving_under_load(brand, tmp_path, workers):
    feeds = FEEDS[:3]
    with Cluster(brand, tmp_path) as cluster:
        for _ in range(2):
            workers.start(cluster.url, *SMALL, "--lease", 2, "--feed", ",".join(feeds), engine=REAL).ready()
        with load(confirmed(cluster.url, feeds)) as ids:
            for feed in feeds * 3:
                time.sleep(1)
                cluster.move_slot(key("in", feed), lambda: time.sleep(0.5))
        for feed in feeds:
            verify(cluster.clients[cluster.holder(key("in", feed))], cluster.url, ids, feed)
