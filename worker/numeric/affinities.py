"""From nearest neighbours to t-SNE's joint probabilities P."""

import math

import numpy as np
from scipy.sparse import csr_array

from worker.numeric.kernels import Floats, Ints, kernel, prange, threaded_kernel

_ENTROPY_TOLERANCE = 1e-4


def affinities(neighbours: Ints, distances: Floats, perplexity: float) -> csr_array:
    """A symmetric matrix that sums to 1. Distances are squared; a neighbour of −1 is an empty place."""
    n = len(neighbours)
    conditional = _conditional(neighbours, distances, math.log(perplexity))
    data, indices, indptr = _symmetrise(neighbours, conditional)
    return csr_array((data / max(data.sum(), np.float32(1e-30)), indices, indptr), shape=(n, n))


@threaded_kernel
def _conditional(neighbours: Ints, distances: Floats, entropy: float) -> Floats:
    result = np.zeros(distances.shape, np.float32)
    for i in prange(len(distances)):
        count = 0
        while count < neighbours.shape[1] and neighbours[i, count] >= 0:
            count += 1
        if count:
            _fit_row(distances[i, :count], entropy, result[i, :count])
    return result


@kernel
def _fit_row(distances: Floats, entropy: float, row: Floats) -> None:
    """Finds the Gaussian's precision: by Newton's step where that stays in the bracket, else by halves."""
    # A row with few neighbours cannot reach the perplexity, and would weigh them all alike.
    entropy = min(entropy, math.log(max(len(distances) / 1.5, 1.0)))
    nearest = distances.min()
    low, high, precision = 0.0, np.inf, 2 / max(distances.mean() - nearest, 1e-12)
    total = 1.0
    for _ in range(40):
        total = first = second = 0.0
        for j in range(len(distances)):
            gap = distances[j] - nearest
            row[j] = math.exp(np.float32(-precision * gap))
            total += row[j]
            first += row[j] * gap
            second += row[j] * gap * gap
        mean = first / total
        excess = math.log(total) + precision * mean - entropy
        variance = second / total - mean * mean
        if abs(excess) < _ENTROPY_TOLERANCE or variance <= 0:
            break
        low, high = (precision, high) if excess > 0 else (low, precision)
        precision *= math.exp(max(-2.0, min(2.0, excess / (precision * precision * variance))))
        if not low < precision < high:
            precision = (low + high) / 2
    for j in range(len(distances)):
        row[j] /= total


@kernel
def _symmetrise(neighbours: Ints, conditional: Floats) -> tuple[Floats, Ints, Ints]:
    """C + Cᵀ as CSR. SciPy would sort each row first, which takes longer than the sum."""
    n, k = neighbours.shape
    starts = np.zeros(n + 2, np.int64)
    for j in neighbours.ravel():
        if j >= 0:
            starts[j + 2] += 1
    starts = np.cumsum(starts)
    sources, weights = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.float32)
    for i in range(n):
        for place in range(k):
            j = neighbours[i, place]
            if j >= 0:
                sources[starts[j + 1]], weights[starts[j + 1]] = i, conditional[i, place]
                starts[j + 1] += 1

    data, indices = np.empty(2 * len(sources), np.float32), np.empty(2 * len(sources), np.int32)
    indptr, written_at = np.zeros(n + 1, np.int32), np.full(n, -1, np.int64)
    end = 0
    for i in range(n):
        for place in range(k):
            j = neighbours[i, place]
            if j >= 0:
                indices[end], data[end], written_at[j] = j, conditional[i, place], end
                end += 1
        for place in range(starts[i], starts[i + 1]):
            j = sources[place]
            if written_at[j] >= indptr[i]:
                data[written_at[j]] += weights[place]
            else:
                indices[end], data[end] = j, weights[place]
                end += 1
        indptr[i + 1] = end
    return data[:end], indices[:end], indptr
