"""t-SNE in two dimensions: gradient descent with momentum and adaptive gains."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from worker.numeric.kernels import Floats, Ints, kernel, prange, threaded_kernel, threads_if
from worker.numeric.repulsion import repel

_MAX_STEP = 5.0  # in map units; keeps a point with a huge gain from flying off
_MIN_RADIUS = 1e-2
_THREADED_LINKS = 200_000


class Phase(NamedTuple):
    iterations: int
    exaggeration: float
    momentum: float
    rate: float | None = None  # None is n / exaggeration; the gradient here leaves out its factor of 4


def embed(p: csr_array, start: Floats, phases: Sequence[Phase]) -> Floats:
    """Moves the points from `start` to lower the KL divergence from `p`."""
    points = np.array(start, np.float32, order="C")
    velocity, gains = np.zeros_like(points), np.ones_like(points)
    with threads_if(p.nnz > _THREADED_LINKS):
        for phase in phases:
            rate = phase.rate or len(points) / phase.exaggeration
            for _ in range(phase.iterations):
                slope = gradient(p, points, phase.exaggeration)
                _step(
                    points.ravel(),
                    slope.ravel(),
                    velocity.ravel(),
                    gains.ravel(),
                    phase.momentum,
                    float(rate),
                )
                _centre(points)
    return points


def gradient(p: csr_array, points: Floats, exaggeration: float = 1.0) -> Floats:
    """A quarter of the gradient of the KL divergence."""
    forces = np.empty_like(points)
    z = max(repel(points, forces), 1e-12)
    _add_attraction(p.indptr, p.indices, p.data, points, np.float32(exaggeration), np.float32(1 / z), forces)
    return forces


@threaded_kernel
def _add_attraction(
    indptr: Ints, indices: Ints, p: Floats, points: Floats, pull: np.float32, push: np.float32, forces: Floats
) -> None:
    pairs = points.ravel().view(np.uint64)  # x and y in one load
    one, half = np.float32(1), np.uint64(32)
    for i in prange(len(points)):
        x, y = points[i, 0], points[i, 1]
        fx = fy = np.float32(0)
        for place in range(np.uint64(indptr[i]), np.uint64(indptr[i + 1])):
            pair = pairs[np.uint32(indices[place])]
            dx = x - np.uint32(pair).view(np.float32)
            dy = y - np.uint32(pair >> half).view(np.float32)
            weight = p[place] / (one + dx * dx + dy * dy)
            fx += weight * dx
            fy += weight * dy
        forces[i, 0] = pull * fx - push * forces[i, 0]
        forces[i, 1] = pull * fy - push * forces[i, 1]


@kernel
def _step(
    points: Floats, slope: Floats, velocity: Floats, gains: Floats, momentum: float, rate: float
) -> None:
    keep, pace, limit = np.float32(momentum), np.float32(rate), np.float32(_MAX_STEP)
    for i in range(len(points)):
        grown, shrunk = gains[i] + np.float32(0.2), max(gains[i] * np.float32(0.8), np.float32(0.01))
        gains[i] = grown if slope[i] * velocity[i] < 0 else shrunk
        velocity[i] = max(-limit, min(limit, keep * velocity[i] - pace * gains[i] * slope[i]))
        points[i] += velocity[i]


@kernel
def _centre(points: Floats) -> float:
    """Centres the map, and returns its root-mean-square radius.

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
        points *= np.float32(_MIN_RADIUS / radius)
    return radius
