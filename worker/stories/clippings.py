"""What is remembered of each document and each story, and the records in which Redis keeps them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import msgspec
from msgspec import Struct

from worker.model import Story, iso_time
from worker.text.terms import Terms

_AHEAD_SECONDS = 3600  # of the feed's clock, which trails the newest few documents


class Cutting(Struct, array_like=True, eq=False, gc=False):
    """The stored part of a Clipping. Stored by position: add fields only at the end, with defaults."""

    key: str
    story: str  # empty until it has one
    order: int  # of filing
    title: str
    source: str | None
    time: float  # its news time
    dated: bool  # whether that is the sender's
    heard: float  # the feed's time when it arrived
    echo: float  # its greatest cosine with an earlier document, or 1 if it only fills in a form
    length: float  # as in Sketches
    sketch: bytes


class Clipping(Cutting):
    """One version of a document."""

    id: str = ""
    row: int = -1  # in the Kinship
    text: Terms | None = None  # only while the engine has it
    weighed: float = math.inf  # how many documents had been counted when it was sketched
    window: int = 0  # the number of the last window that had it; 0 if it has only arrived
    written_time: str = ""

    def iso_time(self) -> str:
        """Its news time as messages give it. Every window asks, so the answer is kept."""
        self.written_time = self.written_time or iso_time(self.time)
        return self.written_time

    def moment(self, clock: float) -> float:
        """Its news time, unless that is ahead of the whole feed, and so must be wrong."""
        return self.time if self.time <= clock + _AHEAD_SECONDS else self.heard


class Cover(Struct, omit_defaults=True):
    """The stored part of a Folder: what its clippings cannot tell."""

    representative: str = ""
    keywords: list[str] = []
    broke: float | None = None  # the news time at which it last became breaking
    breaking: bool = False  # as last published
    forgotten: int = 0  # its documents that are too old to be remembered
    first: tuple[float, str] | None = None  # the time and id of the earliest of those


@dataclass(eq=False, slots=True)
class Folder:
    """A story that a window has published."""

    id: str
    cover: Cover = field(default_factory=Cover)
    clippings: list[Clipping] = field(default_factory=list)  # those that a window has had
    unchecked: int = 0  # documents gained since it was last taken apart and grouped again
    named_at: int = 0  # its size when its keywords were chosen
    heat: tuple[float, float] = (0.0, 0.0)  # a value, and the time at which it held
    story: Story | None = None  # as last published

    @property
    def size(self) -> int:
        return len(self.clippings) + self.cover.forgotten


def document_record(id_: str) -> str:
    return f"d:{id_}"


def story_record(id_: str) -> str:
    return f"s:{id_}"


def encode_clipping(clipping: Clipping) -> bytes:
    return msgspec.msgpack.encode(msgspec.structs.astuple(clipping)[: len(Cutting.__struct_fields__)])


def decode_records(records: Mapping[str, bytes]) -> tuple[list[Clipping], dict[str, Cover]]:
    """The clippings in order of filing, and the covers by story id."""
    clippings, covers, decode = [], {}, msgspec.msgpack.Decoder(Cutting).decode
    for name, record in records.items():
        kind, _, id_ = name.partition(":")
        if kind == "s":
            covers[id_] = msgspec.json.decode(record, type=Cover)
        else:
            clippings.append(Clipping(*msgspec.structs.astuple(decode(record)), id=id_, window=1))  # type: ignore[misc]
    return sorted(clippings, key=lambda each: each.order), covers
