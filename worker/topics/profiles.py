"""What each topic is about, in a form that outlives its window: for new texts, and for matching topics."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from worker.numeric.kernels import Floats, Ints, Longs
from worker.numeric.labels import no_labels
from worker.numeric.numbering import Numbering
from worker.numeric.sparse import (
    MOST_DENSE,
    class_means,
    compact,
    lengths,
    parts,
    product,
    row_starts,
    unit,
    weigh,
)
from worker.text.terms import Terms
from worker.topics.represent import Space
from worker.topics.vocabulary import ids_of, tf_rows

_FIT = 0.28  # of a member's usual cosine with its centroid; below it a text gets no provisional topic
_SHARPNESS = 4  # turns cosines into shares that are about as often right as they say

# A topic's strongest terms: for each, its id, its weight in texts, and its weight in the centroid.
Gist = list[tuple[int, float, float]]


class Profiles:
    """Centroids (k, terms) over the terms `ids`. A centroid's length is its members' mean cosine with it."""

    def __init__(self, ids: Longs, weights: Floats, means: csr_array) -> None:
        self._means, self._needed = means, _FIT * lengths(means)
        centroids, kept = compact(unit(means), MOST_DENSE // max(means.shape[0], 1))
        self._ids, self._all_weights = ids, weights
        # Column 0 stands for all unknown terms.
        self._columns = Numbering()
        self._columns.add(ids[kept])
        self._weights = np.append(weights.sum() / max(len(weights), 1), weights[kept])
        self._by_term = np.zeros((len(kept) + 1, means.shape[0]), np.float32)
        centroids.T.toarray(out=self._by_term[1:])

    @classmethod
    def of(cls, space: Space, labels: Ints) -> Self:
        means, columns = compact(class_means(space.vectors.tfidf, labels, labels.max() + 1))
        weights = space.weighting.weights(space.vocabulary.idf())
        return cls(space.vocabulary.ids[columns], weights[columns], means)

    @classmethod
    def from_gists(cls, gists: Sequence[Gist]) -> Self:
        return cls(*_as_matrix(gists))

    def gists(self, terms: int) -> list[Gist]:
        """Each topic's so many strongest terms."""
        values, columns, starts = parts(self._means)
        result = []
        for start, end in pairwise(starts):
            best = start + np.argpartition(-values[start:end], min(terms, end - start) - 1)[:terms]
            rounded = np.array([self._all_weights[columns[best]], values[best]], np.float64).round(4)
            result.append(list(zip(self._ids[columns[best]].tolist(), *rounded.tolist(), strict=True)))
        return result

    def assign(self, texts: Sequence[Terms]) -> tuple[Ints, Floats]:
        """The nearest topic of each text, or −1, and that topic's share of the evidence."""
        if not texts or not len(self._needed):
            return no_labels(len(texts)), np.zeros(len(texts), np.float32)
        rows = tf_rows(texts, self._columns.find(ids_of(texts)) + 1)
        tfidf = weigh(csr_array(rows, shape=(len(texts), len(self._weights))), self._weights)
        cosines = product(tfidf, self._by_term)
        labels, best = cosines.argmax(axis=1).astype(np.int32), cosines.max(axis=1)
        fits = best > self._needed[labels]
        shares = 1 / np.maximum(((cosines / (best[:, None] + 1e-20)) ** _SHARPNESS).sum(axis=1), 1)
        return np.where(fits, labels, -1), shares * fits


def likeness(earlier: Sequence[Gist], later: Sequence[Gist]) -> Floats:
    """The cosine of each earlier gist with each later one."""
    rows = unit(_as_matrix([*earlier, *later])[2])
    return np.asarray((rows @ rows.T).toarray()[: len(earlier), len(earlier) :])


def _as_matrix(gists: Sequence[Gist]) -> tuple[Longs, Floats, csr_array]:
    """The gists' terms (t,), those terms' weights in texts (t,), and the centroids (gists, t)."""
    entries = np.array(
        [entry for gist in gists for entry in gist], [("id", "i8"), ("weight", "f4"), ("mean", "f4")]
    )
    ids, first, columns = np.unique(entries["id"], return_index=True, return_inverse=True)
    rows = (entries["mean"].copy(), columns.astype(np.int32), row_starts([len(gist) for gist in gists]))
    return ids, entries["weight"][first], csr_array(rows, shape=(len(gists), len(ids)))
