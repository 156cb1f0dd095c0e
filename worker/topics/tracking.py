"""Carries the topics of one window over to the clusters of the next."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from worker.model import Event
from worker.numeric.kernels import Flags, Floats
from worker.numeric.labels import centres, overlaps, sizes_of
from worker.topics import identity
from worker.topics.layout import aligned
from worker.topics.memory import Memory, Topic
from worker.topics.partition import Prior
from worker.topics.pipeline import Clustering
from worker.topics.profiles import Profiles
from worker.topics.surges import surging

_GIST_TERMS, _ALL_GIST_TERMS = 100, 3000  # for one topic, and for all together
_LEAST_GIST_TERMS = 20


class Tracked(NamedTuple):
    memory: Memory  # its topics are in the order of the clustering's labels
    events: list[Event]
    points: Floats  # the map, turned to match the last one
    growth: list[int]


def track(
    last: Memory, clustering: Clustering, survivors: Prior, new: Flags, original: Flags, time: str
) -> Tracked:
    """`survivors` has labels and places only for the documents that were in the last window."""
    labels, k = clustering.partition.labels, len(clustering.keywords)
    sizes = sizes_of(labels, k)
    gists = clustering.profiles.gists(
        int(np.clip(_ALL_GIST_TERMS // max(k, 1), _LEAST_GIST_TERMS, _GIST_TERMS))
    )
    lineage = identity.Lineage(
        overlaps(survivors.labels, labels, (len(last.topics), k)),
        Profiles.from_gists([topic.gist for topic in last.topics]).likeness(Profiles.from_gists(gists)),
        np.array([topic.peak for topic in last.topics], np.int64),
        sizes,
    )
    heirs = identity.heirs(lineage)
    before = [last.topics[heirs[cluster]] if cluster in heirs else None for cluster in range(k)]
    newborn = [cluster for cluster in np.argsort(-sizes, kind="stable").tolist() if cluster not in heirs]
    names = {cluster: f"c{number}" for number, cluster in enumerate(newborn, last.issued + 1)}
    ids = [old.id if old else names[cluster] for cluster, old in enumerate(before)]

    shares = sizes_of(labels[original], k) / max(original.sum(), 1)
    already = np.array([bool(old and old.surging) for old in before], bool)
    usual = np.array([old.share if old else 0.0 for old in before])
    # The first window has nothing to be compared with.
    surges = surging(labels[original], int(new[original].sum()), usual, already) & bool(last.issued)

    points = _steadied(clustering, survivors, before)
    middles = centres(points, labels, k).astype(np.float64).round(3).tolist()
    topics = [
        Topic(
            id=ids[cluster],
            first_seen=old.first_seen if old else time,
            size=int(sizes[cluster]),
            peak=max(int(sizes[cluster]), old.peak if old else 0),
            share=float(shares[cluster]),
            surging=bool(surges[cluster]),
            centre=(middles[cluster][0], middles[cluster][1]),
            gist=gists[cluster],
        )
        for cluster, old in enumerate(before)
    ]
    events = identity.events(lineage, [topic.id for topic in last.topics], ids)
    events += [
        Event("surging", [ids[cluster]], [ids[cluster]]) for cluster in np.flatnonzero(surges & ~already)
    ]
    growth = [topic.size - (old.size if old else 0) for topic, old in zip(topics, before, strict=True)]
    return Tracked(Memory(issued=last.issued + len(newborn), topics=topics), events, points, growth)


def _steadied(clustering: Clustering, survivors: Prior, before: Sequence[Topic | None]) -> Floats:
    """Aligns the map on its surviving documents or, if there are too few, on the centres of its topics."""
    targets = survivors.points
    if (~np.isnan(targets[:, 0])).sum() < 3:
        middles = [old.centre if old else (np.nan, np.nan) for old in [*before, None]]
        targets = np.array(middles, np.float32)[clustering.partition.labels]
    known = ~np.isnan(targets[:, 0])
    return aligned(clustering.partition.points, clustering.partition.points[known], targets[known])
