"""The commit's guards, and the stored layout."""

import pytest
import redis

from worker.model import Document
from worker.store.connection.connect import connect
from worker.store.keys import Keys
from worker.store.lease import Lease
from worker.store.state import StateStore
from worker.window.changes import Changes, Checkpoint, Shown
from worker.window.records import Row

KEYS = Keys("news")


@pytest.fixture
def opened(server):
    with connect(server.url) as connection:
        assert Lease(connection, KEYS, "owner", 600).claim(take=True, load=0).mine

        def open_state(token="owner"):
            state = StateStore(connection.line(KEYS), KEYS, token, 1000)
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
    records = {f"d{number}": Row("expired", number, "key", None) for number in range(9000)}
    opened()[0].commit(Changes(records=records))
    state, saved = opened()
    assert saved.records == records
    state.commit(Changes(records=dict.fromkeys(records)))
    assert opened()[1].records == {}


def test_state_in_the_first_format_still_opens(opened, client):
    first_format = {
        "format": "1",
        "commit": "00ff",
        "checkpoint": '{"cursor":"5-0","position":5,"seq":3,"update_time":9,"published":1}',
        "r:a": '["embargoed",2,"abc",1.5,4102444800.0,"5-0",null]',
        "d:a": '{"id":"a","title":"央行"}',
        "s:b": '["c1",0.5,null,1]',
    }
    client.hset(KEYS.state, mapping=first_format)
    saved = opened()[1]
    assert saved.checkpoint == Checkpoint(cursor="5-0", position=5, seq=3, update_time=9, clustered_through=1)
    assert saved.records == {
        "a": Row(state="embargoed", order=2, digest="abc", version=1.5, time=4102444800, entry="5-0")
    }
    assert saved.documents == {"a": Document("a", "央行")}
    assert saved.shown == {"b": Shown(cluster="c1", confidence=0.5, duplicate_of=None, order=1)}
