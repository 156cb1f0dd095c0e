"""The second step: from the texts' vectors to topics, by t-SNE, K-means on its map, merging and refining."""

from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from worker.numeric.kernels import Flags, Floats, Ints
from worker.numeric.kmeans import kmeans
from worker.numeric.labels import commonest, lookup, renumbered, sizes_of
from worker.topics.alike import merge_alike
from worker.topics.gathering import gathered
from worker.topics.layout import draw_map, on_rim
from worker.topics.merging import Linkage, modularity
from worker.topics.placing import Partition
from worker.topics.refining import SURE, refine
from worker.topics.represent import Space
from worker.topics.siblings import GENERAL, merge_siblings
from worker.topics.stopwatch import Stopwatch

_CELLS, _CELL_SIZE = 120, 3  # several cells to each topic, and a few texts in each cell
_TEXTS_PER_EXTRA_CELL, _MOST_CELLS = 100, 1000  # a large window has more topics; merging costs cells squared
_STARTS = 3  # of k-means++, beside the patent's
_BROAD_DIMENSIONS = 16  # of the LSA, for K-means without the map
_ROUNDS, _WARM_ROUNDS = 10, 3  # of refining; more move almost nothing
_CLEAR_GAIN = 0.01  # in modularity, for which a given K's topics are drawn anew


class Linked(NamedTuple):
    """The m texts of a space that have a neighbour."""

    rows: Ints  # (m,)
    p: csr_array  # (m, m) t-SNE's joint probabilities
    lsa: Floats
    tfidf: csr_array
    words: csr_array
    general: Flags  # (terms,) the words of a field
    common: Flags  # (terms,) the words with a meaning that many texts have
    tightness: float  # a typical text's cosine, by terms, with one of its nearer neighbours

    @classmethod
    def of(cls, space: Space) -> Self:
        graph, (tfidf, words, lsa, *_) = space.graph, space.vectors
        rows, p = np.flatnonzero(graph.linked()).astype(np.int32), graph.p()
        if len(rows) < len(lsa):
            p, lsa, tfidf, words = p[rows][:, rows], lsa[rows], tfidf[rows], words[rows]
        vocabulary = space.vocabulary
        general = vocabulary.is_word & (vocabulary.frequencies > GENERAL * vocabulary.texts)
        common, _ = vocabulary.common_words(space.texts)
        return cls(rows, p, lsa, tfidf, words, general, common, float(np.median(graph.kinship)))


def partition(space: Space, stories: Ints, k: int | None, prior: Partition, watch: Stopwatch) -> Partition:
    """Draws the map from the `prior` on, and cuts it into `k` topics, or as many as it seems to hold."""
    (labels, confidence, points), linked = Partition.blank(len(stories)), Linked.of(space)
    if len(rows := linked.rows):
        points[rows] = draw_map(linked.p, linked.lsa, prior.points[rows])
        watch.lap("tsne")
        labels[rows], confidence[rows] = cut(linked, points[rows], prior.take(rows), k)
    # Where all texts are of one story, their common words weigh nothing, and only the story shows them alike.
    labels = np.where(space.graph.fits | (np.bincount(stories)[stories] > 1), labels, -1)
    labels = renumbered(np.where(sizes_of(labels, len(labels))[labels] > 1, labels, -1))

    # A text that is like no other is still a topic if it is much reprinted, and `k` leaves room.
    found = labels.max() + 1
    lone = np.flatnonzero(space.copied & (labels < 0))
    if k:
        lone = lone[: max(k - found, 0)]
    labels[lone], confidence[lone] = found + np.arange(len(lone)), 1

    labels, confidence, points = gathered(Partition(labels, confidence, on_rim(points)), stories)
    labels = renumbered(np.where(np.append(viable(space, labels, 0), False)[labels], labels, -1))
    return Partition(labels, confidence * (labels >= 0), points)


def viable(space: Space, labels: Ints, topics: int) -> Flags:
    """For at least so many topics, whether each has two documents, and a word to be named by."""
    worded = np.where(np.diff(space.vectors.words.indptr) > 0, labels, -1)
    sizes = sizes_of(labels[space.rows], topics)
    return np.asarray((sizes > 1) & (sizes_of(worded, len(sizes)) > 0))


def cut(linked: Linked, points: Floats, prior: Partition, k: int | None) -> tuple[Ints, Floats]:
    """Each text's topic (m,), and the probability that it belongs there, by K-means on `points` (m, any)."""
    # A provisional topic, which has no confidence here, must not tie a new subject to an old one.
    before, m = np.where(prior.confidence > 0, prior.labels, -1), len(points)
    linkage = Linkage(linked.p, linked.tightness, before)
    warm = bool((prior.confidence >= SURE).any())  # most borders are refined already

    def refined(labels: Ints) -> tuple[Ints, Floats]:
        leaning = lookup(commonest(prior.labels, labels), prior.labels)
        doubtful = (labels != leaning) | (prior.confidence < SURE)
        return refine(linked.tfidf, linked.p, labels, leaning, doubtful, _WARM_ROUNDS if warm else _ROUNDS)

    # K-means makes groups of one size, and topics come in all sizes. So it cuts small cells to merge.
    wanted = min(_CELLS + m // _TEXTS_PER_EXTRA_CELL, _MOST_CELLS, -(-m // _CELL_SIZE))
    cells = kmeans(points, max(wanted, 2 * (k or 2)), iterations=6)
    parts = linkage.cells(cells)
    parts = parts if warm else renumbered(refined(parts)[0])
    topics = linkage.parts(parts, linked.tfidf)
    topics = merge_siblings(linked.p, linked.tfidf, linked.general, topics, before)
    if k is None:
        return refined(merge_alike(linked.words, linked.common, topics, before))

    k = max(1, min(k, m // 2))  # a topic takes two texts
    enough = next((groups for groups in (topics, parts) if groups.max() + 1 >= k), cells)
    drawn = _best_of_k(linked, points, linkage.down_to(enough, k), k, _CLEAR_GAIN * (before >= 0).any())
    labels, confidence = refined(drawn)
    # Refining can empty a weak topic, but the caller asked for this many.
    needed = np.minimum(np.bincount(drawn), 2)
    while (emptied := np.bincount(labels[labels == drawn], minlength=len(needed)) < needed).any():
        labels = np.where(emptied[drawn], drawn, labels)
    return labels, confidence


def _best_of_k(linked: Linked, points: Floats, merged: Ints, k: int, margin: float) -> Ints:
    """The `merged` labels (m,), unless plain K-means has a modularity that is higher by the margin."""
    candidates = [
        merged,
        kmeans(points, k, starts=_STARTS, patent=True),
        # The map can put two parts of one subject far apart, which the LSA does not.
        kmeans(linked.lsa[:, :_BROAD_DIMENSIONS], k, starts=_STARTS + 1),
    ]
    return max(candidates, key=lambda labels: modularity(linked.p, labels) + margin * (labels is merged))
