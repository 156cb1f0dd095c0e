"""A feed's stored state: one hash, read whole by a new owner and then changed a field at a time.

| field        | value                                                         |
| `format`     | the version of this layout                                    |
| `commit`     | a random id, new with each commit                             |
| `checkpoint` | a Checkpoint                                                  |
| `sizes`      | a StreamSize for the updates, and one for the rejections      |
| `memory`     | the engine's own                                              |
| `e:<name>`   | one of the engine's records                                   |
| `a:<id>`     | an active Account. The others are in store/past.py            |
| `d:<id>`     | a Document that the input may no longer have                  |
| `p:<id>`     | a Placement in the last window, as of its last assignment     |
| `q:<id>`     | a provisional Assignment                                      |
| `w:<id>`     | a Withdrawal                                                  |
"""

import contextlib
import secrets
import time
from collections.abc import Callable, Collection, Iterator

import msgspec
import redis
from msgspec.structs import replace

from worker.errors import StoreError
from worker.model import Assignment, Document, Placement, Snapshot, Update
from worker.store import migration, rejected
from worker.store.archive.writer import ArchiveWriter
from worker.store.commit import CommitScript
from worker.store.connection.connect import Command
from worker.store.connection.pinned_socket import PinnedSocket
from worker.store.input import facts_command, stream_facts
from worker.store.keys import Keys
from worker.store.long_commands import hash_writes
from worker.store.past import PastAccounts
from worker.store.room import Retention, Room
from worker.store.stream_size import StreamSize
from worker.text.plain import trimmed
from worker.window.accounts import Account, Row, account_id
from worker.window.changes import Changes, Checkpoint, Fields, Saved, Withdrawal

FORMAT = b"2"

# Each prefix's mapping in Saved and Changes, and the type of its values.
_TABLES = {
    "a:": ("accounts", Account),
    "d:": ("documents", Document),
    "p:": ("placed", Placement),
    "q:": ("provisional", Assignment),
    "w:": ("withdrawals", Withdrawal),
}
_ENTRIES_A_READ = 25  # each may be 2 MiB
_MOST_METRICS = 10_000


class StateStore:
    """The owner's access to one feed, over one socket. After any error, make a new one and load again."""

    def __init__(self, socket: PinnedSocket, keys: Keys, token: str, retention: Retention) -> None:
        self.commit_id = ""  # of the last commit that was loaded or tried
        self.room = Room(socket, retention)
        self._socket = socket
        self._keys = keys
        self._retention = retention
        self._script = CommitScript(keys, token)
        self._past = PastAccounts(socket, keys.past)
        self._sizes = {"updates": StreamSize(), "rejections": StreamSize()}
        self._forgotten = 0  # as in the stored checkpoint

    def load(self, parse: Callable[[Fields], Document | None]) -> Saved:
        """The reads need not be atomic: if anyone commits between them, our first commit is refused."""
        flat, snapshot = self._socket.ask(("HGETALL", self._keys.state), ("GET", self._keys.snapshot))
        fields = dict(zip(map(bytes.decode, flat[::2]), flat[1::2], strict=True))
        if not fields:
            return Saved(self._first_checkpoint())
        if fields.get("format") not in (b"1", FORMAT):
            raise StoreError(f"{self._keys.state} was written by a later release of wirecluster, or by hand")
        self.commit_id = fields["commit"].decode()
        self._sizes |= msgspec.json.decode(fields.get("sizes", b"{}"), type=dict[str, StreamSize])
        saved = Saved(msgspec.json.decode(fields["checkpoint"], type=Checkpoint), memory=fields.get("memory"))
        self._forgotten = saved.checkpoint.forgotten
        for name, data in fields.items():
            if table := _TABLES.get(name[:2]):
                getattr(saved, table[0])[name[2:]] = msgspec.json.decode(data, type=table[1])
            elif name.startswith("e:"):
                saved.records[name[2:]] = data
        with contextlib.suppress(msgspec.DecodeError):  # a public key that someone overwrote is made again
            saved.snapshot = msgspec.json.decode(snapshot or b"", type=Snapshot)
        obsolete = [] if fields["format"] == FORMAT else migration.migrate(fields, saved, time.time())
        self._find_in_input(saved, parse)
        self._find_later_updates(saved)
        if fields["format"] != FORMAT:
            self.commit(migration.finish(saved), obsolete=obsolete)
        return saved

    def recall(self, ids: Collection[str]) -> dict[str, Account]:
        """Those of these inactive accounts that are stored."""
        return self._past.find(ids)

    def commit(self, changes: Changes, new_input: bool = False, obsolete: Collection[str] = ()) -> None:
        """Raises NotReplicated if it was written but a replica did not confirm it."""
        previous, self.commit_id = self.commit_id, secrets.token_hex(8)
        writes = [
            *self._publishing(changes),
            *self._rejecting(changes),
            *self._remembering(changes),
            *hash_writes(self._keys.state, self._state_fields(changes) | dict.fromkeys(obsolete)),
        ]
        self._socket.ask(self._script.request(previous, changes, writes, new_input))
        self._socket.wait_for_replicas()

    def verify(self) -> None:
        """An idle owner would not otherwise notice that the state was emptied or rolled back."""
        if self._socket.ask(("HGET", self._keys.state, "commit"))[0] != self.commit_id.encode():
            raise redis.ResponseError("the stored checkpoint is not the one that this worker knows")

    def original(self, row: Row) -> Fields | None:
        """A live document's entry, if the input is what holds it."""
        if row.position is None:
            return None
        (found,) = self._socket.ask(("XRANGE", self._keys.input, row.entry, row.entry))
        return found[0][1] if found else None

    def _first_checkpoint(self) -> Checkpoint:
        """What was trimmed before the first start is no loss, and updates go on from any that are there."""
        facts, last = self._socket.ask(
            facts_command(self._keys),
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
        """In a stream that was made anew, an entry of the same number may be another document."""
        input_ = self._keys.input
        stream = stream_facts(self._socket.ask(facts_command(self._keys), errors=True)[0])
        rows = ((id_, row) for id_, account in saved.accounts.items() for row in account.rows)
        wanted = [(id_ + row.suffix, row.entry) for id_, row in rows if row.position is not None]
        for start in range(0, len(wanted), _ENTRIES_A_READ):
            page = wanted[start : start + _ENTRIES_A_READ]
            replies = self._socket.ask(*(("XRANGE", input_, entry, entry) for _, entry in page))
            for (id_, _), found in zip(page, replies, strict=True):
                document = parse(found[0][1]) if found else None
                if stream and document and (stream.mirrored or account_id(document.id) == account_id(id_)):
                    saved.documents[id_] = trimmed(replace(document, id=id_))

    def _find_later_updates(self, saved: Saved) -> None:
        seq, start = (saved.snapshot.seq, saved.snapshot.update_id) if saved.snapshot else (0, "-")
        if seq < saved.checkpoint.window_seq:
            (entries,) = self._socket.ask(("XRANGE", self._keys.updates, start, "+"))
            with contextlib.suppress(msgspec.DecodeError):  # the next window mends what others overwrote
                saved.later = [msgspec.json.decode(fields[1], type=Update) for _, fields in entries]

    def _publishing(self, changes: Changes) -> Iterator[Command]:
        keys, checkpoint, size = self._keys, changes.checkpoint, self._sizes["updates"]
        for update_id, update in changes.updates:
            size.add(len(update), self.room.history_bytes)
            yield ("XADD", keys.updates, update_id, "json", update)
        for metrics in changes.metrics:
            most = min(self._retention.updates, _MOST_METRICS)
            yield ("XADD", keys.metrics, "MAXLEN", "~", most, "*", "json", metrics)
        if changes.snapshot is not None:
            yield ("SET", keys.snapshot, msgspec.json.encode(changes.snapshot))
        fitting = size.fitting(self.room.history_bytes)
        if changes.snapshot is not None or fitting is not None:
            kept = min(self._retention.updates, self._retention.updates if fitting is None else fitting)
            since_snapshot = max(checkpoint.seq - checkpoint.snapshot_seq, len(changes.updates)) + 1
            yield ("XTRIM", keys.updates, "MAXLEN", "~", max(kept, since_snapshot), "LIMIT", 0)

    def _remembering(self, changes: Changes) -> Iterator[Command]:
        checkpoint, limits = changes.checkpoint, self._retention.archive
        limits = replace(limits, documents=min(limits.documents, checkpoint.room or limits.documents))
        yield from ArchiveWriter(self._socket, self._keys, limits).commands(changes.filings)
        sweep, self._forgotten = checkpoint.forgotten > self._forgotten, checkpoint.forgotten
        forgotten = checkpoint.expired - self._retention.remembered(checkpoint)
        yield from self._past.writes(changes.inactive, forgotten, time.time(), sweep)

    def _rejecting(self, changes: Changes) -> Iterator[Command]:
        size, limit = self._sizes["rejections"], self._retention.rejection_bytes
        for rejection in changes.rejections:
            size.add(len(rejection.reason) + sum(map(len, rejection.content)), limit)
            yield rejected.command(self._keys, rejection)
        if (fitting := size.fitting(limit)) is not None:
            (length,) = self._socket.ask(("XLEN", self._keys.rejected))
            changes.tally.lost_rejections = max(0, length + len(changes.rejections) - fitting)
            yield ("XTRIM", self._keys.rejected, "MAXLEN", fitting)

    def _state_fields(self, changes: Changes) -> dict[str, bytes | None]:
        encode = msgspec.json.encode
        fields: dict[str, bytes | None] = {"format": FORMAT, "commit": self.commit_id.encode()}
        fields |= {"checkpoint": encode(changes.checkpoint), "sizes": encode(self._sizes)}
        if changes.memory is not None:
            fields["memory"] = changes.memory
        fields |= {f"e:{name}": data for name, data in changes.records.items()}
        for prefix, (table, _) in _TABLES.items():
            fields |= {prefix + id_: each and encode(each) for id_, each in getattr(changes, table).items()}
        return fields
