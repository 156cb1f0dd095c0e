"""How far a feed has got, as anyone can read it."""

from dataclasses import dataclass

import msgspec
import redis

from worker.store.connection.connect import Connection
from worker.store.input import facts_command, stream_facts
from worker.store.keys import Keys
from worker.store.lease import owner_name
from worker.window.changes import Checkpoint, arrival_time


@dataclass(frozen=True)
class Progress:
    owner: str | None
    unread: int
    rejected: int
    checkpoint: Checkpoint

    @property
    def backlog(self) -> int:
        return self.unread + self.checkpoint.waiting


def progress(connection: Connection, keys: Keys) -> Progress:
    *replies, facts = connection.ask(
        keys,
        ("GET", keys.lease),
        ("HGET", keys.state, "checkpoint"),
        ("XLEN", keys.rejected),
        facts_command(keys),
        errors=True,
    )
    for reply in replies:
        if isinstance(reply, redis.ResponseError):
            raise reply
    token, stored, rejected = replies
    checkpoint = msgspec.json.decode(stored or b"{}", type=Checkpoint)
    unread = 0
    if stream := stream_facts(facts):
        unread = stream.length
        if stored and stream.mirrored:
            unread = max(0, min(unread, stream.added - checkpoint.position))
    return Progress(owner_name(token) if token else None, unread, rejected, checkpoint)


def waiting_since(connection: Connection, keys: Keys, found: Progress, now: float) -> float | None:
    """When the oldest entry of the backlog arrived."""
    if found.checkpoint.waiting_since is not None or not found.unread:
        return found.checkpoint.waiting_since
    (entries,) = connection.ask(keys, ("XRANGE", keys.input, "(" + found.checkpoint.cursor, "+", "COUNT", 1))
    return arrival_time(entries[0][0].decode(), now) if entries else None
