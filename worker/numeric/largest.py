"""The k largest of some scores, by passes that vectorise where a heap would mispredict its branches."""

import numpy as np

from worker.numeric.kernels import Floats, Ints, kernel


@kernel
def take_largest(
    scores: Floats, floor: np.float32, values: Floats, places: Ints, best: Ints, best_scores: Floats
) -> None:
    """Fills `best` with places of scores above the floor, then −1. `values` and `places` are scratch."""
    k, n = len(best), len(scores)
    # The k-th largest of the maxima of 4k groups is a lower bound on the k-th largest score.
    maxima = values[: min(n, 4 * k)]
    for i in range(len(maxima)):
        maxima[i] = floor
    for first in range(0, n, len(maxima)):
        group = scores[first : first + len(maxima)]
        for i in range(len(group)):
            maxima[i] = group[i] if group[i] > maxima[i] else maxima[i]
    bound = _bracket(maxima, k, floor)[0]
    count = 0
    for first in range(0, n, 64):
        group = scores[first : first + 64]
        if _count_above(group, bound):
            for i in range(len(group)):
                places[np.uint64(count)] = first + i
                count += group[i] > bound
    for i in range(count):
        values[i] = scores[np.uint32(places[i])]

    low, high = _bracket(values[:count], k, bound)
    taken, ties = 0, k - _count_above(values[:count], high)
    for i in range(count):
        if values[i] > high or (ties > 0 and values[i] > low):
            ties -= values[i] <= high
            best[taken], best_scores[taken] = places[i], values[i]
            taken += 1
    for i in range(taken, k):
        best[i], best_scores[i] = -1, 0


@kernel
def _count_above(values: Floats, level: np.float32) -> int:
    count = np.int32(0)
    for i in range(len(values)):
        count = np.int32(count + (values[i] > level))
    return int(count)


@kernel
def _bracket(values: Floats, k: int, floor: np.float32) -> tuple[np.float32, np.float32]:
    """Two levels, with at most k values above the higher, and at least k above the lower if it can be."""
    if _count_above(values, floor) <= k:
        return floor, floor
    least, high = np.float32(np.inf), floor
    for value in values:
        least, high = min(least, value if value > floor else least), max(high, value)
    low = floor
    for _ in range(24):
        middle = np.float32(least / 2 + high / 2)
        count = _count_above(values, middle)
        if count == k:
            return middle, middle
        if count > k:
            low = least = middle
        else:
            high = middle
    return low, high
