"""Reading what a feed has published. Nothing here writes to Redis."""

import contextlib
import re
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeVar

import msgspec

from worker.errors import SettingsError, StoreError
from worker.model import SCHEMA, Metrics, Snapshot, Update
from worker.store.connection.connect import Connection
from worker.store.keys import Keys

_BATCH = 100
_BLOCK_MILLISECONDS = 1000

_Record = TypeVar("_Record")


class Message(NamedTuple):
    """A snapshot or an update, with its place in the updates stream."""

    record: Snapshot | Update
    json: bytes
    entry: str


def seq_of(position: str) -> int:
    """A position is an update's id in the stream: a time, a dash and the update's `seq`."""
    if not isinstance(position, str) or not re.fullmatch("[0-9]{1,19}-[0-9]{1,19}", position):
        raise SettingsError(f"a position is what a message's `position` gave, not {position!r:.60}")
    return int(position.partition("-")[2])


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

    def snapshot_json(self) -> bytes:
        """The latest window, or an empty one with `seq` 0."""
        with self._explained():
            return self._redis.get(self._keys.snapshot) or msgspec.json.encode(_empty(self._keys.feed))

    def snapshot(self) -> Message:
        json = self.snapshot_json()
        snapshot = self._decode(json, Snapshot)
        return Message(snapshot, json, snapshot.update_id)

    def window(self) -> Snapshot:
        return self._decode(self.snapshot_json(), Snapshot)

    def after(self, position: str, last: Message | None = None) -> list[Message] | None:
        """The next updates, if any; None if the stream does not continue from `position`.

        `last` is the message at that position, if the caller has it, and is read again with the updates.
        After a failover, another history can have reached the same place, and only the content shows that.
        """
        with self._explained():
            entries = self._redis.xrange(self._keys.updates, position, "+", count=_BATCH)
        if entries and entries[0][0].decode() == position:
            json = entries.pop(0)[1].get(b"json", b"")
            if last and not self._is_same(last, json):
                return None
        elif (last and isinstance(last.record, Update)) or (seq_of(position) and not entries):
            return None
        batch: list[Message] = []
        for seq, (entry, fields) in enumerate(entries, seq_of(position) + 1):
            # An unreadable update is a gap too: the next snapshot is past it, or says what is wrong.
            if (update := self._update(fields)) is None or update.seq != seq:
                break
            batch.append(Message(update, fields[b"json"], entry.decode()))
        return None if entries and not batch else batch

    def wait(self, position: str, count: int = _BATCH) -> Iterator[tuple[str, Update | None]]:
        """Waits up to a second for updates after `position`, gap or no gap. An unreadable one is None."""
        with self._explained():
            reply = self._redis.xread({self._keys.updates: position}, count=count, block=_BLOCK_MILLISECONDS)
        return ((entry.decode(), self._update(fields)) for _, entries in reply for entry, fields in entries)

    def _is_same(self, message: Message, json: bytes) -> bool:
        if isinstance(message.record, Update):
            return json == message.json
        update = self._decode(json, Update)
        return (update.seq, update.time) == (message.record.seq, message.record.time)

    def _update(self, fields: dict[bytes, bytes]) -> Update | None:
        with contextlib.suppress(StoreError):
            return self._decode(fields.get(b"json", b""), Update)
        return None

    def _decode(self, json: bytes, kind: type[_Record]) -> _Record:
        try:
            record = msgspec.json.decode(json, type=kind)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise StoreError(f"the feed {self._keys.feed} holds an unreadable message: {error}") from error
        if (schema := getattr(record, "schema", SCHEMA)) != SCHEMA:
            raise StoreError(f"the feed {self._keys.feed} has schema {schema}; this release reads {SCHEMA}")
        return record
