"""The window as a sparse matrix, with a row for each document and a column for each shared term."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from worker.kernels import Flags, Floats, Ints, Longs, kernel, prange, threaded_kernel
from worker.text.analyser import Terms
from worker.text.counting import KIND, WORD, slot_of, table_size

# The weights of a word, a Chinese character and an English prefix.
_KIND_WEIGHTS = np.array([1.0, 0.9, 0.5], np.float32)


Sparse = tuple[Floats, Ints, Ints]


class TermMatrix(NamedTuple):
    counts: csr_array
    ids: Longs  # each column's term
    frequencies: Ints  # the number of documents with each column's term
    places: Ints  # for each entry, its place in its document's `Terms`
    private: Floats  # for each row, the summed counts of the terms that were left out

    @property
    def is_word(self) -> Flags:
        return np.asarray(self.ids & KIND == WORD)

    def idf(self) -> Floats:
        """log(n / nᵢ), with one added to n so that a term in every document still counts for a little."""
        rarity = np.log((self.counts.shape[0] + 1) / self.frequencies)
        return np.asarray(rarity * _KIND_WEIGHTS[self.ids & KIND], np.float32)


def term_matrix(documents: Sequence[Terms], whole: Flags) -> TermMatrix:
    """A term of one document links nothing and is left out, unless that document is to be kept `whole`."""
    starts = np.cumsum([0, *(len(each.ids) for each in documents)])
    ids = np.concatenate([each.ids for each in documents])
    counts = np.concatenate([each.counts for each in documents])
    rows, columns, frequencies, places, private = _index(ids, counts, starts, whole)
    matrix = csr_array(rows, shape=(len(documents), len(columns)))
    return TermMatrix(matrix, columns, frequencies, places, private)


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


def by_class(matrix: csr_array, labels: Ints, classes: int) -> csr_array:
    """The sum of each class's rows. A row labelled −1 is in none."""
    rows = np.flatnonzero(labels >= 0).astype(np.int32)
    members = csr_array((np.ones(len(rows), np.float32), (labels[rows], rows)), shape=(classes, len(labels)))
    return members @ matrix


def class_means(matrix: csr_array, labels: Ints, classes: int) -> csr_array:
    sums, sizes = by_class(matrix, labels, classes), np.bincount(labels + 1, minlength=classes + 1)[1:]
    return with_data(sums, sums.data / np.repeat(sizes.astype(np.float32), np.diff(sums.indptr)))


@kernel
def _index(
    ids: Longs, counts: Floats, starts: Longs, whole: Flags
) -> tuple[Sparse, Longs, Ints, Ints, Floats]:
    numbers, terms = _number(ids)
    frequencies, kept = np.zeros(len(terms), np.int32), np.zeros(len(terms), np.bool_)
    for row in range(len(whole)):
        for number in numbers[starts[row] : starts[row + 1]]:
            frequencies[number] += 1
            kept[number] = frequencies[number] > 1 or whole[row]
    columns = np.cumsum(kept) - 1

    size = frequencies[kept].sum() + 1  # one spare, so that the loop writes without a branch
    data, indices, places = np.empty(size, np.float32), np.empty(size, np.int32), np.empty(size, np.int32)
    indptr, private, end = np.zeros(len(starts), np.int32), np.zeros(len(whole), np.float32), 0
    for row in range(len(whole)):
        for entry in range(starts[row], starts[row + 1]):
            data[end], indices[end], places[end] = counts[entry], columns[numbers[entry]], entry - starts[row]
            end += kept[numbers[entry]]
            private[row] += counts[entry] * (not kept[numbers[entry]])
        indptr[row + 1] = end
    return (data[:end], indices[:end], indptr), terms[kept], frequencies[kept], places[:end], private


@kernel
def _number(ids: Longs) -> tuple[Ints, Longs]:
    """Numbers the distinct ids by first appearance. The table grows with them, to stay in the cache."""
    numbers, terms = np.empty(len(ids), np.int32), np.empty(len(ids), np.int64)
    done = distinct = 0
    while done < len(ids):
        slots = np.zeros(table_size(max(4 * distinct, len(ids) // 16)), np.int64)
        values, room = np.empty(len(slots), np.int32), len(slots) // 2
        for number in range(distinct):
            slot = slot_of(slots, terms[number])
            slots[slot], values[slot] = terms[number], number
        while done < len(ids) and distinct < room:
            slot = slot_of(slots, ids[done])
            if not slots[slot]:
                slots[slot], values[slot], terms[distinct] = ids[done], distinct, ids[done]
                distinct += 1
            numbers[done] = values[slot]
            done += 1
    return numbers, terms[:distinct]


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
