"""From the map to clusters: K-means, then merging and refining along the neighbour graph."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from worker.numeric.kernels import Flags, Floats, Ints
from worker.numeric.kmeans import kmeans
from worker.numeric.labels import commonest, lookup, renumbered
from worker.topics.merging import merge_alike, merge_cells, modularity
from worker.topics.method import Method
from worker.topics.refining import refine

_CELLS, _CELL_SIZE = 120, 3
_DOCUMENTS_PER_EXTRA_CELL = 100
_MOST_CELLS = 1000
_STARTS = 3  # of k-means++, beside the patent's
_TOPICS = 16  # LSA dimensions, for K-means without the map
_ROUNDS, _WARM_ROUNDS = 8, 2
_CLEAR_GAIN = 0.01  # in modularity, for which a given K's clusters are drawn anew


class Evidence(NamedTuple):
    """Views of the same documents."""

    points: Floats  # where K-means runs
    topics: Floats
    p: csr_array
    tfidf: csr_array
    words: csr_array  # unit rows without IDF, which would hide what a whole window has in common
    before: Ints  # the earlier cluster of each, or −1
    tightness: float

    def of(self, rows: Flags) -> "Evidence":
        points, topics, p, tfidf, words, before, tightness = self
        if rows.all():
            return self
        return Evidence(
            points[rows], topics[rows], p[rows][:, rows], tfidf[rows], words[rows], before[rows], tightness
        )


def partition(evidence: Evidence, k: int | None, method: Method, seed: int) -> tuple[Ints, Floats]:
    """Each document's cluster, and the probability that it belongs there."""
    points, topics, p, tfidf, words, before, tightness = evidence
    k = k and min(k, len(points) // 2)  # a cluster takes two documents
    warm = bool((before >= 0).any())
    if not method.graph:
        return _direct(evidence, k or 1, method, seed), np.ones(len(points), np.float32)

    # K-means makes clusters of one size, and stories come in all sizes. So it cuts small cells to merge.
    wanted = min(
        _CELLS + len(points) // _DOCUMENTS_PER_EXTRA_CELL, _MOST_CELLS, -(-len(points) // _CELL_SIZE)
    )
    cells = kmeans(points, max(wanted, 2 * (k or 2)), seed, iterations=6)
    labels = merge_cells(p, cells, commonest(cells, before), k, tightness)
    if k is None:
        labels = merge_alike(words, labels, commonest(labels, before))
    else:
        # The map can put two parts of one subject far apart, which K-means on the topics does not.
        candidates = [
            labels,
            _direct(evidence, k, method, seed),
            kmeans(topics[:, :_TOPICS], k, seed, starts=_STARTS + 1),
        ]
        scores = [modularity(p, each) for each in candidates]
        labels = (
            candidates[int(np.argmax(scores))] if max(scores) > scores[0] + warm * _CLEAR_GAIN else labels
        )

    leaning = lookup(commonest(before, labels), before)
    refined, confidence = refine(tfidf, p, labels, leaning, _WARM_ROUNDS if warm else _ROUNDS)
    if k:
        # Refining can empty a weak cluster, but the caller asked for this many.
        needed = np.minimum(np.bincount(labels), 2)
        while (emptied := np.bincount(refined[refined == labels], minlength=len(needed)) < needed).any():
            refined = np.where(emptied[labels], labels, refined)
    return renumbered(refined), confidence


def _direct(evidence: Evidence, k: int, method: Method, seed: int) -> Ints:
    if method.space == "terms":
        from sklearn.cluster import KMeans  # slow to import, and needed only for the paper's comparison

        return renumbered(KMeans(k, n_init=_STARTS + 1, random_state=seed).fit_predict(evidence.tfidf))
    return kmeans(evidence.points, k, seed, starts=0 if method.start == "patent" else _STARTS, patent=True)
