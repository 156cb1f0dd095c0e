"""Latent semantic analysis, by subspace iteration. It links rows that share a subject but few columns."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from worker.numeric.kernels import Doubles, Floats, Longs
from worker.numeric.sparse import compact, product

DIMENSIONS = 64


class Axes(NamedTuple):
    """A matrix's leading directions, strongest first, each scaled by its singular value.

    The weak ones fade out by themselves, so their number hardly matters, and neither does full convergence.
    """

    columns: Longs  # (c,) those that the matrix uses
    basis: Floats  # (c, 64) it spans the directions
    turn: Floats  # (64, 64) from the basis to the directions

    def project(self, rows: csr_array) -> Floats:
        """Any rows (n, columns) along these directions (n, 64)."""
        return product(rows[:, self.columns], self.basis) @ self.turn


def lsa(matrix: csr_array, guess: Floats | None = None, seed: int = 0) -> tuple[Axes, Floats]:
    """The matrix's axes, and its rows along them (n, 64). A like matrix's rows, as a `guess`, save a pass."""
    used, columns = compact(matrix)
    flipped = used.T.tocsr()
    if guess is None:
        noise = np.random.default_rng(seed).standard_normal((matrix.shape[0], DIMENSIONS), np.float32)
        guess = product(used, product(flipped, noise))
    basis = product(flipped, _orthonormal(guess))
    rows = product(used, basis)
    turn = _principal(rows)[1]
    return Axes(columns, basis, turn), rows @ turn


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
