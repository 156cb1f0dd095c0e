"""The checker that judges every fault test must itself be able to fail."""

import json

import pytest

from tests.support.checker import check, key, send, snapshot, updates


def skip_a_seq(client):
    client.xdel(key("updates"), client.xrange(key("updates"), count=1)[0][0])


def announce_again(client):
    again = updates(client)[0] | {"seq": snapshot(client)["seq"] + 1}
    client.xadd(key("updates"), {"json": json.dumps(again)})


def reject_as_well(client):
    client.xadd(key("rejected"), {"reason": "none", "entry": "1-1", "id": "d0"})


def change_the_snapshot(client):
    changed = snapshot(client)
    changed["documents"][0]["cluster"] = None
    client.set(key("snapshot"), json.dumps(changed))


def change_a_story(client):
    changed = snapshot(client)
    changed["stories"][0]["headline"] = "untold"
    client.set(key("snapshot"), json.dumps(changed))


def move_to_another_story(client):
    changed = snapshot(client)
    changed["documents"][1]["story"] = "untold"
    client.set(key("snapshot"), json.dumps(changed))


@pytest.mark.parametrize(
    "damage",
    [skip_a_seq, announce_again, reject_as_well, change_the_snapshot, change_a_story, move_to_another_story],
)
def test_damage_is_noticed(server, client, workers, damage):
    ids = send(client, range(5))
    workers.drain(server.url)
    check(client, ids)
    with pytest.raises(AssertionError):
        check(client, [*ids, "never clustered"], seconds=0)
    damage(client)
    with pytest.raises(AssertionError):
        check(client, ids, seconds=0)
