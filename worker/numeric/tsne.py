"""t-SNE in two dimensions: gradient descent with momentum and adaptive gains."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from worker.numeric.kernels import Floats, leaf
from worker.numeric.repulsion import repulsion_jobs
from worker.numeric.sparse import Sparse, parts
from worker.numeric.threads import row_jobs, together

_MAX_STEP = 5.0  # in map units; keeps a point with a huge gain from flying off
_MIN_RADIUS = 1e-2
_JOB_POINTS = 2100  # fewer are not worth another thread


class Phase(NamedTuple):
    iterations: int
    exaggeration: float
    momentum: float
    rate: float | None = None  # None is n / exaggeration; the gradient here leaves out its factor of 4


def embed(p: csr_array, start: Floats, phases: Sequence[Phase]) -> Floats:
    """Moves the points from `start` (n, 2) to lower the KL divergence from `p` (n, n)."""
    points = np.array(start, np.float32, order="C")
    velocity, gains = np.zeros(points.size, np.float32), np.ones(points.size, np.float32)
    for iterations, exaggeration, momentum, rate in phases:
        for _ in range(iterations):
            slope = gradient(p, points, exaggeration).ravel()
            _step(points.ravel(), slope, velocity, gains, momentum, rate or len(points) / exaggeration)
            _centre(points)
    return points


def gradient(p: csr_array, points: Floats, exaggeration: float = 1.0) -> Floats:
    """A quarter of the gradient (n, 2) of the KL divergence."""
    push, pull = np.empty_like(points), np.empty_like(points)
    pairs = points.ravel().view(np.uint64)  # x and y in one load
    jobs = repulsion_jobs(points, push) + row_jobs(
        _attract, len(points), parts(p), pairs, pull, least=_JOB_POINTS
    )
    z = sum(together(jobs) if len(points) > _JOB_POINTS else [job() for job in jobs])
    return exaggeration * pull - push / max(z, 1e-12)


@leaf
def _attract(first: int, last: int, p: Sparse, pairs: NDArray[np.uint64], forces: Floats) -> float:
    """Writes the attractive forces. They add nothing to Z."""
    weights, neighbours, starts = p
    one, half = np.float32(1), np.uint64(32)
    for i in range(first, last):
        x, y = np.uint32(pairs[i]).view(np.float32), np.uint32(pairs[i] >> half).view(np.float32)
        fx = fy = np.float32(0)
        for place in range(np.uint64(starts[i]), np.uint64(starts[i + 1])):
            pair = pairs[np.uint32(neighbours[place])]
            dx = x - np.uint32(pair).view(np.float32)
            dy = y - np.uint32(pair >> half).view(np.float32)
            weight = weights[place] / (one + dx * dx + dy * dy)
            fx += weight * dx
            fy += weight * dy
        forces[i, 0], forces[i, 1] = fx, fy
    return 0.0


@leaf
def _step(
    points: Floats, slope: Floats, velocity: Floats, gains: Floats, momentum: float, rate: float
) -> None:
    keep, pace, limit = np.float32(momentum), np.float32(rate), np.float32(_MAX_STEP)
    for i in range(len(points)):
        grown, shrunk = gains[i] + np.float32(0.2), max(gains[i] * np.float32(0.8), np.float32(0.01))
        gains[i] = grown if slope[i] * velocity[i] < 0 else shrunk
        velocity[i] = max(-limit, min(limit, keep * velocity[i] - pace * gains[i] * slope[i]))
        points[i] += velocity[i]


@leaf
def _centre(points: Floats) -> None:
    """Centres the map, and keeps its radius above _MIN_RADIUS.

    Under strong exaggeration a loosely knit graph shrinks without end, and float32 would lose its shape.
    """
    x = y = square = np.float32(0)
    for i in range(len(points)):
        x += points[i, 0]
        y += points[i, 1]
    x, y = x / np.float32(len(points)), y / np.float32(len(points))
    for i in range(len(points)):
        points[i, 0] -= x
        points[i, 1] -= y
        square += points[i, 0] * points[i, 0] + points[i, 1] * points[i, 1]
    radius = math.sqrt(square / len(points))
    if 0 < radius < _MIN_RADIUS:
        for i in range(len(points)):
            points[i, 0] *= _MIN_RADIUS / radius
            points[i, 1] *= _MIN_RADIUS / radius
