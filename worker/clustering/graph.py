"""The neighbour graph, which the map, the choice of K and the outliers all come from."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from worker.clustering.affinities import affinities
from worker.clustering.features import Features
from worker.clustering.matrix import with_data
from worker.clustering.neighbours import Neighbours, nearest
from worker.kernels import Flags, Floats, Ints, prange, threaded_kernel

_PERPLEXITY, _LEAST_PERPLEXITY = 30.0, 2.0
_DOCUMENTS_PER_PERPLEXITY = 22  # a small window has small stories
_NEIGHBOURS_PER_PERPLEXITY = 1.5
_FLOOR = 0.01  # a similarity below this is rounding, not kinship
_FIT = 0.07  # the cosine with some member, by terms, that a document needs to belong to a cluster


class Graph(NamedTuple):
    p: csr_array  # t-SNE's joint probabilities
    neighbours: Neighbours
    cosines: Floats  # with each neighbour, by all of the two documents' terms

    def linked(self) -> Flags:
        return np.asarray(np.diff(self.p.indptr) > 0)

    def agreeing(self, labels: Ints) -> Flags:
        """For each neighbour of each document, whether it is in the same cluster."""
        indices = self.neighbours.indices
        return np.asarray((labels[indices] == labels[:, None]) & (indices >= 0) & (labels[:, None] >= 0))

    def fitting(self, labels: Ints) -> Flags:
        """Whether each document is really like another of its cluster. Every document has nearest neighbours."""
        close = self.agreeing(labels) & (self.cosines >= _FIT)
        fits = np.asarray(close.any(axis=1))
        fits[self.neighbours.indices[close]] = True
        return fits


def neighbour_graph(features: Features, lsa_share: float, seed: int) -> Graph:
    n = len(features.topics)
    perplexity = float(np.clip(n / _DOCUMENTS_PER_PERPLEXITY, _LEAST_PERPLEXITY, _PERPLEXITY))
    sparse = with_data(features.tfidf, features.tfidf.data * np.float32(np.sqrt(1 - lsa_share)))
    dense = features.topics * np.float32(np.sqrt(lsa_share))
    found = nearest(sparse, dense, round(_NEIGHBOURS_PER_PERPLEXITY * perplexity), _FLOOR, seed)
    by_terms = (found.similarities - _dots(dense, found.indices)) / np.float32(1 - lsa_share)
    cosines = by_terms * features.shared[:, None] * features.shared[found.indices]
    return Graph(affinities(found.indices, 1 - found.similarities, perplexity), found, cosines)


@threaded_kernel
def _dots(vectors: Floats, neighbours: Ints) -> Floats:
    result = np.empty(neighbours.shape, np.float32)
    for row in prange(len(neighbours)):
        for place in range(neighbours.shape[1]):
            total, other = np.float32(0), neighbours[row, place]
            for axis in range(vectors.shape[1]):
                total += vectors[row, axis] * vectors[other, axis]
            result[row, place] = total
    return result
