"""The words that name a cluster."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from worker.numeric.kernels import Ints, kernel
from worker.numeric.labels import sizes_of
from worker.numeric.sparse import by_class, parts, with_data
from worker.text.analyser import Terms
from worker.topics.matrix import TermMatrix

KEYWORDS = 8

_CANDIDATES = 24
_EXAMPLES = 6  # occurrences that are read, for a word's usual spelling and setting
_SETTING_UNITS, _SETTING_BYTES = 30, 15  # what is read on each side of a word, and what is compared
_NOT_LETTERS = re.compile(r"[\W\d]+")


def keywords(
    documents: Sequence[Terms], matrix: TermMatrix, words: csr_array, labels: Ints
) -> list[list[str]]:
    """Words that are frequent in a cluster and rare outside it. A cluster with no common word gets none."""
    k, n = int(labels.max()) + 1, len(labels)
    sizes = sizes_of(labels, k)
    sums = by_class(words, labels, k)
    having = by_class(with_data(words, np.sign(words.data)), labels, k)  # with the same entries as `sums`
    candidates = np.full((k, _CANDIDATES), -1, np.int32)
    for cluster, size in enumerate(sizes):
        row = slice(sums.indptr[cluster], sums.indptr[cluster + 1])
        terms, weight, inside = sums.indices[row], sums.data[row], having.data[row]
        outside = (matrix.frequencies[terms] - inside + 1) / (n - size + 20)
        scores = weight * np.log1p(inside / size / outside) ** 1.5 * np.where(inside > 1, 1, 0.01)
        best = np.argpartition(-scores, min(_CANDIDATES, len(scores)) - 1)[:_CANDIDATES]
        best = best[np.argsort(-scores[best], kind="stable")]
        candidates[cluster, : len(best)] = terms[best]
    _, columns, starts = parts(matrix.counts)
    examples = _examples(starts, columns, matrix.places, labels, candidates, len(matrix.ids))
    return [_choose(documents, each) for each in examples]


def _choose(documents: Sequence[Terms], candidates: Ints) -> list[str]:
    chosen: list[str] = []
    stock: list[str] = []
    for examples in candidates:
        found = [(documents[row], place) for row, place in examples.tolist() if row >= 0]
        if not found or len(chosen) == KEYWORDS:
            break
        spellings = Counter(terms.spelling(place) for terms, place in found)
        # Headlines and sentences capitalise any word, so one use in lower case settles it.
        word = max(spellings, key=lambda each: (each.islower(), spellings[each]))
        # A word that keeps turning up amid the same text is a footer, a form or a credit.
        settings = Counter(side for terms, place in found for side in _sides(terms, place))
        (stock if max(settings.values(), default=0) >= _EXAMPLES / 2 else chosen).append(word)
    return chosen if len(chosen) >= 3 else (chosen + stock)[:KEYWORDS]


def _sides(terms: Terms, place: int) -> list[bytes]:
    before, after = (_NOT_LETTERS.sub("", side).encode() for side in terms.around(place, _SETTING_UNITS))
    return [
        side for side in (before[-_SETTING_BYTES:], after[:_SETTING_BYTES]) if len(side) == _SETTING_BYTES
    ]


@kernel
def _examples(starts: Ints, columns: Ints, places: Ints, labels: Ints, candidates: Ints, terms: int) -> Ints:
    """For each candidate of each cluster, a few pairs of a member and the word's place in its `Terms`."""
    k, width = candidates.shape
    examples, taken = np.full((k, width, _EXAMPLES, 2), -1, np.int32), np.zeros((k, width), np.int64)
    ranks, current = np.full(terms + 1, -1, np.int32), -1
    for row in np.argsort(labels, kind="mergesort"):
        if labels[row] != current:
            ranks[candidates[current]], current = -1, labels[row]
            ranks[candidates[current]] = np.arange(width)
        for entry in range(starts[row], starts[row + 1]):
            rank = ranks[columns[entry]]
            if rank >= 0:
                # A reservoir, so that the examples come from all over the cluster.
                seen = taken[current, rank]
                slot = seen if seen < _EXAMPLES else (entry * 2654435761 >> 8) % (seen + 1)
                if slot < _EXAMPLES:
                    examples[current, rank, slot, 0], examples[current, rank, slot, 1] = row, places[entry]
                taken[current, rank] += 1
    return examples
