"""What a feed keeps between workers, and what one commit changes in it."""

from dataclasses import dataclass, field

import msgspec
from msgspec import Struct

from worker.model import Assignment, Document, Placement, Snapshot, Update
from worker.window.accounts import Account
from worker.window.filing import Filing
from worker.window.tally import Tally

START = "0-0"

Fields = list[bytes]  # an entry's names and values in turn, as Redis gives them


def arrival_time(entry: str, now: float) -> float:
    """The time in an entry's id. One before 2001 is a producer's own number, and means nothing."""
    stamp = int(entry.partition("-")[0]) / 1000
    return stamp if 1e9 < stamp < now else now


class Checkpoint(Struct):
    """How far a feed has got. Stored as JSON: add fields only with defaults."""

    cursor: str = START  # the id of the last input entry that was read
    position: int = 0  # how many entries the input had been given, up to the cursor
    epoch: str = ""
    seq: int = 0
    window_seq: int = 0  # of the last window update
    snapshot_seq: int = 0
    update_time: int = 0  # the first half of the last update's id
    published_at: float | None = None  # when the last window was
    renew_at: float | None = None  # see Outcome
    settings: str = ""  # a digest of those that the last window was made with
    clustered: int = msgspec.field(default=0, name="published")  # the order of the newest that had a window
    expired: int = 0  # documents, ever
    forgotten: int = 0  # so many of the first of them were given up, to relieve a full Redis
    forgotten_seq: int = 0  # `window_seq` when that was last done
    # The rest is only for those who watch the feed.
    waiting: int = 0  # documents that were read and are in no window yet
    waiting_since: float | None = None  # when the first of them arrived
    embargoed: int = 0
    held: int = 0
    latest_holds: dict[str, float | None] = {}  # some of those two kinds' ids, with the end of any embargo
    settled: bool = True  # the snapshot has every change that was read

    @property
    def room(self) -> int | None:
        """How many documents the archive and the engine may keep, if Redis has ever been short of memory.

        It is no more than the ledger knows, or a kill could not find them.
        """
        return self.expired - self.forgotten if self.forgotten else None


class Withdrawal(Struct, array_like=True):
    """A withdrawal that no published window of the engine's has allowed for yet."""

    untold: bool  # subscribers have the document, and are still to hear of this
    story: str | None = None  # if it had left the window


class Rejection(Struct, frozen=True):
    """An input entry that could not be used."""

    entry: str
    kind: str
    reason: str
    content: Fields  # empty, when read back, if it was too large to keep


@dataclass
class Saved:
    """A feed as the last commit left it, without its inactive accounts."""

    checkpoint: Checkpoint = field(default_factory=Checkpoint)
    accounts: dict[str, Account] = field(default_factory=dict)
    documents: dict[str, Document] = field(default_factory=dict)  # stored apart, or found in the input
    placed: dict[str, Placement] = field(default_factory=dict)  # each as of its last assignment
    provisional: dict[str, Assignment] = field(default_factory=dict)
    withdrawals: dict[str, Withdrawal] = field(default_factory=dict)
    records: dict[str, bytes] = field(default_factory=dict)  # the engine's, like `memory`
    memory: bytes | None = None
    snapshot: Snapshot | None = None
    later: list[Update] = field(default_factory=list)  # the updates that the snapshot lags behind


@dataclass
class Changes:
    """One commit. Its mappings are those of `Saved`, where None deletes."""

    checkpoint: Checkpoint = field(default_factory=Checkpoint)
    accounts: dict[str, Account | None] = field(default_factory=dict)
    documents: dict[str, Document | None] = field(default_factory=dict)
    placed: dict[str, Placement | None] = field(default_factory=dict)
    provisional: dict[str, Assignment | None] = field(default_factory=dict)
    withdrawals: dict[str, Withdrawal | None] = field(default_factory=dict)
    records: dict[str, bytes | None] = field(default_factory=dict)
    memory: bytes | None = None
    snapshot: Snapshot | None = None
    inactive: dict[str, Account] = field(default_factory=dict)
    updates: list[tuple[str, bytes]] = field(default_factory=list)  # with their stream ids
    metrics: list[bytes] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)
    filings: list[Filing] = field(default_factory=list)
    keep_from: str = START  # the first input entry that is still needed
    tally: Tally = field(default_factory=Tally)
