"""Withdrawals and embargoes through a real worker, and through the `cluster` command."""

import json
import random

import psutil
import pytest

from tests.support.checker import Checker, check, in_window, key, send, snapshot, updates
from tests.support.histories import FUTURE, history
from tests.support.programs import wirecluster
from tests.support.workers import BROKEN, TREACHEROUS, eventually


@pytest.fixture
def wire():
    """The histories of 400 ids, mixed together, and the title that each may end with."""
    chance = random.Random(2)
    histories = {f"id{number}": history(chance, f"id{number}") for number in range(400)}
    turns = [id_ for id_, (entries, _) in histories.items() for _ in entries]
    chance.shuffle(turns)
    titles = {id_: title for id_, (_, title) in histories.items() if title}
    return [histories[id_][0].pop(0) for id_ in turns], titles


def test_random_histories_through_workers_that_are_killed(server, client, workers, wire):
    entries, titles = wire
    for part in range(0, len(entries), 400):
        worker = workers.start(server.url, "--lease", 0.5, "--max-wait", 0.02, "--step", 5).ready()
        for fields in entries[part : part + 400]:
            client.xadd(key("in"), fields)
        worker.kill()
    workers.drain(server.url)
    assert {each["id"]: each["title"] for each in snapshot(client)["documents"]} == titles
    assert Checker().follow(client).history.keys() == titles.keys()


def test_random_histories_through_the_cluster_command_and_its_exports(tmp_path, wire):
    entries, titles = wire
    (tmp_path / "wire.jsonl").write_text("\n".join(map(json.dumps, entries)))
    exports = ("--csv", tmp_path / "a.csv", "--html", tmp_path / "a.html")
    result = wirecluster("cluster", tmp_path / "wire.jsonl", "--json", *exports)
    assert {each["id"]: each["title"] for each in json.loads(result.stdout)["documents"]} == titles
    exported = result.stdout + (tmp_path / "a.csv").read_text() + (tmp_path / "a.html").read_text()
    assert {each["title"] for each in entries if each.get("title", "\0") in exported} == set(titles.values())
    assert all(
        words in result.stderr for words in ("canceled: 'id", "under embargo: 'id", "further notice: 'id")
    )


def killed_soon(client):
    client.xadd(key("in"), {"id": "d0", "status": "canceled"})
    eventually(lambda: "d0" in snapshot(client)["withdrawn"], seconds=30)
    return b"report 0" not in client.get(key("snapshot")) and Checker().follow(client).removed["d0"] == 1


def test_a_kill_goes_out_from_behind_a_backlog_while_clustering_hangs(server, client, workers, tmp_path):
    workers.start(server.url, "--max-wait", 0, "--window", 8, "--timeout", 600, engine=TREACHEROUS)
    check(client, ids := send(client, range(8)))
    client.xadd(key("in"), {"id": "slow", "title": "flood", "text": f"wait for {tmp_path / 'go'}"})
    eventually(lambda: "slow" in Checker().follow(client).view)
    ids += ["slow", *send(client, range(8, 400))]
    assert killed_soon(client)
    (tmp_path / "go").touch()
    check(client, ids)


def test_a_kill_goes_out_during_a_search_for_poison(server, client, workers, tmp_path):
    worker = workers.start(server.url, "--max-wait", 0, "--timeout", 600, engine=TREACHEROUS)
    check(client, send(client, range(8)))
    pipeline = client.pipeline()  # the trial that has the first of these without the second never ends
    pipeline.xadd(key("in"), {"id": "slow", "title": "flood", "text": f"wait for {tmp_path / 'go'}"})
    pipeline.xadd(key("in"), {"id": "guilty", "title": "flood", "text": "crash"}).execute()
    eventually(lambda: len(worker.logs("crashed")) == 2)
    assert killed_soon(client) and not client.exists(key("rejected"))


def test_a_kill_goes_out_though_clustering_always_fails(server, client, workers):
    send(client, range(8))
    workers.drain(server.url)
    worker = workers.start(server.url, "--window", 100, engine=BROKEN)
    eventually(lambda: worker.logs("no document is to blame"))
    assert killed_soon(client)


def test_an_expired_id_outlasts_a_restart_and_its_kill_is_told(server, client, workers):
    send(client, range(30))
    workers.drain(server.url, "--window", 5)
    send(client, [1])
    client.xadd(key("in"), {"id": "d0", "status": "canceled"})
    workers.drain(server.url, "--window", 5)
    assert updates(client)[-1]["removed"] == [{"id": "d0", "reason": "withdrawn"}]
    assert "d1" not in in_window(client) and not client.hexists(key("state"), "a:d1")


def test_status_a_metric_and_the_log_tell_of_what_is_held(server, client, workers):
    client.xadd(key("in"), {"id": "timed", "title": "sealed", "embargo": FUTURE})
    client.xadd(key("in"), {"id": "open", "title": "sealed", "status": "embargoed"})
    ids = send(client, range(5))
    worker = workers.start(server.url, "--max-wait", 0)
    check(client, ids)
    eventually(lambda: worker.metric("held_documents") == worker.metric("embargoed_documents") == 1)
    assert worker.logs("held until further notice")
    report = json.loads(wirecluster("status", "--redis", server.url, "--json").stdout)
    assert report["holds"] == [
        {"id": "open", "until": None},
        {"id": "timed", "until": "2999-01-01T00:00:00Z"},
    ]
    assert (report["held"], report["archive"]["documents"]) == (1, 5)
    table = wirecluster("status", "--redis", server.url).stdout
    assert "further notice" in table and "sealed" not in table


def test_the_epoch_changes_only_when_redis_is_emptied(server, client, workers):
    epochs = []
    for number in range(3):
        if number == 2:
            client.flushall()
        send(client, [number])
        workers.drain(server.url)
        epochs.append(snapshot(client)["epoch"])
    assert epochs[0] == epochs[1] != epochs[2]


def test_whole_texts_are_not_kept_in_memory_even_on_a_restart(server, client, workers):
    for number in range(100):
        client.xadd(key("in"), {"id": number, "title": "flood", "text": "water " * 340_000})
    for last in (0, 1):
        worker = workers.start(server.url, "--max-wait", 0)
        send(client, [last])
        eventually(lambda last=last: len(in_window(client)) == 101 + last)
        assert psutil.Process(worker.pid).memory_info().rss < 200 * 2**20  # less than the texts alone
        worker.stop()
