"""Latent semantic analysis, by subspace iteration. It links documents that share a subject but few words."""

import numpy as np
from scipy.sparse import csr_array

from worker.numeric.kernels import LANES, Floats, Ints, prange, threaded_kernel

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
    transposed = matrix.T.tocsr()
    for _ in range(iterations):
        basis = _times(matrix, _times(transposed, _orthonormal(basis)))
    return np.asarray(basis @ _axes(basis)[1], np.float32)


def _axes(vectors: Floats) -> tuple[np.ndarray, Floats]:
    precise = vectors.astype(np.float64)
    squares, axes = np.linalg.eigh(precise.T @ precise)
    return squares[::-1], axes[:, ::-1].astype(np.float32)


def _orthonormal(vectors: Floats) -> Floats:
    squares, axes = _axes(vectors)
    scales = np.where(squares > 1e-9 * squares[0], 1 / np.sqrt(np.maximum(squares, 1e-30)), 0)
    return np.asarray(vectors @ (axes * scales).astype(np.float32))


def _times(matrix: csr_array, dense: Floats) -> Floats:
    return _product(matrix.indptr, matrix.indices, matrix.data, dense)


@threaded_kernel
def _product(indptr: Ints, indices: Ints, data: Floats, dense: Floats) -> Floats:
    rows = len(indptr) - 1
    result = np.empty((rows, DIMENSIONS), np.float32)
    for lane in prange(LANES):
        total = np.empty(DIMENSIONS, np.float32)
        for row in range(lane, rows, LANES):
            total[:] = 0
            for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
                value, other = data[entry], np.uint32(indices[entry])
                for j in range(DIMENSIONS):
                    total[j] += value * dense[other, j]
            for j in range(DIMENSIONS):
                result[row, j] = total[j]
    return result
