"""Arithmetic on sparse rows. The kernels do what SciPy cannot, or does five times more slowly."""

import numpy as np
from scipy.sparse import csr_array

from worker.numeric.kernels import Floats, Ints, Longs, kernel
from worker.numeric.largest import take_largest
from worker.numeric.threads import over_rows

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


def unit(matrix: csr_array) -> csr_array:
    """The same rows at unit length."""
    squares = with_data(matrix, np.square(matrix.data)).sum(axis=1)
    return with_data(matrix, matrix.data / np.repeat(np.sqrt(squares + 1e-30), np.diff(matrix.indptr)))


def weigh(matrix: csr_array, weights: Floats) -> csr_array:
    """Scales each column by its weight, and then each row to unit length."""
    return unit(with_data(matrix, matrix.data * weights.take(matrix.indices)))


def strongest(matrix: csr_array, weights: Floats, count: int) -> csr_array:
    """Like `weigh`, but each row keeps only its `count` largest entries, and no zeros."""
    lengths = np.diff(matrix.indptr)
    starts = np.append(0, np.cumsum(np.minimum(lengths, count))).astype(np.int32)
    out = (np.empty(starts[-1], np.float32), np.empty(starts[-1], np.int32), starts)
    over_rows(_strongest, len(lengths), parts(matrix), weights, out, int(lengths.max(initial=0)))
    kept = csr_array(out, shape=matrix.shape)
    kept.eliminate_zeros()
    return unit(kept)


def by_class(matrix: csr_array, labels: Ints, classes: int, weights: Floats | None = None) -> csr_array:
    """The weighted sum of each class's rows. A row labelled −1 is in none."""
    weights = np.ones(len(labels), np.float32) if weights is None else weights
    order = np.argsort(labels, kind="stable")
    edges = np.searchsorted(labels[order], np.arange(classes + 1))
    size = min(matrix.nnz, classes * matrix.shape[1]) + 1  # one spare, so that the kernel need not branch
    sums, columns, starts = (
        np.empty(size, np.float32),
        np.empty(size, np.int32),
        np.zeros(classes + 1, np.int32),
    )
    _class_sums(parts(matrix), matrix.shape[1], order, edges, weights, (sums, columns, starts))
    return csr_array((sums[: starts[-1]], columns[: starts[-1]], starts), shape=(classes, matrix.shape[1]))


def class_means(matrix: csr_array, labels: Ints, classes: int) -> csr_array:
    return by_class(matrix, labels, classes, (1 / np.bincount(labels + 1)[labels + 1]).astype(np.float32))


@kernel
def _strongest(first: int, last: int, rows: Sparse, weights: Floats, out: Sparse, longest: int) -> None:
    (data, indices, starts), (kept, columns, kept_starts) = rows, out
    scores, values = np.empty(longest, np.float32), np.empty(longest + 1, np.float32)
    places = np.empty(longest + 1, np.int32)
    for row in range(first, last):
        terms, start, end = indices[starts[row] : starts[row + 1]], kept_starts[row], kept_starts[row + 1]
        for i in range(len(terms)):
            scores[i] = data[starts[row] + i] * weights[np.uint32(terms[i])]
        if len(terms):
            take_largest(
                scores[: len(terms)], np.float32(-1), values, places, columns[start:end], kept[start:end]
            )
        for entry in range(start, end):
            columns[entry] = terms[columns[entry]]


@kernel
def _class_sums(rows: Sparse, width: int, order: Longs, edges: Longs, weights: Floats, out: Sparse) -> None:
    (data, indices, starts), (sums, columns, indptr) = rows, out
    total, end = np.zeros(width, np.float32), 0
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
