"""From term counts to the vectors that documents are compared by."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from worker.numeric.kernels import Floats, Ints
from worker.numeric.kmeans import kmeans
from worker.numeric.lsa import lsa, random_basis, unit_rows
from worker.numeric.sparse import strongest, with_data
from worker.topics.matrix import TermMatrix
from worker.topics.method import Method
from worker.topics.selection import f_weights, term_scores

_TERMS = 128  # of a document, the strongest. The rest add time, and nothing to the clusters
_CLASSES = 12  # provisional ones, for f; they need only be roughly right
_CLASS_SIZE = 20
_CLASS_DIMENSIONS = 32

# Selection is strongest for articles. In a headline one word decides the provisional class, so f would
# only reinforce that guess. The strength rises between these two numbers of shared words in a document.
_STRENGTH, _LEAST_STRENGTH = 0.45, 0.05
_FEW_WORDS, _MANY_WORDS = 15, 100


class Features(NamedTuple):
    weights: Floats  # for each term: IDF, times its weight from selection
    tfidf: csr_array  # with unit rows
    topics: Floats  # LSA, with unit rows
    shared: Floats  # the length that each row would have if its private terms counted towards the unit


def features(matrix: TermMatrix, method: Method, seed: int) -> Features:
    counts, n = matrix.counts, matrix.counts.shape[0]
    if method.plain_tfidf:
        tf, weights = counts, (np.log(n / matrix.frequencies) * matrix.is_word).astype(np.float32)
    else:
        tf, weights = with_data(counts, np.sqrt(counts.data)), matrix.idf()
    terms = len(weights) if method.plain_tfidf else _TERMS
    kept = counts @ np.square(weights)
    shared = np.sqrt(kept / np.maximum(kept + matrix.private * np.log(n + 1) ** 2, 1e-12)).astype(np.float32)

    tfidf = strongest(tf, weights, terms)
    topics = lsa(tfidf, random_basis(n, seed), 2)
    if method.selection:
        k = max(2, min(_CLASSES, n // _CLASS_SIZE))
        classes = kmeans(unit_rows(topics[:, :_CLASS_DIMENSIONS]), k, seed, starts=2, iterations=10)
        weights = weights * _selected(matrix, tfidf, classes, method)
        tfidf = strongest(tf, weights, terms)
        topics = lsa(tfidf, topics, 1)
    return Features(weights, tfidf, unit_rows(topics), shared)


def _selected(matrix: TermMatrix, tfidf: csr_array, classes: Ints, method: Method) -> Floats:
    words = matrix.is_word
    if method.keep is None or method.selection is None:
        length = max(matrix.frequencies[words].sum() / len(classes), 1)
        rise = np.log(length / _FEW_WORDS) / np.log(_MANY_WORDS / _FEW_WORDS)
        return f_weights(matrix.counts, classes, float(np.clip(_STRENGTH * rise, _LEAST_STRENGTH, _STRENGTH)))
    scores = np.where(words, term_scores(method.selection, matrix.counts, tfidf, classes), -np.inf)
    chosen = np.zeros(len(scores), np.float32)
    chosen[np.argsort(-scores, kind="stable")[: int(np.ceil(method.keep * words.sum()))]] = 1
    return chosen
