"""Each way of running Redis, with Redis and with Valkey."""

import os
import signal
import subprocess

import pytest
import redis

from tests.support.checker import check, key, send
from tests.support.programs import program, server_program, wirecluster
from tests.support.topologies import Cluster, certified, client_of, replicated, sentinel
from tests.support.workers import eventually
from worker.demo.redis_server import PrivateServer, free_port
from worker.errors import StoreError
from worker.store.connection.connect import NotReplicated, connect
from worker.store.keys import Keys

EAGER = ("--max-wait", 0.05, "--window", 50)


@pytest.fixture(params=["redis-server", "valkey-server"])
def brand(request):
    return program(request.param)


def test_a_sentinel_failover_loses_no_confirmed_document(brand, tmp_path, workers):
    with sentinel(brand, tmp_path) as (url, watcher, primary, replica):
        worker = workers.start(url, *EAGER).ready()
        ids = send(client_of(primary), range(300))
        eventually(lambda: client_of(replica).xinfo_stream(key("in"))["entries-added"] == 300)
        primary.kill()
        eventually(lambda: watcher.sentinel_get_master_addr_by_name("wires")[1] == replica.port)
        check(client_of(replica), ids + send(client_of(replica), range(300, 400)))
        assert "watchword" not in worker.log.read_text()


def test_a_slot_moves_in_mid_run(brand, tmp_path, workers):
    feeds = ["news", "sport", "money", "world"]
    with Cluster(brand, tmp_path) as cluster:

        def client(feed):
            return cluster.clients[cluster.holder(key("in", feed))]

        assert len({client(feed) for feed in feeds}) > 1
        worker = workers.start(cluster.url, *EAGER, "--feed", ",".join(feeds)).ready()
        for feed in feeds:
            ids = send(client(feed), range(300), feed)
        cluster.move_slot(key("in"), lambda: eventually(lambda: worker.metric("redis_errors_total")))
        for feed in feeds:
            check(client(feed), ids + send(client(feed), range(300, 350), feed), feed)
        with connect(cluster.servers[0].url) as plain:  # a plain URL to any one server is enough
            assert plain.feeds() == sorted(feeds)


def test_a_cluster_fails_over_from_the_only_server_in_the_url(tmp_path, workers):
    with Cluster(server_program(), tmp_path) as cluster:
        holder = cluster.holder(key("in"))
        replica = cluster.add_replica(holder)
        workers.start(cluster.servers[holder].url, *EAGER).ready()
        ids = send(cluster.clients[holder], range(300))
        eventually(lambda: cluster.clients[holder].wait(1, 200))
        cluster.servers[holder].kill()
        replica.execute_command("CLUSTER", "FAILOVER", "TAKEOVER")
        eventually(lambda: replica.xlen(key("in")), tolerate=redis.ResponseError)
        check(replica, ids + send(replica, range(300, 350)))


def test_writes_wait_for_a_replica(tmp_path, workers):
    with replicated(server_program(), tmp_path) as (primary, replica), connect(primary.url) as connection:
        worker = workers.start(primary.url, *EAGER).ready()
        ids = send(client_of(primary), range(5))
        check(client_of(primary), ids)
        connection.write(Keys("other"), [("SET", "probe", 1)])
        assert client_of(replica).get("probe") == b"1"
        os.kill(replica.process.pid, signal.SIGSTOP)
        ids += send(client_of(primary), range(5, 10))
        with pytest.raises(NotReplicated):
            connection.write(Keys("other"), [("SET", "probe", 2)])
        eventually(lambda: worker.metric("unreplicated_commits_total"))
        check(client_of(primary), ids)


def test_a_replica_is_refused(tmp_path):
    with replicated(server_program(), tmp_path) as (_, replica):
        result = wirecluster("run", "--redis", replica.url, "--metrics", "off")
    assert result.returncode == 4 and "is a replica" in result.stderr


def test_tls_a_unix_socket_and_tls_through_sentinel(tmp_path_factory, tmp_path, workers):
    settings, trust = certified(tmp_path, "IP:127.0.0.1")
    folder, port, watcher = tmp_path_factory.mktemp("s"), free_port(), free_port()  # a socket's path is short
    config = folder / "sentinel.conf"
    config.write_text(f"bind 127.0.0.1\nport 0\ndir {folder}\nsentinel monitor wires 127.0.0.1 {port} 1\n")
    watching = [
        server_program(),
        config,
        "--sentinel",
        *settings,
        "--tls-replication",
        "yes",
        "--tls-port",
        str(watcher),
    ]
    arguments = [*settings, "--tls-port", str(port), "--unixsocket", str(folder / "s")]
    urls = [
        f"rediss://127.0.0.1:{port}{trust}",
        f"unix://{folder}/s",
        f"rediss+sentinel://127.0.0.1:{watcher}/wires{trust}",
    ]
    with (
        PrivateServer(server_program(), folder / "redis", arguments) as server,
        subprocess.Popen(watching) as process,
    ):
        try:
            client, ids = client_of(server), []
            for url in urls:
                eventually(lambda url=url: connect(url), tolerate=StoreError).close()
                ids += send(client, range(len(ids), len(ids) + 5))
                workers.drain(url)
                check(client, ids, seconds=0)
            untrusted = wirecluster("status", "--redis", f"rediss://127.0.0.1:{port}")
            assert untrusted.returncode == 4 and "certificate verify failed" in untrusted.stderr
            mistaken = wirecluster(
                "run", "--metrics", "off", "--redis", f"rediss://127.0.0.1:{watcher}{trust}"
            )
            assert mistaken.returncode == 4 and "is a Sentinel" in mistaken.stderr
        finally:
            process.kill()
