"""K-means. A window runs it many times on few dimensions, where scikit-learn's overhead would dominate."""

import numpy as np

from worker.numeric.kernels import Doubles, Floats, Ints, kernel, leaf
from worker.numeric.labels import renumbered

_TOLERANCE = 1e-3  # stop when the squared error falls by less than this share
_BLOCK = 512  # points whose distances stay in the cache together


def kmeans(
    points: Floats, k: int, seed: int = 0, *, starts: int = 1, iterations: int = 30, patent: bool = False
) -> Ints:
    """Labels (n,) for points (n, d): the best of `starts` k-means++ starts and, if asked, the patent's."""
    k = min(k, len(points))
    columns = np.ascontiguousarray(points.T, np.float32)
    chosen = [
        _plus_plus_start(columns, draws) for draws in np.random.default_rng(seed).random((starts, k, 2))
    ]
    chosen += [patent_start(points, k)] if patent else []
    labels = np.empty((len(chosen), len(points)), np.int32)
    errors = [
        _lloyd(columns, points[rows].astype(np.float32, "C"), iterations, out)
        for rows, out in zip(chosen, labels, strict=True)
    ]
    return renumbered(labels[np.argmin(errors)])


def patent_start(points: Floats, k: int) -> Ints:
    """The rows of k centres. Each is the point farthest, in sum, from the centroid and the earlier ones."""
    chosen, summed, last = np.empty(k, np.int32), np.zeros(len(points)), points.mean(axis=0)
    for centre in range(k):
        summed += np.linalg.norm(points - last, axis=1)
        chosen[centre] = row = summed.argmax()
        summed[row], last = -np.inf, points[row]
    return chosen


@leaf
def _squared_distances(columns: Floats, first: int, centre: Floats, out: Floats) -> None:
    """From `centre` to the points from `first` on, as many as `out` holds."""
    for i in range(len(out)):
        out[i] = 0
    for axis in range(len(centre)):
        values, level = columns[axis, first : first + len(out)], centre[axis]
        for i in range(len(out)):
            out[i] += (values[i] - level) * (values[i] - level)


@kernel
def _plus_plus_start(columns: Floats, draws: Doubles) -> Ints:
    """The rows of k centres, by greedy k-means++. `draws` (k, 2) picks each one's two candidates."""
    dimensions, n = columns.shape
    centres, point = np.empty(len(draws), np.int32), np.empty(dimensions, np.float32)
    nearest, trial, best = np.empty(n, np.float32), np.empty(n, np.float32), np.empty(n, np.float32)
    for i in range(n):
        nearest[i] = 1e30
    total = 1e30 * n
    for centre in range(len(draws)):
        least = np.inf
        for draw in draws[centre]:
            chosen, left = 0, draw * total - nearest[0]
            while left > 0 and chosen < n - 1:
                chosen += 1
                left -= nearest[chosen]
            for axis in range(dimensions):
                point[axis] = columns[axis, chosen]
            _squared_distances(columns, 0, point, trial)
            error = 0.0
            for i in range(n):
                trial[i] = min(trial[i], nearest[i])
                error += trial[i]
            if error < least:
                least, best, trial, centres[centre] = error, trial, best, chosen
        total, nearest, best = least, best, nearest
    return centres


@kernel
def _lloyd(columns: Floats, centres: Floats, iterations: int, labels: Ints) -> float:
    """Moves the centres (k, d) to their points' means, writes the labels, and returns the squared error."""
    dimensions, n = columns.shape
    nearest, squares = np.empty(_BLOCK, np.float32), np.empty(_BLOCK, np.float32)
    error = np.inf
    for _ in range(iterations):
        before, error = error, 0.0
        for first in range(0, n, _BLOCK):
            block = labels[first : first + _BLOCK]
            for i in range(_BLOCK):
                nearest[i] = np.inf
            for centre in range(len(centres)):
                _squared_distances(columns, first, centres[centre], squares[: len(block)])
                for i in range(len(block)):
                    block[i] = centre if squares[i] < nearest[i] else block[i]
                    nearest[i] = min(squares[i], nearest[i])
            for i in range(len(block)):
                error += nearest[i]
        if error >= before * (1 - _TOLERANCE):
            break
        sums, sizes = np.zeros(len(centres) * dimensions, np.float32), np.zeros(len(centres), np.float32)
        for i in range(n):
            sizes[labels[i]] += 1
            for axis in range(dimensions):
                sums[labels[i] * dimensions + axis] += columns[axis, i]
        for centre in range(len(centres)):
            if sizes[centre]:
                for axis in range(dimensions):
                    centres[centre, axis] = sums[centre * dimensions + axis] / sizes[centre]
    return error
