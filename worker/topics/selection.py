"""Term selection: the function f of Yang et al. (2009)."""

import numpy as np
from scipy.sparse import csr_array

from worker.numeric.kernels import Doubles, Floats, Ints
from worker.numeric.labels import sizes_of
from worker.numeric.sparse import by_class, with_data

_PRIOR_DOCUMENTS = 10  # a term's weight leaves 1 only once it is in about this many documents
_COINCIDENCE = 0.5  # so many of a term's documents have it by chance, which matters only to the rarest


def class_table(matrix: csr_array, classes: Ints) -> tuple[csr_array, Doubles]:
    """The number of documents of each class that have each term, and the size of each class."""
    sizes = sizes_of(classes).astype(np.float64)
    return by_class(with_data(matrix, np.ones_like(matrix.data)), classes, len(sizes)), sizes


def g(sizes: Doubles) -> float:
    """Σ p(cᵢ)·p(cⱼ) over i < j."""
    return float(1 - np.square(sizes / sizes.sum()).sum()) / 2


def f(table: csr_array, sizes: Doubles) -> Doubles:
    """g(C) − [p(t)·g(C|t) + p(¬t)·g(C|¬t)] for each term, from sums over the classes that have the term."""
    n = sizes.sum()
    having = np.ones(len(sizes)) @ table
    squares = np.bincount(table.indices, np.square(table.data, dtype=np.float64), table.shape[1])
    other_squares = sizes @ sizes - 2 * (sizes @ table) + squares
    purity = squares / np.maximum(having, 1) + other_squares / np.maximum(n - having, 1)
    return np.asarray(np.maximum(g(sizes) - (1 - purity / n) / 2, 0))


def f_weights(matrix: csr_array, classes: Ints, strength: float) -> Floats:
    """Term weights around 1, from f for each document that has the term.

    f alone grows with a term's frequency, which would undo IDF. Chance alone gives it about g / n,
    which is taken off. A rare term keeps a weight near 1, so a story that the classes lack is not hidden.
    """
    table, sizes = class_table(matrix, classes)
    having = np.ones(len(sizes)) @ table
    evidence = np.maximum(f(table, sizes) * sizes.sum() / max(g(sizes), 1e-12) - 1, 0)
    usual = evidence.sum() / max(having.sum(), 1)
    gains = (evidence / usual + _PRIOR_DOCUMENTS) / (having + _PRIOR_DOCUMENTS) if usual else 1.0
    return np.asarray(gains**strength * (1 - _COINCIDENCE / np.maximum(having, 2)), np.float32)
