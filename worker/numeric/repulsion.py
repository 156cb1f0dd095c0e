"""t-SNE's repulsive forces: for each point Σ w²·(yᵢ − yⱼ), and Z = Σ w, where w = 1 / (1 + |yᵢ − yⱼ|²)."""

import functools
import math
from collections.abc import Callable

import numpy as np
import scipy.fft
from numpy.typing import NDArray

from worker.numeric.kernels import Floats, leaf
from worker.numeric.threads import row_jobs

_CELL = 0.6  # in map units; w falls to a half at distance 1
_FINEST_CELL = _CELL / 2**20  # for a map that is all one point
_MIN_CELLS = 24  # a narrower map gets finer cells, or it would lose its shape
_MAX_CELLS = 1024  # a wider map gets coarser cells, which bounds time and memory
_JOB_PAIRS = 1_000_000  # fewer are not worth another thread
_MARGIN = 4  # a cubic spline covers four nodes

# Costs in units of one exact pair, used to take the cheaper method for each iteration.
_GRID_CALL, _GRID_POINT, _GRID_NODE = 1_200_000, 500, 250


def repulsion_jobs(points: Floats, forces: Floats) -> list[Callable[[], float]]:
    """Jobs that write the forces (n, 2) between them, and whose results add up to Z. Exact while cheaper."""
    n = len(points)
    x, y = np.ascontiguousarray(points.T)  # apart, so that loops over them vectorise
    if n * n > _GRID_CALL + _GRID_POINT * n:
        corner = float(x.min()), float(y.min())
        span = max(float(x.max()) - corner[0], float(y.max()) - corner[1])
        if n * n > _GRID_CALL + _GRID_POINT * n + _GRID_NODE * min(span / _CELL, _MAX_CELLS) ** 2:
            return [functools.partial(_repel_on_grid, points, forces, *corner, span)]
    return row_jobs(_repel_exactly, n, x, y, forces, least=_JOB_PAIRS // n + 1)


def load_grid() -> None:
    """Compiles or loads the grid's kernels, which only a large map would call."""
    _repel_on_grid(np.eye(2, dtype=np.float32), np.empty((2, 2), np.float32), 0.0, 0.0, 1.0)


@leaf
def _repel_exactly(first: int, last: int, x: Floats, y: Floats, forces: Floats) -> float:
    one, total = np.float32(1), 0.0
    for i in range(first, last):
        fx = fy = z = np.float32(0)
        for j in range(len(x)):
            dx, dy = x[i] - x[j], y[i] - y[j]
            w = one / (one + dx * dx + dy * dy)
            z += w
            fx += w * w * dx
            fy += w * w * dy
        forces[i, 0], forces[i, 1] = fx, fy
        total += np.float64(z) - 1.0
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
    density = np.zeros((nodes, nodes), np.float32)
    _spread(points, left, bottom, cell, density)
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


@leaf
def _spline(t: float) -> tuple[float, float, float, float]:
    s = 1 - t
    return s * s * s / 6, 2 / 3 - t * t * (1 - t / 2), 2 / 3 - s * s * (1 - s / 2), t * t * t / 6


@leaf
def _spline_slope(t: float) -> tuple[float, float, float, float]:
    s = 1 - t
    return -s * s / 2, t * (1.5 * t - 2), s * (2 - 1.5 * s), t * t / 2


@leaf
def _spread(points: Floats, left: float, bottom: float, cell: float, density: Floats) -> None:
    for i in range(len(points)):
        u, v = (points[i, 0] - left) / cell, (points[i, 1] - bottom) / cell
        row, column = np.uint64(u), np.uint64(v)
        across, up = _spline(u - row), _spline(v - column)
        for a in range(4):
            for b in range(4):
                density[row + np.uint64(a), column + np.uint64(b)] += np.float32(across[a] * up[b])


@leaf
def _gather(
    points: Floats, potential: Floats, left: float, bottom: float, cell: float, forces: Floats
) -> float:
    """Reads the forces off the potential, and returns Z."""
    total = 0.0
    for i in range(len(points)):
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
        forces[i, 0], forces[i, 1] = -fx / (2 * cell), -fy / (2 * cell)
        total += z - 1.0
    return total
