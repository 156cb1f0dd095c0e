"""Latent semantic analysis, by subspace iteration. It links documents that share a subject but few words."""

import numpy as np
from scipy.sparse import csr_array

from worker.numeric.kernels import Floats

DIMENSIONS = 64


def unit_rows(vectors: np.ndarray) -> Floats:
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return np.ascontiguousarray(vectors / np.maximum(lengths, 1e-20)[:, None], np.float32)


def random_basis(rows: int, seed: int = 0) -> Floats:
    return np.random.default_rng(seed).standard_normal((rows, DIMENSIONS), np.float32)


def lsa(matrix: csr_array, basis: Floats, iterations: int) -> Floats:
    """The documents along the leading directions, strongest first, from a guess at their span.

    Each direction is scaled by the square of its singular value. The weak ones fade out by
    themselves, so the number of dimensions hardly matters, and neither does full convergence.
    """
    for _ in range(iterations):
        basis = matrix @ (matrix.T @ _orthonormal(basis))
    return np.asarray(basis @ _axes(basis)[1], np.float32)


def _axes(vectors: Floats) -> tuple[np.ndarray, Floats]:
    precise = vectors.astype(np.float64)
    squares, axes = np.linalg.eigh(precise.T @ precise)
    return squares[::-1], axes[:, ::-1].astype(np.float32)


def _orthonormal(vectors: Floats) -> Floats:
    squares, axes = _axes(vectors)
    scales = np.where(squares > 1e-9 * squares[0], 1 / np.sqrt(np.maximum(squares, 1e-30)), 0)
    return np.asarray(vectors @ (axes * scales).astype(np.float32))
