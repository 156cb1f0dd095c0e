"""Between two partitions: each new text takes a place beside its kin, and the rest stay as they are."""

import numpy as np

from worker.topics.graph import Graph
from worker.topics.layout import on_rim
from worker.topics.placing import Partition

_GAP = 0.02  # between a new text and its nearest neighbour, as a share of the map's radius
_GUESS = 0.25  # the confidence in a topic that only the nearest neighbour speaks for


def seated(graph: Graph, prior: Partition) -> Partition:
    """The `prior`, with a place for each text that has none, and a topic if it lacks one and has kin."""
    labels, confidence, points = prior.labels.copy(), prior.confidence.copy(), prior.points.copy()
    placed = ~np.isnan(points[:, 0])
    new = np.flatnonzero(~placed)
    indices, similarities = graph.neighbours.indices[new], graph.neighbours.similarities[new]
    usable = (indices >= 0) & placed[indices]
    # Any neighbour in its provisional topic comes before those in others.
    preference = similarities + ((labels[indices] == labels[new, None]) & (labels[indices] >= 0))
    hosts = indices[np.arange(len(new)), (preference * usable).argmax(axis=1)]
    new, hosts = new[usable.any(axis=1)], hosts[usable.any(axis=1)]

    noise = np.random.default_rng(len(points)).standard_normal((len(new), 2))
    points[new] = points[hosts] + _GAP * np.sqrt(points[placed].var(axis=0).sum()) * noise
    follows = (labels[new] < 0) & graph.fits[new]
    labels[new[follows]], confidence[new[follows]] = (
        labels[hosts[follows]],
        _GUESS * (labels[hosts[follows]] >= 0),
    )
    return Partition(labels, confidence, on_rim(points, beyond=1.0))
