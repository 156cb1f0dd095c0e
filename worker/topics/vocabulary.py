"""The terms of a window's texts, as the columns of sparse matrices."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.sparse import csr_array

from worker.numeric.kernels import Flags, Floats, Ints, Longs
from worker.numeric.numbering import Numbering
from worker.numeric.sparse import row_starts
from worker.text.counting import KIND, WORD
from worker.text.terms import Terms

# Of a word, a Chinese character and an English prefix. A part of a word says less than the word.
_KIND_WEIGHTS = np.array([1.0, 0.9, 0.5], np.float32)
_SHORT_WORD = 5  # letters, as in nicht, pour and sobre
_SAMPLE = 20  # texts, among which a common word is sure to be


def tf_rows(texts: Sequence[Terms], columns_of: Callable[[Longs], Ints]) -> tuple[Floats, Ints, Ints]:
    """The texts as sparse rows of √count, since a word's tenth use says less than its first.

    A row's entries are in the order of its text's `ids`.
    """
    ids = np.concatenate([np.empty(0, np.int64), *(each.ids for each in texts)])
    counts = np.concatenate([np.empty(0, np.float32), *(each.counts for each in texts)])
    return np.sqrt(counts), columns_of(ids), row_starts([len(each.ids) for each in texts])


class Vocabulary:
    """A term keeps its column after its last text has left, so a vocabulary must be renewed now and then."""

    def __init__(self) -> None:
        self._columns = Numbering()
        self.texts = 0
        self.frequencies = np.zeros(0, np.int64)  # (terms,) the number of texts with each

    @property
    def ids(self) -> Longs:
        return self._columns.keys

    @property
    def is_word(self) -> Flags:
        return np.asarray(self.ids & KIND == WORD)

    def add(self, texts: Sequence[Terms]) -> csr_array:
        """Counts the texts in, and gives their `tf`."""
        rows = tf_rows(texts, self._columns.add)
        known, self.frequencies = self.frequencies, np.bincount(rows[1], minlength=len(self.ids))
        self.frequencies[: len(known)] += known
        self.texts += len(texts)
        return csr_array(rows, shape=(len(texts), len(self.ids)))

    def remove(self, texts: Sequence[Terms]) -> None:
        np.subtract.at(self.frequencies, self.tf(texts).indices, 1)
        self.texts -= len(texts)

    def tf(self, texts: Sequence[Terms]) -> csr_array:
        """The `tf_rows` (texts, terms) of texts that have been added."""
        return csr_array(tf_rows(texts, self._columns.find), shape=(len(texts), len(self.ids)))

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
            columns = self._columns.find(text.ids)
            for place in np.flatnonzero(common[columns] & ~binding[columns]).tolist():
                word = text.spelling(place)
                binding[columns[place]] = word.islower() and len(word) <= _SHORT_WORD
        return common & ~binding, binding
