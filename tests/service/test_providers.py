"""Real local servers, set up to behave as rented ones do."""

import pytest

from tests.support.checker import check, in_window, key, send, story
from tests.support.programs import server_program
from tests.support.topologies import FussyProxy, LossyProxy, certified, client_of, replicated
from tests.support.workers import eventually
from worker import Document, StoreError
from worker import send as send_confirmed
from worker.demo.redis_server import PrivateServer, free_port
from worker.store.connection.connect import connect
from worker.store.keys import Keys
from worker.store.lease import Lease

EAGER = ("--max-wait", 0.05)


def documents(count):
    return [Document(**story(number), source="desk", url="https://example.org/") for number in range(count)]


def test_a_server_with_a_replica_and_no_wait(tmp_path, workers):
    with replicated(server_program(), tmp_path, ["--rename-command", "WAIT", ""]) as (primary, _):
        assert send_confirmed(documents(10), primary.url) == 10
        worker = workers.drain(primary.url)
        check(client_of(primary), [each.id for each in documents(10)], seconds=0)
    assert len(worker.logs("WAIT is missing")) == 1


def test_requests_are_short_and_scripts_spell_out_their_commands_and_keys(server, client, workers):
    with FussyProxy(server) as proxy:
        send_confirmed(documents(3000), proxy.url)
        workers.drain(proxy.url)
        check(client, [each.id for each in documents(3000)], seconds=0)
    assert 1000 < proxy.longest < 4000
    assert proxy.faults == set()


def test_an_evicted_lease_stays_with_its_owner(server, client):
    with connect(server.url) as connection:
        owner, rival = (Lease(connection, Keys("news"), token, 60) for token in ("owner", "rival"))
        assert owner.claim(take=True, load=1).mine
        client.config_set("maxmemory-policy", "volatile-lru", "maxmemory", 1)
        assert not client.exists(key("lease"))
        assert not rival.claim(take=True, load=0).mine
        assert owner.claim(take=False, load=1).mine
        owner.release(leaving=True)
        assert rival.claim(take=True, load=0).mine


def test_each_document_once_though_the_lease_is_evicted_before_every_command(server, client, workers):
    ids = send(client, range(300))
    client.config_set("maxmemory-policy", "volatile-lru", "maxmemory", 1)
    team = [workers.start(server.url, *EAGER, "--window", 20).ready() for _ in range(2)]
    eventually(lambda: sum(each.metric("documents_total", outcome="clustered") for each in team) == 300)
    assert client.info()["evicted_keys"] > 0
    assert sum(len(each.logs("took the feed")) for each in team) == 1
    client.config_set("maxmemory", 0)
    check(client, ids)


def test_a_batch_is_not_doubled_when_keys_are_evicted_before_its_retry(server, client):
    client.config_set("maxmemory-policy", "volatile-lru")
    client.set("someone's cache", 1, ex=600)
    with LossyProxy(server) as proxy:

        def squeeze():
            client.config_set("maxmemory", 1)
            eventually(lambda: client.info()["evicted_keys"])
            client.config_set("maxmemory", 0)

        proxy.marker, proxy.before_dropping = b"flood", squeeze
        assert send_confirmed(documents(10), proxy.url) == 10
    assert (proxy.dropped, client.xlen(key("in"))) == (1, 10)


def test_far_more_than_a_small_server_holds_passes_through_it(server, client, workers):
    client.config_set("maxmemory", "8mb")
    worker = workers.start(server.url, *EAGER, "--window", 100).ready()
    sent = [Document(f"d{number}", f"flood {number} " + "x" * 200, "water " * 600) for number in range(4000)]
    assert send_confirmed(sent, server.url) == len(sent)
    eventually(lambda: worker.metric("documents_total", outcome="clustered") == len(sent))
    client.xadd(key("in"), {"id": "d3999", "status": "canceled"})
    eventually(lambda: "d3999" not in in_window(client))


def test_a_full_server_is_logged_with_what_to_change_and_counted(server, client, workers):
    worker = workers.start(server.url, *EAGER).ready()
    eventually(lambda: worker.metric("redis_memory_ratio") == 0)
    client.config_set("maxmemory", 1)
    with pytest.raises(Exception, match="maxmemory"):
        client.xadd(key("in"), story(0))
    assert "raise its maxmemory" in eventually(lambda: worker.logs("Redis is full"))[0]["event"]
    eventually(lambda: worker.metric("redis_full_refusals_total") == 1)
    assert worker.metric("redis_memory_ratio") > 1


@pytest.mark.parametrize(("subject", "host"), [("IP:127.0.0.1", "127.0.0.1"), ("DNS:localhost", "localhost")])
def test_a_tls_cluster_that_announces_its_ip_address(tmp_path, workers, subject, host):
    (settings, trust), port = certified(tmp_path, subject), free_port()
    arguments = f"--tls-port {port} --tls-cluster yes --cluster-enabled yes --cluster-port {free_port()}"
    arguments += " --cluster-announce-ip 127.0.0.1"
    with PrivateServer(server_program(), tmp_path / "redis", [*settings, *arguments.split()]) as server:
        client = client_of(server)
        client.execute_command("CLUSTER", "ADDSLOTSRANGE", 0, 16383)
        eventually(lambda: client.cluster("INFO")["cluster_state"] == "ok")
        ids = send(client, range(5))
        workers.drain(f"rediss://{host}:{port}{trust}")
        check(client, ids, seconds=0)
        uncertified = "localhost" if host == "127.0.0.1" else "127.0.0.1"
        with pytest.raises(StoreError, match="mismatch"):
            connect(f"rediss://{uncertified}:{port}{trust}")
