"""Carries the ids of one window's topics over to a new partition."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from worker.model import Event
from worker.numeric.kernels import Floats, Ints
from worker.numeric.labels import overlaps, sizes_of
from worker.topics import identity
from worker.topics.layout import aligned
from worker.topics.memory import Memory, Topic
from worker.topics.placing import Partition
from worker.topics.profiles import Profiles, likeness

_GIST_TERMS, _LEAST_GIST_TERMS = 100, 20  # for one topic
_ALL_GIST_TERMS = 3000  # for all together, as they are stored with every window
_UNMIXED = 0.85  # a topic that has grown and is still this like its subject has taken in no other


class Tracked(NamedTuple):
    memory: Memory  # its topics are in the order of the new labels, and still have their last sizes
    events: list[Event]
    points: Floats  # (n, 2) the map, turned to match the last one


def track(last: Memory, before: Partition, after: Partition, profiles: Profiles, time: str) -> Tracked:
    """Names the topics of `after`. Both partitions are of its documents; new ones are blank `before`."""
    sizes = sizes_of(after.labels)
    gists = profiles.gists(
        int(np.clip(_ALL_GIST_TERMS // max(len(sizes), 1), _LEAST_GIST_TERMS, _GIST_TERMS))
    )
    lineage = identity.Lineage(
        overlaps(before.labels, after.labels, (len(last.topics), len(sizes))),
        likeness([topic.subject or topic.gist for topic in last.topics], gists),
        np.array([topic.peak for topic in last.topics], np.int64),
        sizes,
    )
    topics = {}
    for label, row in identity.heirs(lineage).items():
        old = last.topics[row]
        grown = sizes[label] > old.peak and lineage.likeness[row, label] >= _UNMIXED
        topics[label] = replace(old, gist=gists[label], subject=[] if grown else old.subject or old.gist)
    newborn = [label for label in np.argsort(-sizes, kind="stable").tolist() if label not in topics]
    for number, label in enumerate(newborn, last.issued + 1):
        topics[label] = Topic(f"c{number}", time, gist=gists[label])
    named = [topics[label] for label in range(len(sizes))]
    events = identity.events(lineage, [topic.id for topic in last.topics], [topic.id for topic in named])
    memory = replace(last, issued=last.issued + len(newborn), topics=named)
    return Tracked(memory, events, _steadied(after.points, before.points, after.labels, named))


def _steadied(points: Floats, targets: Floats, labels: Ints, topics: list[Topic]) -> Floats:
    """Aligns the map on its surviving documents or, if there are too few, on the centres of its topics."""
    if (~np.isnan(targets[:, 0])).sum() < 3:
        middles = [topic.centre if topic.size else (np.nan, np.nan) for topic in topics]
        targets = np.array([*middles, (np.nan, np.nan)], np.float32)[labels]
    known = ~np.isnan(targets[:, 0])
    return aligned(points, points[known], targets[known])
