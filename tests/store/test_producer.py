import os
import signal
import threading

import pytest

from tests.support.programs import server_program
from tests.support.topologies import Cluster, LossyProxy, client_of, replicated
from tests.support.workers import eventually
from worker.errors import StoreError
from worker.model import Document
from worker.store.connection.connect import connect
from worker.store.keys import Keys
from worker.store.producer import Producer

KEYS = Keys("news")
DOCUMENTS = [Document(f"story-{n:04}", text="x") for n in range(1200)]
IDS = [each.id for each in DOCUMENTS]


def send(url, documents, *arguments):
    with connect(url) as connection:
        producer = Producer(connection, KEYS, *arguments)
        producer.send(documents)
    return producer.sent


def ids(client):
    return [fields[b"id"].decode() for _, fields in client.xrange(KEYS.input)]


def test_it_sends_in_order_and_leaves_only_the_stream(server, client):
    assert send(server.url, DOCUMENTS) == len(IDS)
    assert (ids(client), client.keys()) == (IDS, [KEYS.input.encode()])


@pytest.mark.parametrize("victim", [0, 700, -1])
def test_a_dropped_reply_doubles_nothing(server, client, victim):
    with LossyProxy(server) as proxy:
        proxy.marker = IDS[victim].encode()
        assert send(proxy.url, DOCUMENTS) == len(IDS)
    assert (proxy.dropped, ids(client)) == (1, IDS)


def test_a_slow_source_is_not_held_back(server, client):
    def slow():
        yield DOCUMENTS[0]
        eventually(lambda: ids(client))
        yield DOCUMENTS[1]

    assert send(server.url, slow()) == 2


def test_it_outwaits_a_restart(server, client):
    def restarting():
        yield from DOCUMENTS[:600]
        server.kill()
        yield from DOCUMENTS[600:]

    started = threading.Lock()
    send(server.url, restarting(), 60, lambda _: started.acquire(blocking=False) and server.start())
    assert started.locked() and ids(client) == IDS


def test_it_outwaits_a_full_server(server, client):
    client.config_set("maxmemory", 1)
    send(server.url, DOCUMENTS, 60, lambda _: client.config_set("maxmemory", 0))
    assert ids(client) == IDS


def test_a_key_of_the_wrong_type_fails_at_once(server, client):
    client.set(KEYS.input, "x")
    with pytest.raises(StoreError, match=r"WRONGTYPE.*documents sent: 0\)"):
        send(server.url, DOCUMENTS, float("inf"))


def test_nothing_counts_as_sent_until_the_replica_has_it(tmp_path):
    with replicated(server_program(), tmp_path) as (primary, replica):
        send(primary.url, DOCUMENTS[:10])
        assert ids(client_of(replica)) == IDS[:10]
        os.kill(replica.process.pid, signal.SIGSTOP)
        with pytest.raises(StoreError, match=r"0 of 1 replicas.*perhaps 1 more"):
            send(primary.url, DOCUMENTS[10:11], 0)


def test_a_cluster_with_the_slot_moved_midway(tmp_path):
    with Cluster(server_program(), tmp_path) as cluster:

        def moving():
            yield from DOCUMENTS[:600]
            eventually(lambda: cluster.clients[cluster.holder(KEYS.input)].exists(KEYS.input))
            cluster.move_slot(KEYS.input)
            yield from DOCUMENTS[600:]

        send(cluster.url, moving())
        assert ids(cluster.clients[cluster.holder(KEYS.input)]) == IDS
