"""Frozen records that cross the layers. Those from `Cluster` on are the published JSON, field for field."""

from datetime import UTC, datetime
from typing import Literal

from msgspec import Struct, field

SCHEMA = 1

Status = Literal["usable", "withheld", "canceled"]
EventType = Literal["created", "merged", "split", "closed", "surging"]


def iso_time(seconds: float) -> str:
    """A Unix time as messages give it."""
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


class Document(Struct, frozen=True, omit_defaults=True):
    """One version of a story, as its sender wrote it."""

    id: str
    title: str = ""
    text: str = ""
    version: int | float | None = None
    status: Status = "usable"
    embargo: str | None = None  # ISO 8601, with an offset
    published: str | None = None
    source: str | None = None
    url: str | None = None


class Cluster(Struct, frozen=True):
    """A story: a group of documents that keeps its id from window to window."""

    id: str
    size: int
    keywords: list[str]
    headline: str
    representatives: list[str]
    first_seen: str  # ISO 8601
    growth: int  # size, less the size in the previous window
    sources: int  # distinct `source` values among the members
    surging: bool = False


class Assignment(Struct, frozen=True):
    """A document's cluster, or null if it fits none."""

    id: str
    cluster: str | None
    confidence: float
    duplicate_of: str | None = None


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


class Removal(Struct, frozen=True):
    """A document that has left the window."""

    id: str
    reason: Literal["expired", "withdrawn"]


class Event(Struct, frozen=True):
    """A change in the set of stories, with the cluster ids before and after it."""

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
    events: list[Event]
    metrics: Metrics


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
    events: list[Event] = []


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
