"""From term counts to the vectors that texts are compared by."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from worker.numeric.kernels import Floats, Ints
from worker.numeric.kmeans import kmeans
from worker.numeric.lsa import lsa, random_basis, unit_rows
from worker.numeric.sparse import strongest
from worker.topics.matrix import TermMatrix
from worker.topics.selection import f_weights

_TERMS = 128  # of a text, the strongest. The rest add time, and nothing to the topics
_CLASSES, _CLASS_SIZE = 12, 20  # provisional ones, for f; they need only be roughly right
_CLASS_DIMENSIONS = 32

# Selection is strongest for articles. In a headline one word decides the provisional class, so f would
# only reinforce that guess. The strength rises between these two numbers of shared words in a text.
_STRENGTH, _LEAST_STRENGTH = 0.45, 0.05
_FEW_WORDS, _MANY_WORDS = 15, 100


class Vectors(NamedTuple):
    weights: Floats  # (terms,)
    tfidf: csr_array  # (n, terms) with unit rows
    lsa: Floats  # (n, 64)


def weighted(matrix: TermMatrix, weights: Floats, earlier: Vectors | None = None) -> Vectors:
    """The texts under these term weights. The LSA starts from the `earlier` one, if there is one."""
    tfidf = strongest(matrix.tf, weights, _TERMS)
    dense = lsa(tfidf, earlier.lsa, 1) if earlier else lsa(tfidf, random_basis(tfidf.shape[0]), 2)
    return Vectors(weights, tfidf, dense)


def provisional_classes(dense: Floats) -> Ints:
    """Rough classes (n,) from an LSA (n, 64). Selection needs classes, and a stream has none."""
    k = max(2, min(_CLASSES, len(dense) // _CLASS_SIZE))
    return kmeans(unit_rows(dense[:, :_CLASS_DIMENSIONS]), k, starts=2, iterations=10)


def selected(matrix: TermMatrix, vectors: Vectors) -> Vectors:
    """The same texts, with more weight on the terms that tell provisional classes apart."""
    length = max(matrix.frequencies[matrix.is_word].sum() / len(vectors.lsa), 1)
    rise = np.log(length / _FEW_WORDS) / np.log(_MANY_WORDS / _FEW_WORDS)
    strength = float(np.clip(_STRENGTH * rise, _LEAST_STRENGTH, _STRENGTH))
    gains = f_weights(matrix.counts, provisional_classes(vectors.lsa), strength)
    return weighted(matrix, vectors.weights * gains, vectors)
