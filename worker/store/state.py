"""A feed's stored state: one hash, read whole by a new owner and then changed a field at a time.

| field        | value                                                         |
| `format`     | the version of this layout                                    |
| `commit`     | a random id, new with each commit                             |
| `checkpoint` | a Checkpoint                                                  |
| `memory`     | the clustering engine's own                                   |
| `r:<id>`     | a Row                                                      |
| `d:<id>`     | a Document that the input may no longer have                  |
| `s:<id>`     | a Shown                                                       |
"""

import contextlib
import secrets
from collections.abc import Callable, Iterator
from importlib.resources import files
from typing import Any

import msgspec
import redis

from worker.errors import StoreError
from worker.model import Document, Snapshot
from worker.store import rejected
from worker.store.connection.connect import Command, Line
from worker.store.input import stream_facts
from worker.store.keys import GROUP, Keys
from worker.window.changes import Changes, Checkpoint, Fields, Saved, Shown
from worker.window.records import Row

FORMAT = b"1"

_COMMIT = files(__package__).joinpath("commit.lua").read_bytes()
_WORDS = 2000  # in one command; Lua cannot unpack 8,000
_PAGE = 500


class StateStore:
    """The owner's access to one feed, over one socket. After any error, make a new one and load again."""

    def __init__(self, line: Line, keys: Keys, token: str, history: int) -> None:
        self.commit_id = ""  # of the last commit that was loaded or tried
        self._line = line
        self._keys = keys
        self._token = token
        self._history = history

    def load(self, parse: Callable[[Fields], Document | None]) -> Saved:
        """The reads need not be atomic: if anyone commits between them, our first commit is refused."""
        flat, snapshot = self._line.ask(("HGETALL", self._keys.state), ("GET", self._keys.snapshot))
        fields = dict(zip(flat[::2], flat[1::2], strict=True))
        if not fields:
            return Saved(self._first_checkpoint())
        if fields.get(b"format") != FORMAT:
            raise StoreError(f"{self._keys.state} was written by a later release of wirecluster, or by hand")
        self.commit_id = fields[b"commit"].decode()
        saved = Saved(
            msgspec.json.decode(fields[b"checkpoint"], type=Checkpoint), memory=fields.get(b"memory")
        )
        tables: dict[bytes, tuple[dict[str, Any], Callable[[bytes], Any]]] = {
            b"r:": (saved.records, msgspec.json.Decoder(Row).decode),
            b"d:": (saved.documents, msgspec.json.Decoder(Document).decode),
            b"s:": (saved.shown, msgspec.json.Decoder(Shown).decode),
        }
        for name, value in fields.items():
            if table := tables.get(name[:2]):
                table[0][name[2:].decode()] = table[1](value)
        with contextlib.suppress(msgspec.DecodeError):  # a public key that someone overwrote is made again
            saved.snapshot = msgspec.json.decode(snapshot or b"", type=Snapshot)
        self._find_in_input(saved, parse)
        return saved

    def commit(self, changes: Changes, new_input: bool = False) -> None:
        """Raises NotReplicated if it was written but a replica did not confirm it."""
        keys, checkpoint = self._keys, changes.checkpoint
        previous, self.commit_id = self.commit_id, secrets.token_hex(8)
        script: list[str | bytes | int] = ["EVAL", _COMMIT, 7, keys.lease, keys.state, keys.input]
        script += [keys.updates, keys.snapshot, keys.metrics, keys.rejected]
        script += [self._token, previous, GROUP, int(new_input or not previous)]
        script += [checkpoint.cursor, checkpoint.position, changes.keep_from]
        for command in self._writes(changes):
            script += (len(command), *command)
        self._line.ask(script)
        self._line.wait_for_replicas()

    def verify(self) -> None:
        """An idle owner would not otherwise notice that the state was emptied or rolled back."""
        if self._line.ask(("HGET", self._keys.state, "commit"))[0] != self.commit_id.encode():
            raise redis.ResponseError("the stored checkpoint is not the one that this worker knows")

    def original(self, record: Row) -> Fields | None:
        """A live document's entry, if the input is what holds it."""
        if record.position is None:
            return None
        (found,) = self._line.ask(("XRANGE", self._keys.input, record.entry, record.entry))
        return found[0][1] if found else None

    def _first_checkpoint(self) -> Checkpoint:
        """What was trimmed before the first start is no loss, and updates go on from any that are there."""
        facts, last = self._line.ask(
            ("XINFO", "STREAM", self._keys.input, "FULL", "COUNT", 1),
            ("XREVRANGE", self._keys.updates, "+", "-", "COUNT", 1),
            errors=True,
        )
        checkpoint = Checkpoint()
        if stream := stream_facts(facts):
            checkpoint.position = stream.added - stream.length
        if isinstance(last, list) and last:
            checkpoint.update_time, checkpoint.seq = map(int, last[0][0].split(b"-"))
        return checkpoint

    def _find_in_input(self, saved: Saved, parse: Callable[[Fields], Document | None]) -> None:
        held = sorted(
            (each.position, each.entry, id_)
            for id_, each in saved.records.items()
            if each.position is not None
        )
        for start in range(0, len(held), _PAGE):
            page = held[start : start + _PAGE]
            replies = self._line.ask(*(("XRANGE", self._keys.input, entry, entry) for _, entry, _ in page))
            for (_, _, id_), found in zip(page, replies, strict=True):
                if found and (document := parse(found[0][1])) and document.id == id_:
                    saved.documents[id_] = document

    def _writes(self, changes: Changes) -> Iterator[Command]:
        keys, encode = self._keys, msgspec.json.encode
        for update_id, update in changes.updates:
            yield ("XADD", keys.updates, update_id, "json", update)
        for metrics in changes.metrics:
            yield ("XADD", keys.metrics, "MAXLEN", "~", self._history, "*", "json", metrics)
        for rejection in changes.rejections:
            yield rejected.command(keys, rejection)
        if changes.snapshot is not None:
            yield ("SET", keys.snapshot, encode(changes.snapshot))
            # Only now, so that the updates always reach back to the snapshot.
            yield ("XTRIM", keys.updates, "MAXLEN", "~", self._history + len(changes.updates), "LIMIT", 0)

        written: list[str | bytes] = ["format", FORMAT, "commit", self.commit_id]
        written += ["checkpoint", encode(changes.checkpoint)]
        if changes.memory is not None:
            written += ["memory", changes.memory]
        deleted: list[str | bytes] = []
        for prefix, table in (("r:", changes.records), ("d:", changes.documents), ("s:", changes.shown)):
            for id_, value in table.items():
                if value is None:
                    deleted.append(prefix + id_)
                else:
                    written += (prefix + id_, encode(value))
        for name, words in (("HSET", written), ("HDEL", deleted)):
            for start in range(0, len(words), _WORDS):
                yield (name, keys.state, *words[start : start + _WORDS])
