"""From the texts' vectors to topics: t-SNE, K-means on its map, then merging and refining."""

from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from worker.numeric.kernels import Flags, Floats, Ints
from worker.numeric.kmeans import kmeans
from worker.numeric.labels import commonest, lookup, no_labels, renumbered
from worker.numeric.lsa import unit_rows
from worker.topics.graph import Graph
from worker.topics.layout import draw_map, with_rim
from worker.topics.matrix import TermMatrix
from worker.topics.merging import merge_alike, merge_cells, modularity
from worker.topics.refining import refine
from worker.topics.stopwatch import Stopwatch
from worker.topics.vectors import Vectors

_CELLS, _CELL_SIZE = 120, 3  # several cells to each topic, and a few texts in each cell
_TEXTS_PER_EXTRA_CELL, _MOST_CELLS = 100, 1000  # a large window has more topics; merging costs cells squared
_STARTS = 3  # of k-means++, beside the patent's
_BROAD_DIMENSIONS = 16  # of the LSA, for K-means without the map
_ROUNDS, _WARM_ROUNDS = 8, 2  # of refining; more move almost nothing
_CLEAR_GAIN = 0.01  # in modularity, for which a given K's topics are drawn anew


class Space(NamedTuple):
    """A window's n distinct texts, ready to be partitioned."""

    matrix: TermMatrix
    vectors: Vectors
    graph: Graph
    copied: Flags  # (n,) whether it is much reprinted


class Prior(NamedTuple):
    """What the last window said of each text."""

    labels: Ints  # (n,) or −1
    points: Floats  # (n, 2) or NaN

    @classmethod
    def blank(cls, n: int) -> Self:
        return cls(no_labels(n), np.full((n, 2), np.nan, np.float32))


class Partition(NamedTuple):
    labels: Ints  # (n,) −1 for a text that fits no topic
    confidence: Floats  # (n,)
    points: Floats  # (n, 2) the map


class Linked(NamedTuple):
    """The m texts that have a neighbour."""

    p: csr_array  # (m, m) t-SNE's joint probabilities
    lsa: Floats  # (m, 64) with unit rows
    tfidf: csr_array
    words: csr_array
    tightness: float

    @classmethod
    def of(cls, space: Space) -> Self:
        rows, graph = space.graph.linked(), space.graph
        tfidf, words = space.vectors.tfidf[rows], space.matrix.words[rows]
        return cls(graph.p[rows][:, rows], unit_rows(space.vectors.lsa)[rows], tfidf, words, graph.tightness)


def partition(space: Space, k: int | None, prior: Prior, watch: Stopwatch) -> Partition:
    """Draws the map, and cuts it into `k` topics, or as many as it seems to hold."""
    rows = space.graph.linked()
    labels, confidence, points = no_labels(len(rows)), np.zeros(len(rows), np.float32), prior.points[:0]
    if rows.any():
        linked = Linked.of(space)
        points = draw_map(linked.p, linked.lsa, prior.points[rows])
        watch.lap("tsne")
        labels[rows], confidence[rows] = cut(linked, points, prior.labels[rows], k)
    labels = space.graph.without_strangers(labels)

    # A text that is like no other is still a topic if it is much reprinted, and `k` leaves room.
    found = labels.max() + 1
    lone = np.flatnonzero(space.copied & (labels < 0) & (space.matrix.words.sum(axis=1) > 0))
    if k:
        lone = lone[: max(k - found, 0)]
    labels[lone], confidence[lone] = found + np.arange(len(lone)), 1
    watch.lap("kmeans")
    return Partition(labels, confidence, with_rim(points, rows))


def cut(linked: Linked, points: Floats, before: Ints, k: int | None) -> tuple[Ints, Floats]:
    """Each text's topic (m,), and the probability that it belongs there, by K-means on `points` (m, any)."""
    p, m, warm = linked.p, len(points), bool((before >= 0).any())
    k = k and min(k, m // 2)  # a topic takes two texts

    # K-means makes groups of one size, and topics come in all sizes. So it cuts small cells to merge.
    wanted = min(_CELLS + m // _TEXTS_PER_EXTRA_CELL, _MOST_CELLS, -(-m // _CELL_SIZE))
    cells = kmeans(points, max(wanted, 2 * (k or 2)), iterations=6)
    labels = merge_cells(p, cells, commonest(cells, before), k, linked.tightness)
    if k is None:
        labels = merge_alike(linked.words, labels, commonest(labels, before))
    else:
        # The map can put two parts of one subject far apart, which K-means on the LSA does not.
        candidates = [
            labels,
            kmeans(points, k, starts=_STARTS, patent=True),
            kmeans(linked.lsa[:, :_BROAD_DIMENSIONS], k, starts=_STARTS + 1),
        ]
        scores = [modularity(p, each) for each in candidates]
        if max(scores) > scores[0] + warm * _CLEAR_GAIN:
            labels = candidates[int(np.argmax(scores))]

    leaning = lookup(commonest(before, labels), before)
    refined, confidence = refine(linked.tfidf, p, labels, leaning, _WARM_ROUNDS if warm else _ROUNDS)
    if k:
        # Refining can empty a weak topic, but the caller asked for this many.
        needed = np.minimum(np.bincount(labels), 2)
        while (emptied := np.bincount(refined[refined == labels], minlength=len(needed)) < needed).any():
            refined = np.where(emptied[labels], labels, refined)
    return renumbered(refined), confidence
