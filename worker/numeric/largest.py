"""The k largest of some scores, by passes that vectorise where a heap would mispredict its branches."""

import numpy as np

from worker.numeric.kernels import Floats, Ints, kernel


def largest(scores: Floats, starts: Ints, k: int, floor: float) -> tuple[Ints, Floats]:
    """For n rows laid end to end, the places (n, k) of the largest scores above the floor, and those scores.

    They are in no order. A row with too few ends in −1 and 0.
    """
    n, longest = len(starts) - 1, np.diff(starts).max(initial=0)
    best = np.full((n, k), -1, np.int32), np.zeros((n, k), np.float32)
    scratch = np.empty(longest + 1, np.int32), np.empty(longest + 1, np.float32)
    _take_largest(scores, starts, np.float32(floor), scratch, best)
    return best


def largest_in_rows(scores: Floats, k: int, floor: float) -> tuple[Ints, Floats]:
    """`largest`, of a dense matrix."""
    return largest(scores.ravel(), np.arange(len(scores) + 1, dtype=np.int32) * scores.shape[1], k, floor)


@kernel
def _take_largest(
    rows: Floats, starts: Ints, floor: np.float32, scratch: tuple[Ints, Floats], out: tuple[Ints, Floats]
) -> None:
    (places, values), (best, best_scores) = scratch, out
    k = best.shape[1]
    for row in range(len(best)):
        scores = rows[starts[row] : starts[row + 1]]
        # The k-th largest of the maxima of 4k groups is a lower bound on the k-th largest score.
        maxima = values[: min(len(scores), 4 * k)]
        for i in range(len(maxima)):
            maxima[i] = floor
        for first in range(0, len(scores), 4 * k):
            group = scores[first : first + 4 * k]
            for i in range(len(group)):
                maxima[i] = group[i] if group[i] > maxima[i] else maxima[i]
        bound, count = _bracket(maxima, k, floor)[0], 0
        for first in range(0, len(scores), 64):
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
                best[row, taken], best_scores[row, taken] = places[i], values[i]
                taken += 1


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
