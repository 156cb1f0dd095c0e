"""The worker from end to end, on a healthy server."""

import itertools
import json
import socket
import subprocess
import time
from datetime import UTC, datetime

import pytest

from tests.support.checker import Checker, check, in_window, key, rejected, send, snapshot, story, updates
from tests.support.programs import program, wirecluster
from tests.support.workers import TREACHEROUS, eventually
from worker.demo.redis_server import free_port


def test_a_backlog_from_before_the_first_start_is_clustered_in_growing_steps(server, client, workers):
    ids = send(client, range(1030))
    workers.drain(server.url, "--window", 100, "--step", 10, "--max-wait", 600)
    assert check(client, ids).view.keys() == set(ids[-100:])
    assert client.xlen(key("metrics")) == 11


def test_a_drain_of_nothing_ends_and_publishes_nothing(server, client, workers):
    workers.drain(server.url)
    assert updates(client) == []


def test_a_step_starts_a_window_and_an_arrival_does_not_wait_for_one(server, client, workers):
    workers.start(server.url, "--step", 8, "--max-wait", 600)
    ids = send(client, range(7))
    eventually(lambda: len(Checker().follow(client).view) == 7)
    assert snapshot(client) is None
    check(client, ids + send(client, [7]))
    send(client, [8])
    eventually(lambda: updates(client)[-1]["type"] == "arrival")
    assert Checker().follow(client).view["d8"] == snapshot(client)["documents"][0]["cluster"]


def test_arrivals_go_on_during_a_window_and_its_snapshot_keeps_them(server, client, workers, tmp_path):
    client.xadd(key("in"), {"id": "slow", "title": "flood", "text": f"wait for {tmp_path / 'go'}"})
    ids = ["slow", *send(client, range(2))]
    workers.start(server.url, "--step", 3, "--max-wait", 600, engine=TREACHEROUS).ready()
    eventually(lambda: updates(client))
    ids += send(client, [2])
    eventually(lambda: "d2" in Checker().follow(client).view)
    assert snapshot(client) is None
    (tmp_path / "go").touch()
    assert [each["id"] for each in eventually(lambda: snapshot(client))["provisional"]] == ["d2"]
    check(client, ids + send(client, [3, 4]))


def test_a_restart_resumes_and_settings_may_change(server, client, workers):
    first = workers.start(server.url, "--window", 40, "--step", 30, "--max-wait", 600)
    ids = send(client, range(30))
    check(client, ids)
    ids += send(client, range(30, 55))
    eventually(lambda: "d54" in Checker().follow(client).view)
    first.stop()
    assert not client.exists(key("lease"))
    workers.drain(server.url, "--window", 10)
    assert check(client, ids).view.keys() == set(ids[-10:])
    seq = snapshot(client)["seq"]
    workers.drain(server.url, "--window", 10)
    assert snapshot(client)["seq"] == seq
    workers.drain(server.url, "--window", 10, "--clusters", 2)
    assert snapshot(client)["seq"] == seq + 1


def test_a_bad_entry_alone_is_rejected_with_its_content(server, client, workers):
    bad = [
        {b"id": b"empty", b"reason": b"mine", b"_entry": b"also mine"},
        {b"id": b"bytes", b"text": b"\xff\xfe"},
        {b"json": b'{"id": "broken", "text": '},
        {b"id": b"when", b"text": b"secret", b"embargo": b"soon"},
        {b"id": b"huge", b"text": b"x" * 3 * 2**20},
        {b"f%d" % number: b"\xff" for number in range(9000)},
    ]
    entries = [client.xadd(key("in"), fields) for fields in bad]
    ids = send(client, range(3))
    worker = workers.drain(server.url)
    found = rejected(client)
    assert [each[b"entry"] for each in found] == entries
    assert all(each[b"reason"] for each in found)
    assert all(sent.items() <= kept.items() for sent, kept in zip(bad[1:5], found[1:5], strict=True))
    assert in_window(client) == ids
    assert "secret" not in worker.log.read_text()

    result = wirecluster("resend", "--redis", server.url)
    assert (result.returncode, len(result.stdout.splitlines())) == (3, 5)
    marked = [fields | {b"resent_from": entry} for fields, entry in zip(bad, entries, strict=True)]
    assert [fields for _, fields in client.xrange(key("in"))][-5:] == marked[:5]
    assert client.xlen(key("rejected")) == 1


def test_no_odd_value_stops_a_feed_or_its_next_owner(server, client, workers):
    odd = [
        '"\\ud800"',
        '"\\u0000"',
        "1e999",
        "NaN",
        "-0.0",
        "9" * 30,
        "9" * 5000,
        '"inf"',
        "[]",
        "{}",
        "null",
        "true",
    ]
    odd += [
        '"0001-01-01T00:00:00+14:00"',
        '"9999-12-31T23:59:59-12:00"',
        '"2020-01-01T00:00:00+99:00"',
        '"r:x"',
    ]
    names = ["id", "title", "text", "version", "status", "embargo", "published", "source", "url"]
    for number, (name, value) in enumerate(itertools.product(names, odd)):
        record = {"id": f'"odd{number}"', "title": '"flood"', name: value}
        client.xadd(
            key("in"), {"json": "{" + ",".join(f'"{field}":{text}' for field, text in record.items()) + "}"}
        )
        client.xadd(key("in"), {"id": f"plain{number}", "title": "flood", name: value.strip('"')})
    for number in range(2):
        ids = send(client, [number])
        worker = workers.drain(server.url)
        assert in_window(client)[-1:] == ids
        assert not [each for each in worker.logs() if each["level"] == "error"]
    assert Checker().follow(client).removed == {}
    assert b"poison" not in {each[b"kind"] for each in rejected(client)}


def test_resend_brings_back_what_a_new_setting_can_read(server, client, workers):
    client.xadd(key("in"), {"id": "local", "title": "flood", "embargo": "2020-01-01T08:00:00"})
    client.xadd(key("in"), {"id": "empty"})
    workers.drain(server.url)
    assert "bad_embargo" in wirecluster("resend", "--redis", server.url, "--dry-run").stdout
    assert wirecluster("resend", "--redis", server.url, "--kind", "bad_embargo").returncode == 0
    workers.drain(server.url, "--timezone", "Asia/Shanghai")
    ids = send(client, [1])
    workers.drain(server.url)  # without the zone again
    assert in_window(client) == ["local", *ids]
    assert [each[b"id"] for each in rejected(client)] == [b"empty"]


def test_a_withdrawal_is_published_without_a_step(server, client, workers):
    workers.start(server.url, "--max-wait", 0.2)
    check(client, send(client, range(3)))
    client.xadd(key("in"), {"id": "d1", "status": "canceled"})
    eventually(lambda: in_window(client) == ["d0", "d2"])
    assert updates(client)[-1]["removed"] == [{"id": "d1", "reason": "withdrawn"}]


def test_an_embargo_outlasts_trimming_and_a_restart_and_ends_on_an_idle_feed(server, client, workers):
    release = time.time() + 5
    for id_, when in (("soon", release), ("never", release + 1e6)):
        embargo = datetime.fromtimestamp(when, UTC).isoformat()
        client.xadd(key("in"), {"id": id_, "title": f"sealed {id_}", "embargo": embargo})
    ids = send(client, range(30))
    first = workers.drain(server.url, "--window", 5)
    assert client.xlen(key("in")) <= 5
    second = workers.start(server.url, "--window", 5, "--max-wait", 0.1)
    check(client, [*ids, "soon"])
    for id_, fields in client.xrange(key("updates")):
        assert b"never" not in fields[b"json"]
        assert b"soon" not in fields[b"json"] or int(id_.split(b"-")[0]) >= int(release * 1000)
    assert "sealed" not in first.log.read_text() + second.log.read_text()
    eventually(lambda: second.metric("embargoed_documents") == 1)


def test_old_documents_leave_an_idle_feed_but_only_after_a_window(server, client, workers):
    client.xadd(key("in"), story(0), id="1-1")
    client.xadd(key("in"), story(1), id="1600000000000-0")
    workers.start(server.url, "--max-age", 0.5, "--max-wait", 0.1)
    check(client, ["d0", "d1"])
    eventually(lambda: in_window(client) == [])
    assert Checker().follow(client).removed == {"d0": 1, "d1": 1}


def test_a_stream_idle_for_longer_than_the_socket_timeout_is_no_error(server, client, workers):
    worker = workers.start(server.url, "--max-wait", 0).ready()
    time.sleep(5.5)
    check(client, send(client, range(2)))
    assert {each["level"] for each in worker.logs()} == {"info"}


def test_metrics_count_each_entry_once_and_pass_promtool(server, client, workers):
    send(client, [*range(8), 0])
    client.xadd(key("in"), {"id": "empty"})
    client.xadd(key("in"), {"id": "unknown", "status": "withheld"})
    worker = workers.start(server.url, "--max-wait", 0.1).ready()
    eventually(lambda: worker.metric("clusters") == 4 and worker.metric("backlog_documents") == 0)
    outcomes = {"clustered": 8, "unchanged": 1, "rejected": 1, "withdrawal": 1, "superseded": 0}
    assert {name: worker.metric("documents_total", outcome=name) for name in outcomes} == outcomes
    assert worker.metric("rejections_total", reason="no_text") == 1
    assert worker.metric("publish_delay_seconds_count") == 8
    assert worker.metric("feed_owned") == 1
    assert worker.get("/healthz")[0] == 200
    text = worker.get("/metrics")[1]
    assert "report" not in text
    subprocess.run([program("promtool"), "check", "metrics"], input=text, text=True, check=True)


def test_status_shows_owner_backlog_and_rejections(server, client, workers):
    send(client, range(3), feed="idle")
    client.xadd(key("in"), {"id": "empty"})
    worker = workers.start(server.url, "--max-wait", 0)
    check(client, ["empty", *send(client, range(2))])
    idle, news = map(json.loads, wirecluster("status", "--redis", server.url, "--json").stdout.splitlines())
    assert (idle["feed"], idle["owner"], idle["backlog"], idle["last_publish"]) == ("idle", None, 3, None)
    assert (news["owner"], news["backlog"]) == (f"{socket.gethostname()}:{worker.pid}", 0)
    table = wirecluster("status", "--redis", server.url).stdout
    assert news["rejections"][0]["reason"] in table and news["last_publish"] in table


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["--window", "0"], 2, "--window"),
        (["--window", "10", "--step", "11"], 2, "--step"),
        (["--max-wait", "nan"], 2, "--max-wait"),
        (["--feed", "a}b"], 2, "feed's name"),
        (["--metrics", "nowhere"], 2, "--metrics"),
        ([], 4, "cannot use Redis"),
    ],
)
def test_a_wrong_option_or_an_absent_server_is_one_line(arguments, code, cause):
    url = f"redis://me:hunter2@127.0.0.1:{free_port()}"
    result = wirecluster("run", "--redis", url, "--metrics", "off", *arguments)
    assert (result.returncode, result.stderr.count("\n")) == (code, 1)
    assert cause in result.stderr and "hunter2" not in result.stderr


def test_a_metrics_port_in_use_is_one_line(server):
    result = wirecluster("run", "--redis", server.url, "--metrics", f"127.0.0.1:{server.port}")
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "--metrics" in result.stderr
