"""Arithmetic on sparse rows. The kernels do what SciPy cannot, or does several times more slowly."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array, vstack

from worker.numeric.kernels import Flags, Floats, Ints, Longs, kernel, leaf
from worker.numeric.largest import Scratch, scratch_for, take_largest
from worker.numeric.threads import over_rows

MOST_DENSE = 2**25  # entries of a sparse matrix made dense. Past this the emptiest columns are left out
_JOB_ROWS, _JOB_PRODUCTS = 500, 4_000_000  # fewer are not worth another thread

Sparse = tuple[Floats, Ints, Ints]
Rows = TypeVar("Rows", NDArray[Any], csr_array)


def parts(matrix: csr_array) -> Sparse:
    """A compressed matrix as kernels take it: values, their indices, and where each row or column starts."""
    return (
        matrix.data,
        matrix.indices.astype(np.int32, copy=False),
        matrix.indptr.astype(np.int32, copy=False),
    )


def row_starts(counts: ArrayLike) -> Ints:
    """Where each row of so many entries starts, and where the last ends."""
    return np.append(0, np.cumsum(counts)).astype(np.int32)


def with_data(matrix: csr_array, data: Floats | Ints) -> csr_array:
    return csr_array((data, matrix.indices, matrix.indptr), shape=matrix.shape)


def stacked(old: Rows, kept: Flags, new: Rows) -> Rows:
    """The kept rows of `old`, and then those of `new`, which may have more columns if both are sparse."""
    if isinstance(old, np.ndarray):
        return np.concatenate([old[kept], new])
    rows = old if kept.all() else old[kept]
    return vstack([csr_array(parts(rows), shape=(rows.shape[0], new.shape[1])), new], "csr")


def compact(matrix: csr_array, most: int | None = None) -> tuple[csr_array, Longs]:
    """The matrix without its empty columns, or with only the `most` that are fullest, and those columns."""
    used = np.zeros(matrix.shape[1], bool)
    used[matrix.indices] = True
    if most and used.sum() > most:
        columns = np.sort(np.argsort(-np.bincount(matrix.indices), kind="stable")[:most])
        return matrix[:, columns], columns
    columns, numbers = np.flatnonzero(used), np.cumsum(used, dtype=np.int32) - 1
    rows = (matrix.data, numbers.take(matrix.indices), matrix.indptr)
    return csr_array(rows, shape=(matrix.shape[0], len(columns))), columns


def lengths(matrix: csr_array) -> Floats:
    return np.asarray(np.sqrt(with_data(matrix, np.square(matrix.data)).sum(axis=1)))


def unit(matrix: csr_array) -> csr_array:
    """The same rows at unit length."""
    return with_data(matrix, matrix.data / np.repeat(lengths(matrix) + 1e-20, np.diff(matrix.indptr)))


def weigh(matrix: csr_array, weights: Floats) -> csr_array:
    """Scales each column by its weight, and then each row to unit length."""
    return unit(with_data(matrix, matrix.data * weights.take(matrix.indices)))


def strongest(matrix: csr_array, weights: Floats, count: int) -> csr_array:
    """Like `weigh`, but each row keeps only its `count` largest entries, and no zeros."""
    rows, sizes = parts(matrix), np.empty(matrix.shape[0], np.int32)
    longest = np.diff(matrix.indptr).max(initial=0)

    def keep(first: int, last: int) -> tuple[Floats, Ints]:
        return _keep_strongest(first, last, rows, weights, count, scratch_for(longest), sizes)

    values, columns = map(np.concatenate, zip(*over_rows(keep, len(sizes), least=_JOB_ROWS), strict=True))
    return csr_array((values, columns, row_starts(sizes)), shape=matrix.shape)


@kernel
def _keep_strongest(
    first: int, last: int, rows: Sparse, weights: Floats, count: int, scratch: Scratch, sizes: Ints
) -> tuple[Floats, Ints]:
    """The values and columns that these rows keep. Writes how many each has in `sizes`."""
    (data, indices, starts), (places, best), end = rows, scratch, 0
    values, columns = np.empty((last - first) * count, np.float32), np.empty((last - first) * count, np.int32)
    scores = np.empty(len(best), np.float32)
    for row in range(first, last):
        own, terms = data[starts[row] : starts[row + 1]], indices[starts[row] : starts[row + 1]]
        for i in range(len(own)):
            scores[i] = own[i] * weights[np.uint32(terms[i])]
        size, square = take_largest(scores[: len(own)], count, np.float32(0), scratch), np.float32(0)
        for i in range(size):
            square += best[i] * best[i]
        for i in range(size):
            values[np.uint64(end + i)] = best[i] / np.sqrt(square)
            columns[np.uint64(end + i)] = terms[np.uint32(places[i])]
        sizes[row], end = size, end + size
    return values[:end], columns[:end]


def product(matrix: csr_array, dense: Floats, rows: Longs | None = None) -> Floats:
    """`matrix @ dense`, or only these rows of it, on all cores."""
    rows = np.arange(matrix.shape[0]) if rows is None else rows
    result, dense = np.empty((len(rows), dense.shape[1]), np.float32), np.ascontiguousarray(dense)
    least = 1 + _JOB_PRODUCTS * matrix.shape[0] // (1 + matrix.nnz * dense.shape[1])
    over_rows(_multiply, len(rows), parts(matrix), rows, dense, result, least=least)
    return result


@leaf
def _multiply(first: int, last: int, matrix: Sparse, rows: Longs, dense: Floats, result: Floats) -> None:
    """Takes four entries at a time, since to start a loop over a short row costs more than to run it."""
    data, columns, starts = matrix
    for row in range(np.uint64(first), np.uint64(last)):
        for i in range(result.shape[1]):
            result[row, i] = 0
        start, end = starts[rows[row]], starts[rows[row] + 1]
        for entry in range(start, end - 3, 4):
            a, b = np.uint32(columns[entry]), np.uint32(columns[entry + 1])
            c, d = np.uint32(columns[entry + 2]), np.uint32(columns[entry + 3])
            p, q, r, s = data[entry], data[entry + 1], data[entry + 2], data[entry + 3]
            for i in range(result.shape[1]):
                result[row, i] += p * dense[a, i] + q * dense[b, i] + r * dense[c, i] + s * dense[d, i]
        for entry in range(end - (end - start) % 4, end):
            a, p = np.uint32(columns[entry]), data[entry]
            for i in range(result.shape[1]):
                result[row, i] += p * dense[a, i]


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


def dense_sums(matrix: csr_array, labels: Ints) -> tuple[Floats, Longs]:
    """The sum of each class's rows (classes, c), over the c columns that are used, and those columns."""
    classes = int(labels.max()) + 1
    sums, columns = compact(by_class(matrix, labels, classes), MOST_DENSE // classes)
    return sums.toarray(), columns


def class_means(matrix: csr_array, labels: Ints, classes: int) -> csr_array:
    return by_class(matrix, labels, classes, (1 / np.bincount(labels + 1)[labels + 1]).astype(np.float32))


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
