"""The words that name a cluster."""

from collections.abc import Sequence

import numpy as np

from worker.numeric.kernels import Ints, kernel
from worker.numeric.labels import sizes_of
from worker.numeric.sparse import by_class, parts, with_data
from worker.text.phrases import EXAMPLES, whole_phrases
from worker.text.terms import Terms
from worker.topics.matrix import TermMatrix

KEYWORDS = 8

_CANDIDATES = 24


def keywords(documents: Sequence[Terms], matrix: TermMatrix, labels: Ints) -> list[list[str]]:
    """Words that are frequent in a cluster and rare outside it. A cluster with no common word gets none."""
    k, n, words = int(labels.max()) + 1, len(labels), matrix.words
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
    return [
        whole_phrases(([(documents[row], at) for row, at in word if row >= 0] for word in each), KEYWORDS)
        for each in examples.tolist()
    ]


@kernel
def _examples(starts: Ints, columns: Ints, places: Ints, labels: Ints, candidates: Ints, terms: int) -> Ints:
    """For each candidate of each cluster, a few pairs of a member and the word's place in its `Terms`."""
    k, width = candidates.shape
    examples, taken = np.full((k, width, EXAMPLES, 2), -1, np.int32), np.zeros((k, width), np.int64)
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
                slot = seen if seen < EXAMPLES else (entry * 2654435761 >> 8) % (seen + 1)
                if slot < EXAMPLES:
                    examples[current, rank, slot, 0], examples[current, rank, slot, 1] = row, places[entry]
                taken[current, rank] += 1
    return examples
