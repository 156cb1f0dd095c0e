"""From nearest neighbours to t-SNE's joint probabilities P."""

import math

import numpy as np
from scipy.sparse import csr_array

from worker.numeric.kernels import Floats, Ints, leaf
from worker.numeric.sparse import row_starts
from worker.numeric.threads import over_rows

_ENTROPY_TOLERANCE = 1e-3  # a thousandth of the perplexity


def affinities(neighbours: Ints, distances: Floats, perplexity: float) -> csr_array:
    """A symmetric (n, n) matrix that sums to 1, from neighbours (n, k) and their squared distances (n, k).

    A neighbour of −1 is an empty place.
    """
    n, present = len(neighbours), neighbours >= 0
    starts = row_starts(present.sum(axis=1))
    weights = np.empty(starts[-1], np.float32)
    over_rows(_fit_rows, n, starts, distances[present], math.log(perplexity), weights)
    conditional = csr_array((weights / max(2 * weights.sum(), 1), neighbours[present], starts), shape=(n, n))
    return conditional + conditional.T


@leaf
def _fit_rows(first: int, last: int, starts: Ints, distances: Floats, entropy: float, out: Floats) -> None:
    """Finds each row's Gaussian: by Newton's step where that stays in the bracket, else by halves."""
    for i in range(first, last):
        gaps, row = distances[starts[i] : starts[i + 1]], out[starts[i] : starts[i + 1]]
        nearest, summed = np.inf, 0.0
        for j in range(len(row)):
            nearest, summed = min(nearest, gaps[j]), summed + gaps[j]
        # A row with few neighbours cannot reach the perplexity, and would weigh them all alike.
        wanted = min(entropy, math.log(max(len(row) / 1.5, 1.0)))
        low, high, precision, total = 0.0, np.inf, 2 / max(summed / len(row) - nearest, 1e-12), 1.0
        for _ in range(40):
            total = mean = square = 0.0
            for j in range(len(row)):
                gap = gaps[j] - nearest
                row[j] = math.exp(np.float32(-precision * gap))
                total, mean, square = total + row[j], mean + row[j] * gap, square + row[j] * gap * gap
            excess = math.log(total) + precision * mean / total - wanted
            variance = square / total - (mean / total) * (mean / total)
            if abs(excess) < _ENTROPY_TOLERANCE or not variance > 0:
                break
            low, high = (precision, high) if excess > 0 else (low, precision)
            precision *= math.exp(max(-2.0, min(2.0, excess / (precision * precision * variance))))
            if not low < precision < high:
                precision = (low + high) / 2
        for j in range(len(row)):
            row[j] /= total
