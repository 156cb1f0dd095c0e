"""The commit's guards, and the bounds on what is stored."""

import copy
import time

import pytest
import redis

from worker.store import past
from worker.store.connection.connect import connect
from worker.store.keys import Keys
from worker.store.lease import Lease
from worker.store.room import Retention
from worker.store.state import StateStore
from worker.window.accounts import Account, Row
from worker.window.changes import Changes, Checkpoint, Rejection
from worker.window.holds import Decision, Holds

KEYS = Keys("news")


@pytest.fixture
def opened(server):
    with connect(server.url) as connection:
        assert Lease(connection, KEYS, "owner", 600).claim(take=True, load=0).mine

        def open_state(token="owner", **retention):
            state = StateStore(connection.pinned_socket(KEYS), KEYS, token, Retention(**retention))
            return state, state.load(lambda fields: None)

        yield open_state


def update(seq):
    return Changes(Checkpoint(seq=seq), updates=[(f"1-{seq}", b"{}")])


def test_only_the_holder_of_the_lease_can_commit(opened, client):
    with pytest.raises(redis.ResponseError, match="lease"):
        opened("intruder")[0].commit(update(1))
    assert not client.exists(KEYS.updates, KEYS.state, KEYS.input)


def test_a_commit_on_an_old_checkpoint_is_refused(opened, client):
    first, second = opened()[0], opened()[0]
    first.commit(update(1))
    with pytest.raises(redis.ResponseError, match="checkpoint"):
        second.commit(update(2))
    assert (client.xlen(KEYS.updates), opened()[1].checkpoint.seq) == (1, 1)


def test_an_update_id_that_was_used_leaves_the_checkpoint_alone(opened):
    opened()[0].commit(update(2))
    with pytest.raises(redis.ResponseError):
        opened()[0].commit(update(1))
    assert opened()[1].checkpoint.seq == 2


def test_a_commit_may_have_more_fields_than_lua_can_unpack(opened):
    records = {f"s{number}": b"\xff\x00" for number in range(9000)}
    opened()[0].commit(Changes(records=records))
    state, saved = opened()
    assert saved.records == records
    state.commit(Changes(records=dict.fromkeys(records)))
    assert opened()[1].records == {}


def test_expired_ids_are_forgotten_by_count_and_kills_only_by_time(opened, monkeypatch):
    monkeypatch.setattr(past, "_place", lambda id_: ("one field", hash(id_)))
    killed = Account([Row("", "", holds=Holds(kill=Decision()))])
    stale = copy.deepcopy(killed)
    killed.renew(time.time() - 300 * 86400)
    stale.renew(time.time() - 400 * 86400)
    accounts = {"killed": killed, "stale": stale}
    accounts |= {str(number): Account([Row("", "", "expired")], number) for number in (1, 2)}
    opened()[0].commit(Changes(Checkpoint(expired=300_001), inactive=accounts))
    state, saved = opened()
    assert state.recall(accounts) == {"killed": killed, "2": accounts["2"]}
    assert saved.accounts == {}


def publish(opened, count, **retention):
    for seq in range(1, count + 1):
        changes = Changes(Checkpoint(seq=seq, snapshot_seq=seq), updates=[(f"1-{seq}", b"x" * 100_000)])
        state = opened(**retention)[0]
        state.room.measure()
        state.commit(changes)


def test_history_is_bounded_in_bytes(opened, client):
    publish(opened, 50, update_bytes=2_000_000)
    assert 17 <= client.xlen(KEYS.updates) <= 20


def test_history_leaves_room_on_a_small_server(opened, client):
    client.config_set("maxmemory", "8mb")
    publish(opened, 100)
    client.xadd(KEYS.input, {"id": "a", "status": "canceled"})
    assert 8 <= client.xlen(KEYS.updates) <= 10


def test_documents_are_given_up_only_on_a_full_server_and_once_for_each_window(opened, client):
    def surplus(expired, forgotten_seq=0):
        room = opened()[0].room
        assert room.measure()
        return room.surplus(Checkpoint(expired=expired, window_seq=9, forgotten_seq=forgotten_seq), 2000)

    client.config_set("maxmemory", "1gb")
    assert surplus(10**6) == 0
    client.config_set("maxmemory", 1)
    assert [surplus(count) for count in (1500, 2100, 8000, 10**6)] == [0, 100, 2000, 5000]
    assert surplus(8000, forgotten_seq=9) == 0


def test_rejections_are_bounded_in_bytes_and_each_loss_is_counted(opened, client):
    lost, rejections = 0, [Rejection("1-1", "bad_embargo", "", [b"text", b"x" * 100])] * 6000
    for limit in (2**29, 2**29, 2**20):
        changes = Changes(rejections=rejections)
        opened(rejection_bytes=limit)[0].commit(changes)
        lost += changes.tally.lost_rejections
        assert lost > 0 if limit == 2**20 else lost == 0
    assert client.xlen(KEYS.rejected) == 18_000 - lost >= 6000
