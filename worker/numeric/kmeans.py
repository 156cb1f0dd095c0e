"""K-means. A window runs it many times on few dimensions, where scikit-learn's overhead would dominate."""

import numpy as np

from worker.numeric.kernels import Floats, Ints, kernel, prange, threaded_kernel
from worker.numeric.labels import renumbered

_TOLERANCE = 1e-3  # stop when the squared error falls by less than this share
_BLOCK = 512  # points whose distances stay in the cache together


def kmeans(
    points: Floats, k: int, seed: int = 0, *, starts: int = 1, iterations: int = 30, patent: bool = False
) -> Ints:
    """The labels with the least squared error, from `starts` k-means++ starts and, if asked, the patent's."""
    k = min(k, len(points))
    columns = np.ascontiguousarray(points.T, np.float32)
    draws = np.random.default_rng(seed).random((starts, k, 2))
    labels, errors = _run_starts(columns, draws, patent, iterations)
    return renumbered(labels[errors.argmin()])


@threaded_kernel
def _run_starts(columns: Floats, draws: np.ndarray, patent: bool, iterations: int) -> tuple[Ints, np.ndarray]:
    runs, k = len(draws) + patent, draws.shape[1]
    labels, errors = np.empty((runs, columns.shape[1]), np.int32), np.empty(runs)
    for run in prange(runs):
        centres = _plus_plus_start(columns, draws[run]) if run < len(draws) else patent_start(columns, k)
        errors[run] = _lloyd(columns, centres, iterations, labels[run])
    return labels, errors


@kernel
def _squared_distances(columns: Floats, first: int, centre: Floats, out: Floats) -> None:
    out[:] = 0
    for axis in range(len(centre)):
        values, level = columns[axis, first : first + len(out)], centre[axis]
        for i in range(len(out)):
            out[i] += (values[i] - level) * (values[i] - level)


@kernel
def patent_start(columns: Floats, k: int) -> Floats:
    """Each centre is the point whose summed distance to the centroid and the earlier centres is largest."""
    dimensions, n = columns.shape
    centres, last = np.empty((k, dimensions), np.float32), np.empty(dimensions, np.float32)
    for axis in range(dimensions):
        last[axis] = columns[axis].mean()
    summed, squares = np.zeros(n), np.empty(n, np.float32)
    for centre in range(k):
        _squared_distances(columns, 0, last, squares)
        for i in range(n):
            summed[i] += np.sqrt(squares[i])
        chosen = summed.argmax()
        summed[chosen] = -np.inf
        for axis in range(dimensions):
            centres[centre, axis] = last[axis] = columns[axis, chosen]
    return centres


@kernel
def _plus_plus_start(columns: Floats, draws: np.ndarray) -> Floats:
    """Greedy k-means++: each centre is the best of a few points drawn by squared distance."""
    dimensions, n = columns.shape
    centres, point = np.empty((len(draws), dimensions), np.float32), np.empty(dimensions, np.float32)
    nearest, trial, best = np.full(n, 1e30, np.float32), np.empty(n, np.float32), np.empty(n, np.float32)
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
                least, best, trial = error, trial, best
                for axis in range(dimensions):
                    centres[centre, axis] = point[axis]
        total, nearest, best = least, best, nearest
    return centres


@kernel
def _lloyd(columns: Floats, centres: Floats, iterations: int, labels: Ints) -> float:
    dimensions, n = columns.shape
    nearest, squares = np.empty(_BLOCK, np.float32), np.empty(_BLOCK, np.float32)
    error = np.inf
    for _ in range(iterations):
        before, error = error, 0.0
        for first in range(0, n, _BLOCK):
            block = labels[first : first + _BLOCK]
            nearest[:] = np.inf
            for centre in range(len(centres)):
                _squared_distances(columns, first, centres[centre], squares[: len(block)])
                for i in range(len(block)):
                    block[i] = centre if squares[i] < nearest[i] else block[i]
                    nearest[i] = min(squares[i], nearest[i])
            error += nearest[: len(block)].sum()
        if error >= before * (1 - _TOLERANCE):
            break
        sums, sizes = np.zeros(centres.shape), np.zeros(len(centres))
        for i in range(n):
            sizes[labels[i]] += 1
            for axis in range(dimensions):
                sums[labels[i], axis] += columns[axis, i]
        for centre in range(len(centres)):
            if sizes[centre]:
                for axis in range(dimensions):
                    centres[centre, axis] = sums[centre, axis] / sizes[centre]
    return error
