"""The k largest of some scores, by passes that vectorise where a heap would mispredict its branches."""

import numpy as np

from worker.numeric.kernels import Floats, Ints, leaf

Scratch = tuple[Ints, Floats]


def largest(scores: Floats, starts: Ints, k: int, floor: float) -> tuple[Ints, Floats]:
    """For n rows laid end to end, the places (n, k) of the largest scores above the floor, and those scores.

    They are in no order. A row with too few ends in −1 and 0.
    """
    n, longest = len(starts) - 1, np.diff(starts).max(initial=0)
    best = np.full((n, k), -1, np.int32), np.zeros((n, k), np.float32)
    _take_from_rows(scores, starts, np.float32(floor), scratch_for(longest), *best)
    return best


def largest_in_rows(scores: Floats, k: int, floor: float) -> tuple[Ints, Floats]:
    """`largest`, of a dense matrix."""
    return largest(scores.ravel(), np.arange(len(scores) + 1, dtype=np.int32) * scores.shape[1], k, floor)


def scratch_for(longest: int) -> Scratch:
    """What `take_largest` needs for a row of up to so many scores."""
    return np.empty(longest + 1, np.int32), np.empty(longest + 1, np.float32)


@leaf
def _take_from_rows(
    rows: Floats, starts: Ints, floor: np.float32, scratch: Scratch, places: Ints, values: Floats
) -> None:
    for row in range(len(places)):
        for i in range(take_largest(rows[starts[row] : starts[row + 1]], places.shape[1], floor, scratch)):
            places[row, i], values[row, i] = scratch[0][i], scratch[1][i]


@leaf
def take_largest(scores: Floats, k: int, floor: np.float32, scratch: Scratch) -> int:
    """Leaves up to k places and their scores at the start of the scratch, and returns how many."""
    places, values = scratch
    bound = floor
    if len(scores) > 8 * k:
        # The k-th largest of the maxima of 4k groups is a lower bound on the k-th largest score.
        maxima = values[: 4 * k]
        for i in range(len(maxima)):
            maxima[i] = floor
        for first in range(0, len(scores), 4 * k):
            group = scores[first : first + 4 * k]
            for i in range(len(group)):
                maxima[i] = group[i] if group[i] > maxima[i] else maxima[i]
        bound = _bracket(maxima, k, floor)[0]
    count = 0
    for first in range(0, len(scores), 64):
        group = scores[first : first + 64]
        if _count_above(group, bound):
            for i in range(len(group)):
                places[np.uint64(count)], values[np.uint64(count)] = first + i, group[i]
                count += group[i] > bound

    low, high = _bracket(values[:count], k, bound)
    taken, ties = 0, k - _count_above(values[:count], high)
    for i in range(count):
        value = values[i]
        tied = (value > low) & (value <= high) & (ties > 0)
        places[np.uint64(taken)], values[np.uint64(taken)] = places[i], value
        taken, ties = taken + ((value > high) | tied), ties - tied
    return taken


@leaf
def _count_above(values: Floats, level: np.float32) -> int:
    count = np.int32(0)
    for i in range(len(values)):
        count = np.int32(count + (values[i] > level))
    return int(count)


@leaf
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
