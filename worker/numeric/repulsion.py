"""t-SNE's repulsive forces: for each point Σ w²·(yᵢ − yⱼ), and Z = Σ w, where w = 1 / (1 + |yᵢ − yⱼ|²)."""

import functools
import math

import numpy as np
import scipy.fft
from numpy.typing import NDArray

from worker.numeric.kernels import Floats, kernel, prange, threaded_kernel

_CELL = 0.6  # in map units; w falls to a half at distance 1
_FINEST_CELL = _CELL / 2**20
_MIN_CELLS = 24
_MAX_CELLS = 1024  # a wider map gets coarser cells, which bounds time and memory
_MARGIN = 4  # a cubic spline covers four nodes

# Costs in units of one exact pair, used to take the cheaper method for each iteration.
_GRID_CALL, _GRID_POINT, _GRID_NODE = 1_200_000, 500, 250


def repel(points: Floats, forces: Floats) -> float:
    """Writes the forces, and returns Z. Exact while that is the cheaper way."""
    n = len(points)
    if n * n > _GRID_CALL + _GRID_POINT * n:
        left, bottom, span = _bounds(points)
        if n * n > _GRID_CALL + _GRID_POINT * n + _GRID_NODE * min(span / _CELL, _MAX_CELLS) ** 2:
            return _repel_on_grid(points, forces, left, bottom, span)
    return repel_exactly(points, forces)


@threaded_kernel
def repel_exactly(points: Floats, forces: Floats) -> float:
    n = len(points)
    x, y = points[:, 0].copy(), points[:, 1].copy()  # apart, so that the inner loop vectorises
    sums = np.empty(n, np.float32)
    one = np.float32(1)
    for i in prange(n):
        xi, yi = x[i], y[i]
        fx = fy = z = np.float32(0)
        for j in range(n):
            dx, dy = xi - x[j], yi - y[j]
            w = one / (one + dx * dx + dy * dy)
            z += w
            fx += w * w * dx
            fy += w * w * dy
        forces[i, 0], forces[i, 1], sums[i] = fx, fy, z
    total = 0.0
    for i in range(n):
        total += sums[i] - 1.0
    return total


def _repel_on_grid(points: Floats, forces: Floats, left: float, bottom: float, span: float) -> float:
    """Particle-mesh: one FFT convolution gives the potential Σ w, whose gradient is −2 times the force."""
    # Cells and grid sizes come from short ladders, so that few spectra are ever computed.
    cell = _CELL
    while span < cell * _MIN_CELLS / 2 and cell > _FINEST_CELL:
        cell /= 2
    while span > cell * _MAX_CELLS:
        cell *= 2
    nodes = scipy.fft.next_fast_len(math.ceil((span / cell + _MARGIN) / 8), real=True) * 8
    density = _spread(points, left, bottom, cell, nodes)
    # Padded to twice the size, one axis at a time: the rows that hold only padding are never transformed.
    spectrum = scipy.fft.fft(scipy.fft.rfft(density, 2 * nodes), 2 * nodes, axis=0)
    spectrum *= _kernel_spectrum(nodes, cell)
    rows = scipy.fft.ifft(spectrum, axis=0, overwrite_x=True)[:nodes]
    return _gather(points, scipy.fft.irfft(rows), left, bottom, cell, forces)


@functools.lru_cache(maxsize=24)
def _kernel_spectrum(nodes: int, cell: float) -> NDArray[np.float32]:
    """The spectrum of w, divided by the blur that spreading and gathering add on each axis."""
    size = 2 * nodes
    squares = (np.fft.fftfreq(size, 1 / size) * cell).astype(np.float32) ** 2
    spectrum = scipy.fft.rfft2(1 / (1 + squares[:, None] + squares)).real
    blur = ((2 + np.cos(2 * np.pi * np.arange(size) / size)) / 3) ** 2
    return np.asarray(spectrum / blur[:, None] / blur[: nodes + 1], np.float32)


@kernel
def _bounds(points: Floats) -> tuple[float, float, float]:
    left = right = points[0, 0]
    bottom = top = points[0, 1]
    for i in range(len(points)):
        left, right = min(left, points[i, 0]), max(right, points[i, 0])
        bottom, top = min(bottom, points[i, 1]), max(top, points[i, 1])
    return float(left), float(bottom), float(max(right - left, top - bottom))


@kernel
def _spline(t: float) -> tuple[float, float, float, float]:
    s = 1 - t
    return s * s * s / 6, 2 / 3 - t * t * (1 - t / 2), 2 / 3 - s * s * (1 - s / 2), t * t * t / 6


@kernel
def _spline_slope(t: float) -> tuple[float, float, float, float]:
    s = 1 - t
    return -s * s / 2, t * (1.5 * t - 2), s * (2 - 1.5 * s), t * t / 2


@kernel
def _spread(points: Floats, left: float, bottom: float, cell: float, nodes: int) -> Floats:
    density = np.zeros((nodes, nodes), np.float32)
    for i in range(len(points)):
        u, v = (points[i, 0] - left) / cell, (points[i, 1] - bottom) / cell
        row, column = np.uint64(u), np.uint64(v)
        across, up = _spline(u - row), _spline(v - column)
        for a in range(4):
            for b in range(4):
                density[row + np.uint64(a), column + np.uint64(b)] += np.float32(across[a] * up[b])
    return density


@threaded_kernel
def _gather(
    points: Floats, potential: Floats, left: float, bottom: float, cell: float, forces: Floats
) -> float:
    n = len(points)
    sums = np.empty(n)
    for i in prange(n):
        u, v = (points[i, 0] - left) / cell, (points[i, 1] - bottom) / cell
        row, column = np.uint64(u), np.uint64(v)
        across, up = _spline(u - row), _spline(v - column)
        across_slope, up_slope = _spline_slope(u - row), _spline_slope(v - column)
        fx = fy = z = 0.0
        for a in range(4):
            level = slope = 0.0
            for b in range(4):
                value = potential[row + np.uint64(a), column + np.uint64(b)]
                level += up[b] * value
                slope += up_slope[b] * value
            z += across[a] * level
            fx += across_slope[a] * level
            fy += across[a] * slope
        forces[i, 0], forces[i, 1], sums[i] = -fx / (2 * cell), -fy / (2 * cell), z
    total = 0.0
    for i in range(n):
        total += sums[i] - 1.0
    return total
