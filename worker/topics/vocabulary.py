"""The terms of a window's texts, as the columns of sparse matrices."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from worker.numeric.kernels import Flags, Floats, Ints, Longs, leaf
from worker.numeric.numbering import Numbering
from worker.numeric.sparse import row_starts
from worker.text.counting import KIND, WORD
from worker.text.terms import Terms

# Of a word, a Chinese character and an English prefix. A part of a word says less than the word.
_KIND_WEIGHTS = np.array([1.0, 0.9, 0.5], np.float32)
_SHORT_WORD = 5  # letters, as in nicht, pour and sobre
_SAMPLE = 20  # texts, among which a common word is sure to be


def tf_rows(texts: Sequence[Terms], columns: Ints) -> tuple[Floats, Ints, Ints]:
    """The texts as sparse rows of √count, since a word's tenth use says less than its first.

    A row's entries are in the order of its text's `ids`, and `columns` has the column of each.
    """
    counts = np.concatenate([np.empty(0, np.float32), *(each.counts for each in texts)])
    return np.sqrt(counts, out=counts), columns, row_starts([len(each.ids) for each in texts])


def ids_of(texts: Sequence[Terms]) -> Longs:
    return np.concatenate([np.empty(0, np.int64), *(each.ids for each in texts)])


class Vocabulary:
    """A term keeps its column after its last text has left, so a vocabulary must be renewed now and then."""

    def __init__(self) -> None:
        self._columns = Numbering()
        self._columns_of: dict[Terms, Ints] = {}
        self.frequencies = np.zeros(0, np.int64)  # (terms,) the number of texts with each

    @property
    def texts(self) -> int:
        return len(self._columns_of)

    @property
    def ids(self) -> Longs:
        return self._columns.keys

    @property
    def is_word(self) -> Flags:
        return np.asarray(self.ids & KIND == WORD)

    def add(self, texts: Sequence[Terms]) -> csr_array:
        """Counts the texts in, and gives their `tf`."""
        _, columns, starts = rows = tf_rows(texts, self._columns.add(ids_of(texts)))
        self._columns_of.update(zip(texts, (columns[a:b] for a, b in pairwise(starts.tolist())), strict=True))
        self.frequencies = np.append(
            self.frequencies, np.zeros(len(self.ids) - len(self.frequencies), np.int64)
        )
        _count(columns, 1, self.frequencies)
        return csr_array(rows, shape=(len(texts), len(self.ids)))

    def remove(self, texts: Sequence[Terms]) -> None:
        _count(_joined(map(self._columns_of.pop, texts)), -1, self.frequencies)

    def tf(self, texts: Sequence[Terms]) -> csr_array:
        """The `tf_rows` (texts, terms) of texts that have been added."""
        columns = _joined(map(self._columns_of.__getitem__, texts))
        return csr_array(tf_rows(texts, columns), shape=(len(texts), len(self.ids)))

    def idf(self) -> Floats:
        """log(n / nᵢ) (terms,), with one added to n so that a term of every text counts for a little."""
        rarity = np.log((self.texts + 1) / np.maximum(self.frequencies, 1).astype(np.float32))
        return np.asarray(rarity * _KIND_WEIGHTS[self.ids & KIND], np.float32)

    def common_words(self, texts: Sequence[Terms]) -> tuple[Flags, Flags]:
        """The words (terms,) of a third of the texts: those with a meaning, and those that bind sentences.

        In any language the second are short, and written in lower case. A sample of the `texts` shows that.
        """
        common = self.is_word & (3 * self.frequencies > self.texts)
        binding = np.zeros_like(common)
        for text in texts[:_SAMPLE] if common.any() else ():
            columns = self._columns_of[text]
            for place in np.flatnonzero(common[columns] & ~binding[columns]).tolist():
                word = text.spelling(place)
                binding[columns[place]] = word.islower() and len(word) <= _SHORT_WORD
        return common & ~binding, binding


def _joined(columns: Iterable[Ints]) -> Ints:
    return np.concatenate([np.empty(0, np.int32), *columns])


@leaf
def _count(columns: Ints, step: int, frequencies: Longs) -> None:
    for column in columns:
        frequencies[np.uint32(column)] += step
