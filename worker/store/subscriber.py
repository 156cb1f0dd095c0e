"""Reading what a feed has published. Nothing here writes to Redis."""

from typing import Any, NamedTuple, TypeVar

import msgspec

from worker.errors import StoreError
from worker.model import SCHEMA, Event, Metrics, Snapshot, Update
from worker.store.connect import Connection
from worker.store.keys import Keys

_BATCH = 100
_BLOCK_MILLISECONDS = 1000

_Record = TypeVar("_Record")


class Message(NamedTuple):
    """A snapshot or an update, with its place in the updates stream."""

    record: Snapshot | Update
    json: bytes
    entry: str


class News(msgspec.Struct, frozen=True):
    """The part of an update that tells what happened to the stories."""

    seq: int
    time: str
    events: list[Event] = []


def _empty(feed: str) -> Snapshot:
    return Snapshot(
        feed=feed,
        seq=0,
        time="1970-01-01T00:00:00Z",
        update_id="0-0",
        clusters=[],
        documents=[],
        metrics=Metrics(0, 0, 0.0, {}, 0.0, 0.0, 0.0, 0.0),
    )


class Subscriber:
    """Every method raises StoreError when Redis fails, and may be called again."""

    def __init__(self, connection: Connection, feed: str) -> None:
        self._keys = Keys(feed)
        self._explained = connection.explained
        self._redis: Any = connection.primary(self._keys)

    def snapshot(self) -> Message:
        """The latest window, or an empty one with `seq` 0."""
        with self._explained():
            json = self._redis.get(self._keys.snapshot) or msgspec.json.encode(_empty(self._keys.feed))
        snapshot = self._decode(json, Snapshot)
        return Message(snapshot, json, snapshot.update_id)

    def after(self, last: Message) -> list[Message] | None:
        """The next updates, if any; None if the stream does not continue from `last`.

        `last` itself is read again with them. After a failover, another history can have reached the same
        `seq`, and only the content shows that.
        """
        with self._explained():
            entries = self._redis.xrange(self._keys.updates, last.entry, "+", count=_BATCH)
        if entries and entries[0][0].decode() == last.entry:
            json = entries.pop(0)[1].get(b"json", b"")
            if isinstance(last.record, Update):
                if json != last.json:
                    return None
            elif (news := self._decode(json, News)).seq != last.record.seq or news.time != last.record.time:
                return None
        elif isinstance(last.record, Update) or (last.record.seq and not entries):
            return None
        batch: list[Message] = []
        for seq, (entry, fields) in enumerate(entries, last.record.seq + 1):
            update = self._decode(fields.get(b"json", b""), Update)
            if update.seq != seq:
                return batch or None
            batch.append(Message(update, fields[b"json"], entry.decode()))
        return batch

    def wait(self, last: Message) -> None:
        """Returns when there is an update after `last`, or after a second."""
        with self._explained():
            self._redis.xread({self._keys.updates: last.entry}, count=1, block=_BLOCK_MILLISECONDS)

    def _decode(self, json: bytes, kind: type[_Record]) -> _Record:
        try:
            record = msgspec.json.decode(json, type=kind)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise StoreError(f"the feed {self._keys.feed} holds an unreadable message: {error}") from error
        if (schema := getattr(record, "schema", SCHEMA)) != SCHEMA:
            raise StoreError(f"the feed {self._keys.feed} has schema {schema}; this release reads {SCHEMA}")
        return record
