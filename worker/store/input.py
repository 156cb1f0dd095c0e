"""Reading the input stream from a cursor, and noticing what others have done to it."""

from dataclasses import dataclass, field
from typing import Any

import redis

from worker.store.connection.connect import Command
from worker.store.connection.pinned_socket import PinnedSocket
from worker.store.keys import GROUP, Keys
from worker.window.changes import Fields
from worker.window.holds import entry_numbers

_BLOCK_MILLISECONDS = 1000  # well inside the socket's timeout
_MOST_ENTRIES = 125  # the next ones may be 2 MiB each, however small the last were
_FIRST_ENTRIES = 25
_BATCH_BYTES = 8_000_000


@dataclass(frozen=True)
class StreamFacts:
    length: int
    added: int  # ever
    first: tuple[int, ...] | None
    last: tuple[int, ...]  # the highest id ever
    mirrored: bool  # has our group, which no new stream of the same name would


@dataclass(frozen=True)
class InputBatch:
    entries: list[tuple[str, Fields]] = field(default_factory=list)
    lost: int = 0  # entries that were removed unread
    unread: int = 0  # entries beyond these
    removed: int = 0  # entries that have ever left the stream, read or not
    replaced: bool = False  # the stream was deleted or made anew, so the cursor is void


def facts_command(keys: Keys) -> Command:
    return ("XINFO", "STREAM", keys.input, "FULL", "COUNT", 1)


def stream_facts(reply: Any) -> StreamFacts | None:
    """Reads the reply to `facts_command`. None if there is no stream."""
    if isinstance(reply, redis.ResponseError):
        if "no such key" in str(reply):
            return None
        raise reply
    facts = dict(zip(reply[::2], reply[1::2], strict=True))
    return StreamFacts(
        facts[b"length"],
        facts[b"entries-added"],
        entry_numbers(facts[b"entries"][0][0].decode()) if facts[b"entries"] else None,
        entry_numbers(facts[b"last-generated-id"].decode()),
        any(group[1] == GROUP.encode() for group in facts[b"groups"]),
    )


class Input:
    """XREAD skips removed entries in silence, so each read is checked against the stream's own count."""

    def __init__(self, socket: PinnedSocket, keys: Keys, cursor: str, position: int) -> None:
        self._socket = socket
        self._keys = keys
        self._cursor = cursor
        self._position = position
        self._added: int | None = None  # as it was before the coming read
        self._count = _FIRST_ENTRIES

    def read(self) -> InputBatch:
        """Waits up to a second for entries, except on the first call and when some are known to be there."""
        waits = self._added is not None and self._added <= self._position
        block = ("BLOCK", _BLOCK_MILLISECONDS) if waits else ()
        reply, facts = self._socket.ask(
            ("XREAD", "COUNT", self._count, *block, "STREAMS", self._keys.input, self._cursor),
            facts_command(self._keys),
            errors=True,
        )
        if isinstance(reply, redis.ResponseError):
            raise reply
        stream = stream_facts(facts)
        if not stream or not stream.mirrored or stream.last < entry_numbers(self._cursor):
            return InputBatch(replaced=True)

        entries = [(entry.decode(), fields) for entry, fields in reply[0][1]] if reply else []
        lost = self._lost(stream, entries)
        self._position += lost + len(entries)
        self._added = stream.added
        if entries:
            self._cursor = entries[-1][0]
            size = sum(sum(map(len, fields)) for _, fields in entries)
            self._count = max(1, min(_MOST_ENTRIES, _BATCH_BYTES * len(entries) // (size + 1)))
        return InputBatch(entries, lost, max(0, stream.added - self._position), stream.added - stream.length)

    def close(self) -> None:
        self._socket.close()

    def _lost(self, stream: StreamFacts, entries: list[tuple[str, Fields]]) -> int:
        """Two lower bounds, which between them find every loss by the time that we have caught up."""
        # More has been removed than was ever read. Entries of this batch may be among the removed.
        gone = 0
        while gone < len(entries) and (
            stream.first is None or entry_numbers(entries[gone][0]) < stream.first
        ):
            gone += 1
        trimmed = stream.added - stream.length - self._position - gone
        # A short batch holds all that remains of what the stream had been given before the read.
        short = len(entries) < self._count and self._added is not None
        deleted = (self._added or 0) - self._position - len(entries) if short else 0
        return max(0, trimmed, deleted)
