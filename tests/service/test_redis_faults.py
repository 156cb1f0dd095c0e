"""Redis misbehaves, or someone else changes our keys."""

import pytest

from tests.support.checker import Checker, check, in_window, key, rejected, send, snapshot, story, updates
from tests.support.programs import wirecluster
from tests.support.topologies import LossyProxy
from tests.support.workers import eventually

EAGER = ("--max-wait", 0.05)


@pytest.mark.parametrize("marker", [b'"type":"arrival"', b'"type":"window"', b"no_text"])
def test_a_reply_dropped_after_a_commit_doubles_nothing(server, client, workers, marker):
    with LossyProxy(server) as proxy:
        proxy.marker = marker
        client.xadd(key("in"), {"id": "empty"})
        ids = ["empty", *send(client, range(20))]
        worker = workers.start(proxy.url, *EAGER)
        eventually(lambda: proxy.dropped)
        check(client, ids + send(client, range(20, 30)))
        eventually(lambda: worker.metric("documents_total", outcome="clustered") == 30)


def test_redis_killed_and_restarted(server, client, workers):
    worker = workers.start(server.url, *EAGER, "--window", 50).ready()
    ids = send(client, range(400))
    server.kill()
    eventually(lambda: worker.get("/readyz")[0] == 503)
    assert worker.get("/healthz")[0] == 200
    server.start()
    check(client, ids + send(client, range(400, 420)))


def test_redis_back_empty(server, client, workers):
    workers.start(server.url, *EAGER)
    check(client, send(client, range(20)))
    client.flushall()
    ids = send(client, range(100, 105))
    assert check(client, ids).view.keys() == set(ids)


def test_a_full_server_is_relieved_by_the_worker_itself(server, client, workers):
    ids = [f"big{number}" for number in range(200)]
    for id_ in ids:
        client.xadd(key("in"), {"id": id_, "title": "flood", "text": "water " * 10_000})
    client.config_set("maxmemory", client.info()["used_memory"] - 4_000_000)
    with pytest.raises(Exception, match="maxmemory"):
        client.xadd(key("in"), story(0))
    workers.drain(server.url, "--window", 10)
    check(client, ids)
    client.xadd(key("in"), story(0))


def test_a_server_that_stays_full_loses_nothing(server, client, workers):
    worker = workers.start(server.url, *EAGER, "--window", 20).ready()
    ids = send(client, range(300))
    client.config_set("maxmemory", 1)
    eventually(lambda: worker.metric("documents_total", outcome="clustered") == 300)
    client.config_set("maxmemory", 0)
    check(client, ids + send(client, range(300, 310)))


@pytest.mark.parametrize("name", ["in", "updates", "snapshot", "metrics", "rejected", "state", "lease"])
def test_a_key_of_the_wrong_type_holds_everything_back_until_it_is_mended(server, client, workers, name):
    ids = send(client, range(5)) if name != "in" else []
    client.lpush(key(name), "in the way")
    worker = workers.start(server.url, *EAGER)
    eventually(lambda: worker.metric("redis_errors_total"))
    eventually(lambda: key(name) in worker.log.read_text())
    assert client.exists(key("updates"), key("snapshot")) == (name in ("updates", "snapshot"))
    client.delete(key(name))
    check(client, ids + send(client, range(5, 10)))


def test_a_deleted_snapshot_is_written_again(server, client, workers):
    ids = send(client, range(5))
    workers.drain(server.url)
    client.delete(key("snapshot"))
    workers.drain(server.url)
    assert check(client, ids).last_window["assignments"] == []


def test_input_trimmed_unread_is_counted_and_logged(server, client, workers):
    ids = send(client, range(5))
    workers.drain(server.url)
    ids += send(client, range(5, 30))[-10:]
    client.xtrim(key("in"), maxlen=10, approximate=False)
    worker = workers.start(server.url, *EAGER)
    check(client, ids)
    eventually(lambda: worker.metric("lost_documents_total") == 15)
    assert eventually(lambda: worker.logs("lost"))[0]["entries"] == 15


def test_input_trimmed_between_its_arrival_and_its_window_is_lost_and_removed(server, client, workers):
    first = workers.start(server.url, "--max-wait", 600)
    ids = send(client, range(5))
    eventually(lambda: len(Checker().follow(client).view) == 5)
    first.stop()
    client.xtrim(key("in"), maxlen=2, approximate=False)
    second = workers.start(server.url, *EAGER)
    assert check(client, ids[3:]).removed.keys() == set(ids[:3])
    eventually(lambda: second.metric("lost_documents_total") == 3)


def test_a_window_that_is_trimmed_under_its_owner_survives_a_restart(server, client, workers):
    worker = workers.start(server.url, *EAGER)
    ids = send(client, range(5))
    check(client, ids)
    client.xadd(key("in"), story(5), maxlen=1, approximate=False)
    check(client, [*ids, "d5"])
    worker.stop()
    workers.drain(server.url)
    assert in_window(client) == [*ids, "d5"]


def test_a_stream_made_anew_with_lower_ids_is_read_and_the_window_kept(server, client, workers):
    worker = workers.start(server.url, *EAGER)
    ids = send(client, range(5))
    check(client, ids)
    client.pipeline().delete(key("in")).xadd(key("in"), story(5), id="1-1").execute()
    check(client, [*ids, "d5"])
    worker.stop()
    later = send(client, [6])
    workers.drain(server.url)
    assert in_window(client) == [*ids, "d5", *later]


def test_trimming_spares_what_another_group_has_not_read_or_acknowledged(server, client, workers):
    send(client, range(100))
    client.xgroup_create(key("in"), "archive", "0")
    entries = [id_ for id_, _ in client.xrange(key("in"))]
    client.xreadgroup("archive", "one", {key("in"): ">"}, count=40)
    client.xack(key("in"), "archive", *entries[:20])
    for unneeded, first in (([], 20), (entries[20:40], 39)):
        client.xack(key("in"), "archive", entries[0], *unneeded)
        workers.drain(server.url, "--window", 10)
        assert client.xrange(key("in"), count=1)[0][0] == entries[first]
    client.xgroup_destroy(key("in"), "archive")
    workers.drain(server.url, "--window", 10)
    assert client.xlen(key("in")) == 10
    assert client.xinfo_groups(key("in"))[0]["lag"] == 0


def test_one_old_document_does_not_keep_repeats_in_the_input(server, client, workers):
    ids = send(client, [0, 1] + [1] * 2000)[:2]
    workers.drain(server.url, "--window", 10)
    assert client.xlen(key("in")) == 1
    ids += send(client, [2])
    workers.drain(server.url, "--window", 10)
    assert (in_window(client), rejected(client)) == (ids, [])


def test_output_streams_are_bounded(server, client, workers):
    send(client, range(500))
    workers.drain(server.url, "--window", 1, "--history", 20)
    assert 20 <= len(updates(client)) <= 120 < snapshot(client)["seq"]
    assert 20 <= client.xlen(key("metrics")) <= 120


def test_updates_reach_back_to_the_snapshot_however_short_the_history(server, client, workers):
    client.config_set("stream-node-max-entries", 2)  # trimming removes whole nodes
    send(client, [0])
    workers.drain(server.url)
    workers.start(server.url, "--history", 1, "--max-wait", 600)
    for number in range(1, 8):
        send(client, [number])
        eventually(lambda number=number: updates(client)[-1]["seq"] == 2 + number)
    assert snapshot(client)["seq"] in [each["seq"] for each in updates(client)]


@pytest.mark.parametrize("policy", ["allkeys-lru", "allkeys-random"])
def test_a_server_that_evicts_is_refused(server, client, policy):
    client.config_set("maxmemory-policy", policy)
    result = wirecluster("run", "--redis", server.url, "--metrics", "off")
    assert (result.returncode, result.stderr.count("\n")) == (4, 1)
    assert "maxmemory-policy to noeviction" in result.stderr


def test_a_server_without_persistence_gets_a_warning(server, client, workers):
    client.config_set("appendonly", "no")
    assert workers.drain(server.url).logs("appendonly")


def test_state_from_a_later_release_is_left_alone(server, client, workers):
    client.hset(key("state"), "format", 3)
    worker = workers.start(server.url)
    assert worker.wait() == 4
    assert client.hgetall(key("state")) == {b"format": b"3"}
