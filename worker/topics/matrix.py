"""The window as a sparse matrix, with a row for each document and a column for each shared term."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from worker.numeric.hash_tables import slot_of, table_size
from worker.numeric.kernels import Flags, Floats, Ints, Longs, kernel
from worker.numeric.sparse import Sparse, weigh, with_data
from worker.text.counting import KIND, WORD
from worker.text.terms import Terms, joined

# The weights of a word, a Chinese character and an English prefix.
_KIND_WEIGHTS = np.array([1.0, 0.9, 0.5], np.float32)


class TermMatrix(NamedTuple):
    counts: csr_array  # (n, terms)
    tf: csr_array  # their roots, since a word's tenth use says less than its first
    words: csr_array  # tf of whole words in unit rows. IDF would hide what a whole window has in common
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

    def shared(self) -> Floats:
        """(n,) The length that each unit row would have if its private terms counted towards the unit."""
        kept = self.counts @ np.square(self.idf())
        whole = kept + self.private * np.log(len(kept) + 1) ** 2
        return np.asarray(np.sqrt(kept / np.maximum(whole, 1e-12)), np.float32)


def term_matrix(documents: Sequence[Terms], whole: Flags) -> TermMatrix:
    """A term of one document links nothing and is left out, unless that document is to be kept `whole`."""
    whole = whole | (documents[0].meaning is not None)  # an encoder links texts that share no keyword
    ids, starts = joined([each.ids for each in documents])
    counts = np.concatenate([each.counts for each in documents])
    rows, columns, frequencies, places, private = _index(ids, counts, starts, whole)
    matrix = csr_array(rows, shape=(len(documents), len(columns)))
    tf = with_data(matrix, np.sqrt(matrix.data))
    words = weigh(tf, (columns & KIND == WORD).astype(np.float32))
    return TermMatrix(matrix, tf, words, columns, frequencies, places, private)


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
