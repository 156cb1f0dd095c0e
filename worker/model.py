"""Frozen records that cross the layers. Those from `Cluster` on are the published JSON, field for field."""

from datetime import datetime
from time import gmtime, strftime
from typing import Literal, Self

from msgspec import Struct, field
from msgspec.structs import replace

SCHEMA = 1

# `embargoed` is with no time given. `unknown` stands in for a word that we do not know.
Status = Literal["usable", "embargoed", "unknown", "withheld", "canceled"]
Version = int | float | str | None
EventType = Literal["created", "merged", "split", "closed", "surging", "breaking"]

FURTHER_NOTICE = "until further notice"  # the embargo of an entry whose own cannot be trusted
HEAT_HALF_LIFE_SECONDS = 6 * 3600
_MOST_HALF_LIVES = 1000  # any more would overflow


def iso_time(seconds: float) -> str:
    """A Unix time as messages give it."""
    return strftime("%Y-%m-%dT%H:%M:%SZ", gmtime(seconds))


class Document(Struct, frozen=True, omit_defaults=True):
    """One version of a report, as its sender wrote it. With no title or text, it is a notice about one."""

    id: str
    title: str = ""
    text: str = ""
    version: Version = None
    status: Status | None = None  # None if the sender did not say
    embargo: str | None = None  # ISO 8601, with an offset
    published: str | None = None
    source: str | None = None
    url: str | None = None

    @property
    def has_text(self) -> bool:
        return bool(self.title or self.text)


class Cluster(Struct, frozen=True):
    """A topic: a broad group of stories, which keeps its id from window to window."""

    id: str
    size: int
    keywords: list[str]
    headline: str
    representatives: list[str]
    first_seen: str  # ISO 8601
    growth: int  # size, less the size in the previous window
    sources: int  # distinct `source` values among the members
    surging: bool = False


class Story(Struct, frozen=True):
    """The documents on one event and its direct follow-ups. Its times are news times."""

    id: str
    cluster: str | None  # its topic
    size: int  # all its documents, in the window or not
    headline: str
    keywords: list[str]
    first: str  # the id of its earliest document
    latest: str
    first_published: str
    last_published: str
    sources: list[str]
    heat: float  # recent, independent coverage, as of `heat_at`; it halves in HEAT_HALF_LIFE_SECONDS
    breaking: bool
    heat_at: str
    representative: str  # the id of the document whose title is the headline

    def as_of(self, time: str) -> Self:
        """With its heat at another time, so that it can be compared with another's."""
        seconds = (datetime.fromisoformat(self.heat_at) - datetime.fromisoformat(time)).total_seconds()
        heat = self.heat * 2 ** min(seconds / HEAT_HALF_LIFE_SECONDS, _MOST_HALF_LIVES)
        return replace(self, heat=float(f"{heat:.4g}"), heat_at=time)


class Assignment(Struct, frozen=True):
    """A document's story, and its topic or null if it fits none."""

    id: str
    cluster: str | None
    confidence: float
    duplicate_of: str | None = None
    story: str | None = None


class Placement(Struct, frozen=True, omit_defaults=True, gc=False):
    """A document in a window."""

    id: str
    title: str  # as it came; the opening words if the document has no title
    cluster: str | None
    confidence: float
    x: float
    y: float
    duplicate_of: str | None
    published: str | None = None
    source: str | None = None
    url: str | None = None
    story: str | None = None
    time: str | None = None  # news time: `published` if that is readable and plausible, or else its arrival


class Removal(Struct, frozen=True):
    """A document that has left the window."""

    id: str
    reason: Literal["expired", "withdrawn"]


class Event(Struct, frozen=True):
    """A change in the set of topics or of stories, with their ids before and after it."""

    type: EventType
    from_: list[str] = field(name="from")
    to: list[str]


class Metrics(Struct, frozen=True):
    """What one reclustering cost, and how good it looks."""

    documents: int
    clusters: int
    seconds: float
    stages: dict[str, float]
    churn: float  # share of the surviving documents that changed cluster
    unassigned: float  # share of the documents that fit no cluster
    duplicates: float  # share of the documents that are reprints
    quality: float  # share of each document's nearest neighbours that are in its own cluster


class Window(Struct, frozen=True):
    """The result of one reclustering, before the stream gives it a place."""

    clusters: list[Cluster]
    documents: list[Placement]
    events: list[Event]  # of topics
    metrics: Metrics
    stories: list[Story] = []  # those with two or more documents, one of them in the window; hottest first
    story_events: list[Event] = []


class Update(Struct, frozen=True, kw_only=True):
    """An entry of the updates stream. An `arrival` has assignments and nothing else."""

    schema: int = SCHEMA
    feed: str
    seq: int
    type: Literal["window", "arrival"]
    time: str
    clusters: list[Cluster] = []
    assignments: list[Assignment] = []
    removed: list[Removal] = []
    events: list[Event] = []  # of topics
    stories: list[Story] = []  # only those that changed
    story_events: list[Event] = []
    epoch: str = ""  # as in the snapshot
    update_id: str = ""  # its own id in the stream

    @property
    def position(self) -> str:
        """What to save, and give to `subscribe` as `after`."""
        return self.update_id


class Snapshot(Struct, frozen=True, kw_only=True):
    """The whole of a window. Without Redis there is no feed, seq or update id."""

    schema: int = SCHEMA
    feed: str
    seq: int
    time: str
    update_id: str
    clusters: list[Cluster]
    documents: list[Placement]
    metrics: Metrics
    provisional: list[Assignment] = []  # announced by `arrival` updates up to `seq`, but in no window yet
    stories: list[Story] = []  # as in `Window`
    epoch: str = ""  # changes when the feed starts again from nothing, and its topic ids with it
    withdrawn: list[str] = []  # the ids of the latest withdrawals, for a subscriber that missed their updates

    @property
    def position(self) -> str:
        """What to save, and give to `subscribe` as `after`."""
        return self.update_id
