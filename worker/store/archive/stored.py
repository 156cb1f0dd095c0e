"""The archive as Redis holds it.

Documents are kept once each, in the order of their filing, in numbered and compressed *bundles*. The oldest
bundle is the first to go. All else points to bundles by number. Values are MessagePack.

| key         | field or member  | value or score                                   |
| `bundles`   | a number         | its ArchiveRows, compressed; at `head`, the Head |
| `seals`     | a number         | its Seal                                         |
| `documents` | a document's id  | its bundle's number                              |
| `stories`   | any story's id   | its Dossier                                      |
| `topics`    | a topic's id     | its TopicLabel                                   |
| `by-heat`   | a story's id     | its `rank`; only stories of two or more are here |
| `by-time`   | the same ids     | the Unix time of the latest document             |
| `keywords`  | a `keyword_line` | 0                                                |
"""

import math
from collections.abc import Callable
from datetime import datetime
from typing import Literal, TypeVar

import msgspec
import zstandard
from msgspec import Struct
from msgspec.structs import astuple

from worker.errors import StoreError
from worker.model import HEAT_HALF_LIFE_SECONDS, Story
from worker.text.matching import fold

_Value = TypeVar("_Value")


class Head(Struct, array_like=True):
    format: Literal[1] = 1  # of all this; any other is refused
    documents: int = 0
    oldest: int = 0  # the number of the first bundle
    newest: int = -1


class ArchiveRow(Struct, array_like=True, gc=False):
    """The fields of an ArchivedDocument, and its topic when it was filed."""

    id: str
    title: str
    story: str
    time: str
    published: str | None
    source: str | None
    url: str | None
    duplicate_of: str | None
    topic: str | None


class Seal(Struct, array_like=True, gc=False):
    """What can be known of a bundle without fetching it."""

    opened: float  # when its first document was filed
    latest: str = ""  # news time
    checksum: int = 0


class StoredStory(Story, frozen=True, array_like=True):
    """A story without its fields' names, which would be a quarter of it. So their order must stay."""

    @classmethod
    def of(cls, story: Story) -> "StoredStory":
        return cls(*astuple(story))


class StoredMerger(Struct, array_like=True):
    """A story that another took in. It holds no words, so a withdrawal need not look here."""

    id: str
    size: int
    representative: str | None
    time: str
    bundle: int  # the newest at the time; the id is forgotten with it


class Dossier(Struct, array_like=True, omit_defaults=True, gc=False):
    """All that is kept under a story's id. A lone document's has no `story`; a merged id's, only `heir`."""

    bundles: dict[int, int] = {}  # how many of its documents each holds
    hours: dict[int, int] = {}  # and each hour of news time since 1970
    story: StoredStory | None = None  # without a headline, once its document has aged out
    aged_out: int = 0  # how many more it had
    topic: str | None = None  # the last that it had
    broke: str | None = None
    mergers: tuple[StoredMerger, ...] = ()
    split_from: str | None = None
    heir: str | None = None


class TopicLabel(Struct, array_like=True):
    keywords: list[str]
    bundle: int  # the newest when the topic was last in a window; the label is forgotten with it


def unix_time(iso: str) -> float:
    return datetime.fromisoformat(iso).timestamp()


def hour_of(iso: str) -> int:
    return int(unix_time(iso)) // 3600


def keyword_line(story: Story) -> str:
    """Its id, and its keywords as a search reads them."""
    return story.id + "\n" + fold(" ".join(story.keywords)).replace("'", "")


def rank(story: Story) -> float:
    """log2 of its heat as of 1970. All heat decays alike, so this orders stories at any later time."""
    return math.log2(story.heat or math.ulp(0)) + unix_time(story.heat_at) / HEAT_HALF_LIFE_SECONDS


def pack_bundle(rows: list[ArchiveRow]) -> bytes:
    return zstandard.compress(msgspec.msgpack.encode(rows), level=1)


def _unpacker(kind: type[_Value], first: Callable[[bytes], bytes] = bytes) -> Callable[[bytes], _Value]:
    decode = msgspec.msgpack.Decoder(kind).decode

    def unpack(data: bytes) -> _Value:
        try:
            return decode(first(data))
        except (msgspec.DecodeError, zstandard.ZstdError) as error:
            raise StoreError(f"the archive was changed by hand, or by a later release: {error}") from error

    return unpack


unpack_head = _unpacker(Head)
unpack_seal = _unpacker(Seal)
unpack_dossier = _unpacker(Dossier)
unpack_label = _unpacker(TopicLabel)
unpack_bundle = _unpacker(list[ArchiveRow], zstandard.decompress)
