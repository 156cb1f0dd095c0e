"""What each cluster is about, in a form that outlives its window: for new documents, and for matching."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from worker.numeric.hash_tables import id_set, slot_of
from worker.numeric.kernels import Doubles, Floats, Ints, Longs, kernel
from worker.numeric.labels import no_labels
from worker.numeric.sparse import Sparse, parts, unit, with_data
from worker.text.terms import Terms, joined

_FIT = 0.28  # of a member's usual cosine with its centroid; below it a document gets no provisional cluster
_SHARPNESS = 4  # turns cosines into shares that sum to 1

# A cluster's strongest terms: for each, its id, its weight in documents, and its weight in the centroid.
Gist = list[tuple[int, float, float]]


class Profiles:
    """Centroids over the terms `ids`. A centroid's length is its members' mean cosine with it."""

    def __init__(self, ids: Longs, weights: Floats, means: csr_array) -> None:
        self._ids, self._weights, self._means = ids, weights, means
        self._needed = _FIT * np.sqrt(with_data(means, np.square(means.data)).sum(axis=1), dtype=np.float64)
        self._centroids = unit(means)
        self._by_term = parts(self._centroids.tocsc())
        self._slots = id_set(ids)
        self._columns = _columns(self._slots, ids)

    @classmethod
    def from_gists(cls, gists: Sequence[Gist]) -> Self:
        entries = [(row, *entry) for row, gist in enumerate(gists) for entry in gist]
        rows, terms, weights, values = (np.array([entry[field] for entry in entries]) for field in range(4))
        ids, first, columns = np.unique(terms.astype(np.int64), return_index=True, return_inverse=True)
        where = (rows.astype(np.int32), columns.astype(np.int32))
        means = csr_array((values.astype(np.float32), where), shape=(len(gists), len(ids)))
        return cls(ids, weights[first].astype(np.float32), means)

    def gists(self, terms: int) -> list[Gist]:
        values, columns, starts = parts(self._means)
        result = []
        for start, end in pairwise(starts):
            best = start + np.argpartition(-values[start:end], min(terms, end - start) - 1)[:terms]
            kept = columns[best]
            rounded = (
                each.astype(np.float64).round(4).tolist() for each in (self._weights[kept], values[best])
            )
            result.append(list(zip(self._ids[kept].tolist(), *rounded, strict=True)))
        return result

    def likeness(self, other: "Profiles") -> Doubles:
        """The cosine of each of these centroids with each of the other's."""
        _, mine, theirs = np.intersect1d(self._ids, other._ids, assume_unique=True, return_indices=True)
        return np.asarray((self._centroids[:, mine] @ other._centroids[:, theirs].T).toarray(), np.float64)

    def assign(self, documents: Sequence[Terms]) -> tuple[Ints, Floats]:
        """The nearest cluster of each document, or −1, and that cluster's share of the evidence."""
        if not documents or not len(self._needed) or not len(self._ids):
            return no_labels(len(documents)), np.zeros(len(documents), np.float32)
        ids, starts = joined([each.ids for each in documents])
        rows = (np.concatenate([each.counts for each in documents]), ids, starts)
        index = (self._slots, self._columns, self._weights, self._weights.mean())
        return _nearest(rows, index, self._by_term, self._needed)


@kernel
def _columns(slots: Longs, ids: Longs) -> Ints:
    columns = np.full(len(slots), -1, np.int32)
    for column, term in enumerate(ids):
        columns[slot_of(slots, term)] = column
    return columns


@kernel
def _nearest(
    rows: tuple[Floats, Longs, Longs],
    index: tuple[Longs, Ints, Floats, float],
    centroids: Sparse,
    needed: Doubles,
) -> tuple[Ints, Floats]:
    (counts, ids, row_starts), (values, clusters, starts) = rows, centroids
    slots, columns, weights, unknown_weight = index
    n = len(row_starts) - 1
    labels, shares = np.full(n, -1, np.int32), np.zeros(n, np.float32)
    for row in range(n):
        cosines, square = np.zeros(len(needed)), 1e-12
        for place in range(row_starts[row], row_starts[row + 1]):
            column = columns[slot_of(slots, ids[place])]
            weight = np.sqrt(counts[place]) * (weights[column] if column >= 0 else unknown_weight)
            square += weight * weight
            if column >= 0:
                for entry in range(np.uint64(starts[column]), np.uint64(starts[column + 1])):
                    cosines[np.uint32(clusters[entry])] += weight * values[entry]
        best = cosines.argmax()
        if cosines[best] > needed[best] * np.sqrt(square):
            labels[row], shares[row] = best, 1 / ((cosines / cosines[best]) ** _SHARPNESS).sum()
    return labels, shares
