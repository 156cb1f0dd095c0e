"""Keys that the first release really wrote."""

import json

import pytest

from tests.service.format1.record import WINDOW, report, restore
from tests.support.checker import in_window, key, snapshot, updates
from tests.support.programs import wirecluster
from tests.support.workers import REAL
from worker.store.archive.queries import Archive
from worker.store.connection.connect import connect


@pytest.fixture
def drain(server, client, workers):
    """Sends entries to the released feed, and returns the window after them."""
    restore(client)

    def drained(*entries, options=()):
        for fields in entries:
            client.xadd(key("in"), fields)
        workers.drain(server.url, *WINDOW, *options, engine=REAL)
        return in_window(client)

    return drained


def test_the_window_carries_on_with_its_topics_and_gains_stories_and_an_archive(server, client, drain):
    before, told = snapshot(client), len(updates(client))
    kept = [id_ for id_ in in_window(client) if id_ not in ("d20", "d56", "d57")]
    assert json.loads(wirecluster("status", "--redis", server.url, "--json").stdout)["embargoed"] == 1
    assert drain() == [*kept, "d56", "d58", "d59"]

    after, new = snapshot(client), updates(client)[told:]
    assert [each["seq"] for each in new] == list(range(told + 1, after["seq"] + 1))
    assert {each["type"] for each in new} == {"window"}, "announced again"
    removed = {each["id"]: each["reason"] for update in new for each in update["removed"]}
    assert removed == {"d20": "expired", "d57": "withdrawn"}
    topics = {each["id"]: each["cluster"] for each in before["documents"] if each["cluster"]}
    assert sum(topics.get(each["id"], "") == each["cluster"] for each in after["documents"]) > 30
    assert all(each["story"] for each in after["documents"]) and after["stories"]
    with connect(server.url) as connection:
        assert {each.id for each in Archive(connection, "news").search().documents} == set(in_window(client))
    assert not [name for name in client.hkeys(key("state")) if name[:2] in (b"r:", b"s:")]
    assert drain() and snapshot(client)["seq"] == after["seq"]


def test_what_was_kept_back_still_is_and_can_be_released(server, client, drain):
    window = drain(
        report(0),
        report(100) | {"id": "killed", "source": "another"},
        report(101) | {"id": "withheld", "version": 1},
        {"id": "embargoed", "title": "rates sealed decision, mended"},
        {"id": "d1", "status": "canceled"},
    )
    assert not {"d0", "killed", "withheld", "embargoed"} & set(window)
    assert "d1" in snapshot(client)["withdrawn"]

    assert wirecluster("resend", "--redis", server.url).returncode == 0
    window = drain(
        report(100) | {"id": "killed", "version": 3},
        report(101) | {"id": "withheld", "status": "usable"},
        {"id": "embargoed", "embargo": "2020-01-01T00:00:00Z"},
        report(55) | {"source": "another"},
        options=("--timezone", "UTC"),
    )
    assert window[-5:] == ["rejected", "killed", "withheld", "embargoed", "d55@@another"] and "d55" in window
    assert "rejected, then killed" not in window
