"""Keeps each story's texts in one topic, and together on the map."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from worker.numeric.kernels import Floats, Ints
from worker.numeric.labels import centres
from worker.topics.placing import Partition

_ROOM = 0.5  # a story's radius, as a share of what it would take up if the map were evenly filled


def stories_of_texts(texts: Ints, stories: Ints) -> Ints:
    """Each text's story, from each document's text and story. Stories that share a text count as one."""
    n = int(texts.max()) + 1
    size = n + int(stories.max()) + 1
    links = csr_array((np.ones(len(texts)), (texts, n + stories)), shape=(size, size))
    return np.asarray(connected_components(links, directed=False)[1][:n])


def gathered(parts: Partition, stories: Ints) -> Partition:
    """The same, with each of the `stories` (n,) in one topic, and together on the map."""
    labels, confidence = _one_topic_each(stories, parts.labels, parts.confidence)
    points = _drawn_together(stories, parts.points, confidence * (labels == parts.labels))
    return Partition(labels, confidence, points)


def _one_topic_each(stories: Ints, labels: Ints, confidence: Floats) -> tuple[Ints, Floats]:
    """Gives each text its story's likeliest topic, and the probability of that. All arrays are (n,)."""
    voting = labels >= 0
    if not voting.any():
        return labels, confidence
    shape = (stories.max() + 1, labels.max() + 1)
    votes = csr_array((confidence[voting] + 1e-6, (stories[voting], labels[voting])), shape=shape).tocoo()
    winners, order = np.full(shape[0], -1, np.int32), np.argsort(votes.data, kind="stable")
    winners[votes.row[order]] = votes.col[order]  # of repeated rows the last counts, which is the largest
    chosen = winners[stories]
    support = np.bincount(stories, confidence * (labels == chosen)) / np.bincount(stories)
    return chosen, np.where(labels == chosen, confidence, support[stories]).astype(np.float32)


def _drawn_together(stories: Ints, points: Floats, trust: Floats) -> Floats:
    """The map (n, 2), with each text within its story's radius of the story's most central text.

    `trust` (n,) is how far each text's place can be trusted, from 0 to 1.
    """
    sizes = np.bincount(stories)
    distances = np.hypot(*(points - centres(points, stories, len(sizes))[stories]).T)
    spread = float(np.sqrt(points.var(axis=0).sum()))
    central, order = np.empty(len(sizes), np.int64), np.argsort(trust * spread - distances)
    central[stories[order]] = order
    anchors = points[central[stories]]
    radii = _ROOM * spread * np.sqrt(sizes[stories] / len(stories))
    shrink = np.minimum(1, radii / np.maximum(np.hypot(*(points - anchors).T), 1e-12))
    return np.asarray(anchors + (points - anchors) * shrink[:, None], np.float32)
