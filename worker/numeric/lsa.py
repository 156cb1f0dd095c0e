"""Latent semantic analysis, by subspace iteration. It links rows that share a subject but few columns."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from worker.numeric.kernels import Doubles, Floats, Longs, kernel
from worker.numeric.sparse import Sparse, parts, product
from worker.numeric.threads import over_rows

DIMENSIONS = 64

_JOB_ENTRIES = 500_000  # fewer are not worth another thread


class Axes:
    """A matrix's leading directions, strongest first, each scaled by its singular value.

    The weak ones fade out by themselves, so their number hardly matters, and neither does full convergence.
    """

    def __init__(self, flipped: csr_array, mixes: Floats) -> None:
        """Each direction is a mix (n, 64) of the matrix's rows. `flipped` is its transpose."""
        self._flipped, self._mixes = flipped, mixes

    @cached_property
    def _basis(self) -> tuple[Longs, Floats]:
        """The c columns in use, and the directions (c, 64). They are large, and only later rows need them."""
        columns = np.flatnonzero(np.diff(self._flipped.indptr))
        return columns, product(self._flipped, self._mixes, columns)

    def project(self, rows: csr_array) -> Floats:
        """Any rows (n, columns) along these directions (n, 64)."""
        columns, directions = self._basis
        return product(rows[:, columns], directions)


def lsa(matrix: csr_array, guess: Floats | None = None, seed: int = 0) -> tuple[Axes, Floats]:
    """The matrix's axes, and its rows along them (n, 64). A like matrix's rows, as a `guess`, save a pass."""
    flipped = matrix.T.tocsr()
    if guess is None:
        noise = np.random.default_rng(seed).standard_normal((matrix.shape[0], DIMENSIONS), np.float32)
        guess = _there_and_back(flipped, noise)
    mixes = _orthonormal(guess)
    rows = _there_and_back(flipped, mixes)
    turn = _principal(rows)[1]
    return Axes(flipped, mixes @ turn), rows @ turn


def _there_and_back(flipped: csr_array, vectors: Floats) -> Floats:
    """`flipped.T @ (flipped @ vectors)`, without the inner product, which is by far the largest."""
    least = 1 + _JOB_ENTRIES * flipped.shape[0] // (1 + flipped.nnz)
    return np.asarray(sum(over_rows(_bounce, flipped.shape[0], parts(flipped), vectors, least=least)))


@kernel
def _bounce(first: int, last: int, flipped: Sparse, vectors: Floats) -> Floats:
    data, rows, starts = flipped
    result, mixed = np.zeros(vectors.shape, np.float32), np.empty(DIMENSIONS, np.float32)
    for column in range(first, last):
        start, end = np.uint64(starts[column]), np.uint64(starts[column + 1])
        for i in range(DIMENSIONS):
            mixed[i] = 0
        for entry in range(start, end):
            row, value = np.uint32(rows[entry]), data[entry]
            for i in range(len(mixed)):
                mixed[i] += value * vectors[row, i]
        for entry in range(start, end):
            row, value = np.uint32(rows[entry]), data[entry]
            for i in range(len(mixed)):
                result[row, i] += value * mixed[i]
    return result


def unit_rows(vectors: Floats) -> Floats:
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return np.ascontiguousarray(vectors / np.maximum(lengths, 1e-20)[:, None], np.float32)


def _principal(vectors: Floats) -> tuple[Doubles, Floats]:
    """The squared singular values (d,), largest first, and the right singular vectors (d, d)."""
    precise = vectors.astype(np.float64)
    squares, axes = np.linalg.eigh(precise.T @ precise)
    return squares[::-1], axes[:, ::-1].astype(np.float32)


def _orthonormal(vectors: Floats) -> Floats:
    squares, axes = _principal(vectors)
    scales = np.where(squares > 1e-9 * squares[0], 1 / np.sqrt(np.maximum(squares, 1e-30)), 0)
    return np.asarray(vectors @ (axes * scales).astype(np.float32))
