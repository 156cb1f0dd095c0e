"""The worker with its real clustering."""

import os
import signal

import pytest

from tests.support.checker import Checker, check, key, send, snapshot
from tests.support.data import corpus
from tests.support.workers import REAL, eventually, have_ended


def test_all_of_a_real_wire_goes_through(server, client, workers):
    rows = corpus("zh-wire")
    pipeline = client.pipeline(transaction=False)
    for row in rows:
        pipeline.xadd(key("in"), {name: row[name] for name in ("id", "title", "text") if name in row})
    pipeline.execute()
    worker = workers.drain(server.url, engine=REAL)
    checker = check(client, [row["id"] for row in rows])
    assert len(checker.entered) == len(rows) and len(checker.view) == 2000
    assert len(snapshot(client)["clusters"]) > 3 and snapshot(client)["stories"]
    assert all(checker.history.values())
    assert {each["level"] for each in worker.logs()} == {"info"}


def test_cluster_ids_outlast_a_kill_and_arrivals_use_them(server, client, workers):
    ids = send(client, range(200))
    first = workers.start(server.url, "--lease", 1, "--step", 20, "--max-wait", 600, engine=REAL).ready()
    before = check(client, ids).view
    assert len(set(before.values()) - {None}) > 1
    first.kill()
    workers.start(server.url, "--step", 20, "--max-wait", 600, engine=REAL).ready()
    ids += send(client, [200])
    assert eventually(lambda: Checker().follow(client).view.get("d200")) == before["d0"]
    after = check(client, ids + send(client, range(201, 220))).view
    assert sum(after[id_] == cluster for id_, cluster in before.items()) >= 190


@pytest.mark.parametrize("clusters", ["auto", "10"])
def test_a_window_shrinks_to_nothing_and_grows_again(server, client, workers, clusters):
    worker = workers.start(server.url, "--max-wait", 0, "--clusters", clusters, engine=REAL).ready()
    ids = send(client, range(2))
    check(client, ids)
    for id_ in ids:
        client.xadd(key("in"), {"id": id_, "status": "canceled"})
    eventually(lambda: snapshot(client)["documents"] == snapshot(client)["clusters"] == [])
    check(client, ids + send(client, range(2, 7)))
    assert {each["level"] for each in worker.logs()} == {"info"}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("warm", [False, True])
def test_a_signal_to_the_whole_group_is_a_clean_stop(server, client, workers, number, warm):
    worker = workers.start(server.url, engine=REAL)
    eventually(lambda: len(worker.family()) > 2 and worker.logs("took"))
    family = (worker.ready() if warm else worker).family()
    os.killpg(worker.pid, number)
    assert worker.wait() == 0
    eventually(lambda: have_ended(family))
    assert [each["level"] for each in worker.logs()] == ["info"] * len(worker.log.read_text().splitlines())
    assert not client.exists(key("lease"))
