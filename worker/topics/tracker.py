"""One feed's topics, from window to window, in three steps: represent, partition, describe."""

from collections import Counter
from collections.abc import Sequence
from itertools import count, repeat
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec.structs import replace

from worker.model import Cluster, Document, Event, Placement, iso_time
from worker.numeric.kernels import Floats, Ints, all_cores
from worker.numeric.labels import centres, lookup, sizes_of
from worker.text.terms import Terms
from worker.text.texts import Reviewed
from worker.topics.describe import Description, Shown, describe
from worker.topics.memory import Memory, decode
from worker.topics.placing import Partition
from worker.topics.profiles import Profiles
from worker.topics.represent import Space, represent
from worker.topics.settling import Settled, settle
from worker.topics.stopwatch import Stopwatch
from worker.topics.surges import FRESH_SECONDS, surging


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
    renew_at: float | None  # when time alone will outdate it


class Topics:
    """For each window call `represent`, then `step`. `assign` may run meanwhile, in another thread."""

    def __init__(self, count: int | None) -> None:
        self._count = count
        self.restore(None, [])

    def restore(self, memory: bytes | None, documents: Sequence[Placement]) -> None:
        """Goes back to a published window, or to none."""
        known = decode(memory) if memory else Memory()
        label_of = _labels(known)
        parts = Partition(
            np.array([label_of.get(each.cluster, -1) for each in documents], np.int32),
            np.array([each.confidence for each in documents], np.float32),
            np.array([(each.x, each.y) for each in documents], np.float32).reshape(-1, 2),
        )
        # This is replaced whole, so that `assign` never sees half of a new window.
        self._settled = Settled.of(known, Profiles.from_gists([each.gist for each in known.topics]), parts)
        self._rows = {each.id: row for row, each in enumerate(documents)}  # by key, once there is a space
        self._arrived = np.full(len(documents), known.last_arrival)  # the time of each one's first window
        self._space: Space | None = None
        self._descriptions: dict[str, Description] = {}

    def memory(self) -> bytes:
        """What `restore` needs beside the last window's documents: versioned JSON of bounded size."""
        return msgspec.json.encode(self._settled.memory)

    def assign(self, terms: Sequence[Terms]) -> list[tuple[str | None, float]]:
        """Each text's nearest topic of the last window, or None, with the confidence."""
        last = self._settled
        labels, confidence = last.profiles.assign(terms)
        return list(zip(_ids(last.memory, labels), confidence.tolist(), strict=True))

    @all_cores()
    def represent(self, texts: Reviewed, watch: Stopwatch) -> Space | None:
        """Begins the next window, which needs no stories yet. None if it is empty."""
        return represent(texts, self._space, watch) if texts.terms else None

    @all_cores()
    def step(self, members: Members, space: Space | None, now: float, watch: Stopwatch) -> TopicWindow:
        """Clusters the window that `represent` began, starting from the last."""
        last = self._settled
        if space is None:
            self.restore(msgspec.json.encode(replace(last.memory, topics=[], wear=1.0)), [])
            events = [Event("closed", [topic.id], []) for topic in last.memory.topics]
            return TopicWindow([], [], *Partition.blank(0)[1:], events, 0.0, None)
        # A correction has a new key. It may be about something else, so it starts afresh.
        names = members.keys if self._space else [each.id for each in members.documents]
        earlier = np.fromiter(map(self._rows.get, names, repeat(-1)), np.int32, len(names))
        self._rows, self._arrived = dict(zip(members.keys, count())), np.append(self._arrived, now)[earlier]

        self._space = space
        settled, events = settle(last, earlier, space, members.stories, self._count, iso_time(now), watch)
        watch.lap("kmeans")
        memory, renew_at = self._measured(settled, space, earlier, now)
        clusters = self._described(settled, memory, space, earlier, members)
        watch.lap("keywords")

        self._settled = settled._replace(memory=memory)
        pairs = zip(settled.memory.topics, memory.topics, strict=True)
        events += [Event("surging", [new.id], [new.id]) for old, new in pairs if new.surging > old.surging]
        clusters.sort(key=lambda cluster: (-cluster.size, len(cluster.id), cluster.id))
        labels, confidence, points = settled.parts
        ids = _ids(memory, labels)
        return TopicWindow(clusters, ids, confidence, points, events, settled.quality or 0.0, renew_at)

    def _measured(
        self, settled: Settled, space: Space, earlier: Ints, now: float
    ) -> tuple[Memory, float | None]:
        """The memory with the topics' new sizes and surges, and the time at which silence ends a surge."""
        topics, (labels, _, points), originals = settled.memory.topics, settled.parts, np.sort(space.first)
        own, stale_at = labels[originals], self._arrived[originals] + FRESH_SECONDS
        counts = int((earlier[originals] < 0).sum()), int((now < stale_at).sum())
        usual, already = (
            np.array([each.share for each in topics]),
            np.array([each.surging for each in topics], bool),
        )
        # A feed's first topics have nothing to be compared with.
        surges = surging(own, *counts, usual, already) & (self._settled.memory.issued > 0)
        middles = centres(points, labels, len(topics)).astype(np.float64).round(3)
        columns = [each.tolist() for each in (sizes_of(labels), sizes_of(own) / len(own), surges, middles)]
        measured = [
            replace(topic, size=size, peak=max(size, topic.peak), share=share, surging=surge, centre=(x, y))
            for topic, size, share, surge, (x, y) in zip(topics, *columns, strict=True)
        ]
        renew_at = min(
            (float(stale_at[own == label].max()) for label in np.flatnonzero(surges)), default=None
        )
        return replace(settled.memory, topics=measured, last_arrival=float(self._arrived.max())), renew_at

    def _described(
        self, settled: Settled, memory: Memory, space: Space, earlier: Ints, members: Members
    ) -> list[Cluster]:
        """The topics as they are published. `settled` has their last sizes, and `memory` the new ones."""
        labels, label_of, last = settled.parts.labels, _labels(memory), self._settled
        heirs = np.array([label_of.get(topic.id, -1) for topic in last.memory.topics])
        stayed = sizes_of(labels[labels == lookup(heirs, lookup(last.parts.labels, earlier))], len(label_of))
        pairs = list(zip(settled.memory.topics, memory.topics, strict=True))
        changes = [
            max(old.size, new.size) - int(kept) for (old, new), kept in zip(pairs, stayed, strict=True)
        ]
        shown = Shown(
            lambda row: members.texts.terms[space.first[row]].title, np.array(members.times)[space.first]
        )
        before = [self._descriptions.get(topic.id) for topic in memory.topics]
        descriptions = describe(space, settled.parts.take(space.first), shown, before, changes)
        self._descriptions = {topic.id: each for topic, each in zip(memory.topics, descriptions, strict=True)}

        reporting = set(zip(labels.tolist(), [each.source for each in members.documents], strict=True))
        sources = Counter(label for label, source in reporting if source)
        return [
            Cluster(
                id=new.id,
                size=new.size,
                keywords=keywords.words,
                headline=shown.title(space.row_of[central[0]]).strip() or " ".join(keywords.words),
                representatives=[members.documents[space.first[space.row_of[text]]].id for text in central],
                first_seen=new.first_seen,
                growth=new.size - old.size,
                sources=sources[label],
                surging=new.surging,
            )
            for label, ((old, new), (keywords, _, central)) in enumerate(
                zip(pairs, descriptions, strict=True)
            )
        ]


def _labels(memory: Memory) -> dict[str | None, int]:
    return {topic.id: label for label, topic in enumerate(memory.topics)}


def _ids(memory: Memory, labels: Ints) -> list[str | None]:
    return list(np.array([*(topic.id for topic in memory.topics), None], object)[labels])
