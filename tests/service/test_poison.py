"""Documents that crash, hang or swell the clustering process."""

import pytest

from tests.support.checker import check, in_window, key, rejected, send
from tests.support.programs import wirecluster
from tests.support.workers import BROKEN, TREACHEROUS, eventually
from worker.model import Document
from worker.service.engine_process.handle import EngineFailure
from worker.service.engine_process.poison import find_poison


def add(client, id_, text):
    client.xadd(key("in"), {"id": id_, "title": "flood", "text": text, "desk": "night"})
    return [id_]


@pytest.mark.parametrize(
    ("text", "cause", "limit"),
    [
        ("crash", "crashed", []),
        ("crash when read", "crashed", []),
        ("raise", "crashed", []),
        ("hang", "hung", ["--timeout", 1]),
        ("swell", "ran out of memory", ["--max-memory", 200]),
    ],
)
def test_the_guilty_document_alone_is_rejected(server, client, workers, text, cause, limit):
    innocent = send(client, range(1))
    ids = add(client, "guilty", text)
    innocent += send(client, range(1, 3))
    worker = workers.drain(server.url, *limit, engine=TREACHEROUS)
    assert check(client, ids + innocent).view.keys() == set(innocent)
    (found,) = rejected(client)
    assert (found[b"kind"], found[b"text"], found[b"desk"]) == (b"poison", text.encode(), b"night")
    assert cause in found[b"reason"].decode()
    assert "secret" not in worker.log.read_text()


def test_a_poisoned_document_can_be_resent_to_a_mended_worker(server, client, workers):
    add(client, "first", "crash")
    ids = send(client, range(20))
    add(client, "second", "crash")
    workers.drain(server.url, engine=TREACHEROUS)
    assert in_window(client) == ids
    assert wirecluster("resend", "--redis", server.url).returncode == 0
    workers.drain(server.url)
    assert (in_window(client), rejected(client)) == ([*ids, "first", "second"], [])


def test_of_two_that_only_fail_together_the_later_is_rejected(server, client, workers):
    ids = add(client, "early", "bleach") + send(client, range(4)) + add(client, "late", "ammonia")
    workers.drain(server.url, engine=TREACHEROUS)
    assert check(client, ids).view.keys() == set(ids[:-1])


def test_kills_from_outside_cost_no_document(server, client, workers, tmp_path):
    ids = add(client, "slow", f"wait for {tmp_path / 'go'}") + send(client, range(5))
    worker = workers.start(server.url, "--max-wait", 0, engine=TREACHEROUS)
    killed = set()
    for _ in range(3):
        worker.ready()
        (engine,) = eventually(lambda: [each for each in worker.engines() if each.pid not in killed])
        killed.add(engine.pid)
        engine.kill()
    (tmp_path / "go").touch()
    check(client, ids)
    assert rejected(client) == []


def test_an_engine_that_always_fails_blames_nobody(server, client, workers):
    ids = send(client, range(5))
    worker = workers.start(server.url, "--max-wait", 0, engine=BROKEN)
    eventually(lambda: worker.logs("no document is to blame"))
    worker.stop()
    workers.drain(server.url)
    check(client, ids)
    assert rejected(client) == []


def test_an_engine_that_cannot_start_ends_the_worker(server, workers):
    worker = workers.start(server.url, engine="builtins:int")
    assert worker.wait() == 1
    assert "clustering cannot start" in worker.log.read_text().splitlines()[-1]


@pytest.mark.parametrize("cause", ["memory", "timeout", "crash"])
def test_a_window_that_is_merely_too_large_blames_nobody(cause):
    documents = [Document(str(number), "title") for number in range(20)]
    assert (
        find_poison(documents, lambda part, hasty: EngineFailure(cause, "") if len(part) > 12 else None) == []
    )


def test_a_document_that_is_only_slow_is_not_convicted_in_haste():
    documents = [Document(str(number), "title") for number in range(20)]
    slow = EngineFailure("timeout", "")
    assert find_poison(documents, lambda part, hasty: slow if hasty and documents[7] in part else None) == []
