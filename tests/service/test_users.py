"""The Redis users that the manual offers, made exactly as it spells them."""

import re
import subprocess

import httpx
import pytest
import redis

from tests.support.checker import check, key, send
from tests.support.programs import WIRECLUSTER, program, wirecluster
from tests.support.topologies import client_of, documented, replicated
from tests.support.workers import eventually
from worker import Document, StoreError, subscribe
from worker import send as send_confirmed
from worker.view.server import PageServer

EAGER = ("--max-wait", 0.05)


@pytest.mark.parametrize("brand", ["redis-server", "valkey-server"])
def test_each_user_can_do_its_jobs(brand, tmp_path, workers):
    with replicated(program(brand), tmp_path) as (server, _):
        client = client_of(server)
        url, reader = documented(server, "wirecluster"), documented(server, "wirecluster-reader")
        lines = '{"id": "a", "title": "flood one"}\n{"id": "b", "title": "flood two"}\n'
        assert wirecluster("feed", "--redis", url, "-", input=lines).returncode == 0
        client.xadd(key("in"), {"id": "empty"})
        client.xgroup_create(key("in"), "archive", "0")
        worker = workers.start(url, *EAGER)
        check(client, ["a", "b", "empty"])
        worker.stop()
        workers.drain(url)
        for command in ("resend", "status"):
            assert wirecluster(command, "--redis", url).returncode == 0
        assert len(next(subscribe(reader)).documents) == 2
        for command in (["top"], ["top", "--match", "flood", "--since", "1h"], ["story", "a"]):
            assert wirecluster(*command, "--redis", reader).returncode == 0
        with subprocess.Popen(
            [*WIRECLUSTER, "watch", "--json", "--redis", reader], stdout=subprocess.PIPE
        ) as watch:
            try:
                assert b"flood one" in watch.stdout.readline()
                eventually(lambda: any(each["cmd"] == "xread" for each in client.client_list()))
            finally:
                watch.terminate()
        assert "PASSWORD" not in worker.log.read_text()
        assert {each["object"] for each in client.acl_log()} <= {"client|setinfo"}
        with PageServer(reader, "news") as page, httpx.Client(base_url=page.address, trust_env=False) as web:
            for path in ("stories?match=flood", "documents/a"):
                assert "flood" in web.get(f"api/feeds/news/{path}").raise_for_status().text
            assert web.get("page/pulse").is_success
        assert wirecluster("delete", "--feed", "news", "--yes", "--redis", url).returncode == 0


@pytest.mark.parametrize("name", ["wirecluster-reader", "wirecluster-notify"])
def test_no_key_that_a_reader_may_read_holds_unpublished_text(server, client, workers, name):
    send(client, range(5))
    client.xadd(key("in"), {"id": "later", "title": "flood secret", "embargo": "2999-01-01T00:00:00Z"})
    client.xadd(key("in"), {"id": "rejected", "title": "flood secret", "embargo": "soon"})
    client.xadd(key("in"), {"id": "held", "title": "flood secret", "status": "withheld"})
    workers.drain(server.url)
    user = redis.Redis.from_url(documented(server, name), protocol=2)
    reads = {
        b"string": ["GET"],
        b"hash": ["HGETALL"],
        b"stream": ["XRANGE", "-", "+"],
        b"zset": ["ZRANGE", 0, -1],
    }

    def readable(reader):
        for each in client.scan_iter():
            command, *arguments = reads[client.type(each)]
            yield repr(reader.pipeline(False).execute_command(command, each, *arguments).execute(False))

    assert "secret" in "".join(readable(client))
    assert "flood report" in "".join(readable(user)) and "secret" not in "".join(readable(user))
    for command in (["XINFO", "STREAM", key("in")], ["DEL", key("snapshot")], ["HSET", key("state"), "a", 1]):
        with pytest.raises(redis.exceptions.NoPermissionError):
            user.execute_command(*command)


def test_the_workers_user_is_confined_to_our_keys(server):
    user = redis.Redis.from_url(documented(server, "wirecluster"))
    for command in (["GET", "other"], ["FLUSHALL"], ["FUNCTION", "FLUSH"], ["CONFIG", "SET", "maxmemory", 1]):
        with pytest.raises(redis.exceptions.NoPermissionError):
            user.execute_command(*command)


@pytest.mark.parametrize(
    ("rights", "action", "named"),
    [
        ("~* +@all -xadd", lambda url: send_confirmed([Document("a", "flood")], url), f"XADD on {key('in')}"),
        ("~other +@all", lambda url: send_confirmed([Document("a", "flood")], url), f"EVAL on {key('in')}"),
        ("~*:updates +@all", lambda url: next(subscribe(url)), f"GET on {key('snapshot')}"),
    ],
)
def test_a_missing_permission_is_named(server, client, rights, action, named):
    client.execute_command("ACL", "SETUSER", "desk", "on", ">pw", *rights.split())
    with pytest.raises(StoreError, match=re.escape(f"may not run {named}")):
        action(server.url.replace("//", "//desk:pw@"))


def test_a_user_without_dangerous_commands_works_and_a_denied_write_splits_no_commit(server, client, workers):
    client.execute_command("ACL SETUSER desk on >pw ~* +@all -@dangerous -xtrim")
    ids = send(client, range(5))
    worker = workers.start(server.url.replace("//", "//desk:pw@"), *EAGER)
    eventually(lambda: "XTRIM" in worker.log.read_text())
    assert not client.exists(key("state"), key("updates"))
    client.execute_command("ACL", "SETUSER", "desk", "+xtrim")
    check(client, ids)
    assert worker.logs("may not run INFO")
