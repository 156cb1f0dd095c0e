"""Each document's most similar documents. Similarity is a sparse dot product plus a dense one."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from worker.numeric.kernels import Floats, Ints, kernel
from worker.numeric.kmeans import kmeans
from worker.numeric.largest import take_largest
from worker.numeric.sparse import Sparse, parts
from worker.numeric.threads import over_rows

# Above this, a document is compared only with about this many from its own region, so time stays linear.
EXACT_UP_TO = 3000

_REGION = 600  # documents, on average
_REGION_DIMENSIONS = 24
_BLOCK = 64  # rows of similarities that a thread holds at once


class Neighbours(NamedTuple):
    indices: Ints  # in no order; −1 fills the end of a row that has too few
    similarities: Floats


def nearest(
    sparse: csr_array, queries: Floats, candidates: Floats, k: int, floor: float, seed: int = 0
) -> Neighbours:
    """Up to `k` others for each row, each more similar than `floor`."""
    n = len(queries)
    if n <= EXACT_UP_TO:
        return nearest_exactly(sparse, queries, candidates, k, floor)
    result = Neighbours(np.empty((n, k), np.int32), np.empty((n, k), np.float32))
    regions = kmeans(queries[:, :_REGION_DIMENSIONS], n // _REGION, seed, iterations=6)
    members = [np.flatnonzero(regions == region) for region in range(regions.max() + 1)]
    for region in members:
        for part in np.array_split(region, -(-len(region) // (EXACT_UP_TO // 2))):
            closeness = candidates @ queries[part].mean(axis=0)
            closeness[part] = -np.inf
            others = np.argpartition(-closeness, EXACT_UP_TO)[: EXACT_UP_TO - len(part)]
            rows = np.concatenate([part, others])
            found = nearest_exactly(sparse[rows], queries[part], candidates[rows], k, floor)
            result.indices[part] = np.where(found.indices >= 0, rows[found.indices], -1)
            result.similarities[part] = found.similarities
    return result


def nearest_exactly(
    sparse: csr_array, queries: Floats, candidates: Floats, k: int, floor: float
) -> Neighbours:
    """The queries stand for the first of the candidates."""
    n, rows, postings = len(queries), parts(sparse), parts(sparse.tocsc())
    found = Neighbours(np.empty((n, k), np.int32), np.empty((n, k), np.float32))

    def search(start: int, end: int) -> None:
        for first in range(start, end, _BLOCK):
            scores = queries[first : min(first + _BLOCK, end)] @ candidates.T
            _search(first, scores, rows, postings, np.float32(floor), *found)

    over_rows(search, n)
    return found


@kernel
def _search(
    first: int, block: Floats, rows: Sparse, postings: Sparse, floor: np.float32, best: Ints, scores: Floats
) -> None:
    (weights, terms, row_starts), (document_weights, documents, term_starts) = rows, postings
    values, places = np.empty(block.shape[1] + 1, np.float32), np.empty(block.shape[1] + 1, np.int32)
    for row in range(first, first + len(block)):
        sums = block[row - first]
        for entry in range(row_starts[row], row_starts[row + 1]):
            term, weight = terms[entry], weights[entry]
            for posting in range(np.uint64(term_starts[term]), np.uint64(term_starts[term + 1])):
                sums[np.uint32(documents[posting])] += weight * document_weights[posting]
        sums[row] = floor
        take_largest(sums, floor, values, places, best[row], scores[row])
