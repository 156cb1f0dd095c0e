"""Arithmetic on sparse rows, where SciPy's would take most of a window's time."""

import numpy as np
from scipy.sparse import csr_array

from worker.numeric.kernels import LANES, Floats, Ints, Longs, kernel, prange, threaded_kernel
from worker.numeric.largest import take_largest

Sparse = tuple[Floats, Ints, Ints]


def parts(matrix: csr_array) -> Sparse:
    """A compressed matrix as kernels take it: values, their indices, and where each row or column starts."""
    return (
        matrix.data,
        matrix.indices.astype(np.int32, copy=False),
        matrix.indptr.astype(np.int32, copy=False),
    )


def with_data(matrix: csr_array, data: Floats) -> csr_array:
    return csr_array((data, matrix.indices, matrix.indptr), shape=matrix.shape)


def weigh(matrix: csr_array, weights: Floats) -> csr_array:
    """Scales each column by its weight, and then each row to unit length."""
    return with_data(matrix, _weigh(matrix.indptr, matrix.indices, matrix.data, weights))


def strongest(matrix: csr_array, weights: Floats, count: int) -> csr_array:
    """Like `weigh`, but each row keeps only its `count` strongest terms."""
    rows = _strongest(parts(matrix), weights, count)
    return weigh(csr_array(rows, shape=matrix.shape), np.ones_like(weights))


def by_class(matrix: csr_array, labels: Ints, classes: int, weights: Floats | None = None) -> csr_array:
    """The weighted sum of each class's rows. A row labelled −1 is in none."""
    weights = np.ones(len(labels), np.float32) if weights is None else weights
    order = np.argsort(labels, kind="stable")
    edges = np.searchsorted(labels[order], np.arange(classes + 1))
    return csr_array(
        _class_sums(parts(matrix), matrix.shape[1], order, edges, weights), shape=(classes, matrix.shape[1])
    )


def class_means(matrix: csr_array, labels: Ints, classes: int) -> csr_array:
    return by_class(matrix, labels, classes, (1 / np.bincount(labels + 1)[labels + 1]).astype(np.float32))


@threaded_kernel
def _weigh(indptr: Ints, indices: Ints, data: Floats, weights: Floats) -> Floats:
    result = np.empty(len(data), np.float32)
    for row in prange(len(indptr) - 1):
        start, end = np.uint64(indptr[row]), np.uint64(indptr[row + 1])
        square = np.float32(1e-30)
        for entry in range(start, end):
            result[entry] = data[entry] * weights[np.uint32(indices[entry])]
            square += result[entry] * result[entry]
        scale = np.float32(1) / np.sqrt(square)
        for entry in range(start, end):
            result[entry] *= scale
    return result


@threaded_kernel
def _strongest(rows: Sparse, weights: Floats, count: int) -> Sparse:
    data, indices, starts = rows
    n = len(starts) - 1
    indptr, longest = np.zeros(n + 1, np.int32), 0
    for row in range(n):
        indptr[row + 1] = indptr[row] + min(starts[row + 1] - starts[row], count)
        longest = max(longest, starts[row + 1] - starts[row])
    kept, columns = np.empty(indptr[n], np.float32), np.empty(indptr[n], np.int32)
    for lane in prange(LANES):
        scores, values = np.empty(longest, np.float32), np.empty(longest + 1, np.float32)
        places = np.empty(longest + 1, np.int32)
        for row in range(lane, n, LANES):
            terms, out = indices[starts[row] : starts[row + 1]], slice(indptr[row], indptr[row + 1])
            for i in range(len(terms)):
                scores[i] = data[starts[row] + i] * weights[np.uint32(terms[i])]
            if len(terms):
                take_largest(scores[: len(terms)], np.float32(-1), values, places, columns[out], kept[out])
            for entry in range(indptr[row], indptr[row + 1]):
                columns[entry] = terms[columns[entry]]
    return kept, columns, indptr


@kernel
def _class_sums(rows: Sparse, width: int, order: Longs, edges: Longs, weights: Floats) -> Sparse:
    data, indices, starts = rows
    sums, columns = np.empty(len(data), np.float32), np.empty(len(data) + 1, np.int32)
    indptr, total, end = np.zeros(len(edges), np.int32), np.zeros(width, np.float32), 0
    for label in range(len(edges) - 1):
        for row in order[edges[label] : edges[label + 1]]:
            for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                column, value = np.uint32(indices[entry]), data[entry] * weights[row]
                columns[np.uint64(end)] = column
                end += (total[column] == 0) & (value > 0)  # no value is negative, so a sum never returns to 0
                total[column] += value
        for entry in range(indptr[label], end):
            sums[entry], total[columns[entry]] = total[columns[entry]], 0
        indptr[label + 1] = end
    return sums[:end].copy(), columns[:end].copy(), indptr
