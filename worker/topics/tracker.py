"""One feed's topics, from window to window."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from worker.model import Cluster, Document, Event, Placement, iso_time
from worker.numeric.kernels import Floats, Ints
from worker.text.terms import Terms
from worker.text.texts import Reviewed
from worker.topics.memory import Memory, decode
from worker.topics.partition import Prior
from worker.topics.pipeline import Clustering, cluster_terms
from worker.topics.profiles import Profiles
from worker.topics.stopwatch import Stopwatch
from worker.topics.tracking import Tracked, track


class Members(NamedTuple):
    """A window's n documents, oldest first."""

    keys: Sequence[str]  # each names one version of one document
    documents: Sequence[Document]  # without their texts
    texts: Reviewed
    stories: Ints  # (n,) documents with one number are one story; numbers run from 0 without a gap
    times: Sequence[float]  # news time


class TopicWindow(NamedTuple):
    clusters: list[Cluster]  # largest first
    ids: list[str | None]  # each document's topic
    confidence: Floats  # (n,)
    points: Floats  # (n, 2) the map
    events: list[Event]
    quality: float
    stages: dict[str, float]  # seconds
    renew_at: float | None  # when time alone will outdate it


class _Last(NamedTuple):
    """The last window. It is replaced whole, so that `assign` never sees half of a new one."""

    memory: Memory
    profiles: Profiles
    places: dict[str, tuple[str | None, float, float]]  # each document's topic, x and y
    keys: frozenset[str] | None  # unknown after `restore`


class Topics:
    """`assign` may run in one thread while `step` runs in another."""

    def __init__(self, count: int | None) -> None:
        self._count = count
        self.restore(None, [])

    def restore(self, memory: bytes | None, documents: Sequence[Placement]) -> None:
        """Goes back to a published window, or to none."""
        known = decode(memory) if memory else Memory()
        profiles = Profiles.from_gists([topic.gist for topic in known.topics])
        self._last = _Last(
            known, profiles, {each.id: (each.cluster, each.x, each.y) for each in documents}, None
        )

    def memory(self) -> bytes:
        """What `restore` needs beside the last window's documents: versioned JSON of bounded size."""
        return msgspec.json.encode(self._last.memory)

    def assign(self, terms: Sequence[Terms]) -> list[tuple[str | None, float]]:
        """Each text's nearest topic of the last window, or None, with the confidence."""
        last = self._last
        labels, confidence = last.profiles.assign(terms)
        ids = [*(topic.id for topic in last.memory.topics), None]
        return [(ids[label], sure) for label, sure in zip(labels.tolist(), confidence.tolist(), strict=True)]

    def step(self, members: Members, now: float) -> TopicWindow:
        """Clusters the next window, starting from the last."""
        last, terms = self._last, members.texts.terms
        placed = [last.places.get(document.id) for document in members.documents]
        rows: dict[str | None, int] = {topic.id: row for row, topic in enumerate(last.memory.topics)}
        survivors = Prior(
            np.array([rows.get(each[0], -1) if each else -1 for each in placed], np.int32),
            np.array([each[1:] if each else (np.nan, np.nan) for each in placed], np.float32).reshape(-1, 2),
        )
        new = np.array([each is None for each in placed], bool)

        # A correction may be about something else, so it starts afresh, like a new document.
        unread = new if last.keys is None else np.array([key not in last.keys for key in members.keys], bool)
        start = Prior(survivors.labels.copy(), np.where(unread[:, None], np.float32("nan"), survivors.points))
        start.labels[unread] = last.profiles.assign([terms[row] for row in np.flatnonzero(unread).tolist()])[
            0
        ]

        watch = Stopwatch()
        clustering = cluster_terms(members.texts, self._count, watch, start, members.stories)
        original = np.zeros(len(new), bool)
        original[np.unique(members.texts.fullest, return_index=True)[1]] = True
        tracked = track(last.memory, clustering, survivors, new, original, iso_time(now))
        names = [*(topic.id for topic in tracked.memory.topics), None]
        ids = [names[label] for label in clustering.partition.labels.tolist()]
        xs, ys = tracked.points.T.astype(np.float64).round(4).tolist()
        places = dict(
            zip((each.id for each in members.documents), zip(ids, xs, ys, strict=True), strict=True)
        )
        self._last = _Last(tracked.memory, clustering.profiles, places, frozenset(members.keys))
        return TopicWindow(
            _clusters(members, ids, clustering, tracked),
            ids,
            clustering.partition.confidence,
            tracked.points,
            tracked.events,
            clustering.quality,
            watch.stages,
            None,
        )


def _clusters(
    members: Members, ids: Sequence[str | None], clustering: Clustering, tracked: Tracked
) -> list[Cluster]:
    pairs = {(id_, each.source) for id_, each in zip(ids, members.documents, strict=True) if each.source}
    sources = Counter(id_ for id_, _ in pairs)
    rows = zip(
        tracked.memory.topics, clustering.keywords, clustering.representatives, tracked.growth, strict=True
    )
    clusters = [
        Cluster(
            id=topic.id,
            size=topic.size,
            keywords=keywords,
            headline=members.texts.terms[central[0]].title.strip() or " ".join(keywords),
            representatives=[members.documents[row].id for row in central],
            first_seen=topic.first_seen,
            growth=growth,
            sources=sources[topic.id],
            surging=topic.surging,
        )
        for topic, keywords, central, growth in rows
    ]
    return sorted(clusters, key=lambda cluster: (-cluster.size, len(cluster.id), cluster.id))
