"""What a feed keeps between workers, and what one commit changes in it."""

from dataclasses import dataclass, field

import msgspec
from msgspec import Struct

from worker.model import Document, Snapshot
from worker.window.records import Row
from worker.window.tally import Tally

START = "0-0"

Fields = list[bytes]  # an entry's names and values in turn, as Redis gives them


def arrival_time(entry: str, now: float) -> float:
    """The time in an entry's id. One before 2001 is a producer's own number, and means nothing."""
    stamp = int(entry.partition("-")[0]) / 1000
    return stamp if 1e9 < stamp < now else now


class Checkpoint(Struct):
    """Stored as JSON: add fields only with defaults."""

    cursor: str = START  # the id of the last input entry that was read
    position: int = 0  # how many entries the input had been given, up to the cursor
    seq: int = 0
    update_time: int = 0  # the first half of the last update's id
    clustered_through: int = msgspec.field(default=0, name="published")  # see Ledger
    published_at: float | None = None
    waiting: int = 0  # documents that were read and are in no window yet
    waiting_since: float | None = None  # when the first of them arrived
    embargoed: int = 0
    settled: bool = True  # the last window has every change that was read
    settings: str = ""  # a digest of those that the last window was made with
    epoch: str = ""


class Shown(Struct, frozen=True, array_like=True, gc=False):
    """What the updates have told subscribers about a document. Stored by position."""

    cluster: str | None
    confidence: float
    duplicate_of: str | None
    order: int  # of the version in the window; 0 if only an arrival has named it
    story: str | None = None


class Rejection(Struct, frozen=True):
    """An input entry that could not be used."""

    entry: str
    kind: str
    reason: str
    content: Fields  # empty, when read back, if it was too large to keep


@dataclass
class Saved:
    """A feed as the last commit left it."""

    checkpoint: Checkpoint = field(default_factory=Checkpoint)
    records: dict[str, Row] = field(default_factory=dict)
    documents: dict[str, Document] = field(default_factory=dict)  # stored apart, or found in the input
    shown: dict[str, Shown] = field(default_factory=dict)
    snapshot: Snapshot | None = None
    memory: bytes | None = None


@dataclass
class Changes:
    """One commit. In the mappings, None deletes."""

    checkpoint: Checkpoint = field(default_factory=Checkpoint)
    records: dict[str, Row | None] = field(default_factory=dict)
    documents: dict[str, Document | None] = field(default_factory=dict)
    shown: dict[str, Shown | None] = field(default_factory=dict)
    updates: list[tuple[str, bytes]] = field(default_factory=list)  # with their stream ids
    metrics: list[bytes] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)
    snapshot: Snapshot | None = None
    memory: bytes | None = None
    keep_from: str = START  # the first input entry that is still needed
    tally: Tally = field(default_factory=Tally)
