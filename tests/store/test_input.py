import random

import pytest

from worker.store import input as module
from worker.store.connection.connect import connect
from worker.store.keys import GROUP, Keys

KEYS = Keys("news")


@pytest.mark.parametrize("seed", range(5))
def test_every_entry_is_read_or_counted_as_lost(server, client, monkeypatch, seed):
    monkeypatch.setattr(module, "_BLOCK_MILLISECONDS", 1)
    chance, added, read, lost = random.Random(seed), [], [], 0
    client.xgroup_create(KEYS.input, GROUP, mkstream=True)
    with connect(server.url) as connection:
        source = module.Input(connection.pinned_socket(KEYS), KEYS, "0-0", 0)
        for step in [*chance.choices(["add", "trim", "delete", "read"], k=150), "read", "read"]:
            if step == "add":
                added += [client.xadd(KEYS.input, {"a": 1}).decode() for _ in range(chance.randint(1, 5))]
            elif step == "trim":
                client.xtrim(KEYS.input, maxlen=chance.randint(0, 8), approximate=False)
            elif step == "delete" and added:
                client.xdel(KEYS.input, chance.choice(added[-6:]))
            elif step == "read":
                batch = source.read()
                read += [entry for entry, _ in batch.entries]
                lost += batch.lost
                assert len(read) + lost <= len(added)
    assert lost > 0 and len(set(read)) + lost == len(added) and batch.unread == 0
