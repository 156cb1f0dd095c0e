"""The measures of a term that the paper compares with its f."""

from typing import Literal

import numpy as np
from scipy.sparse import csr_array
from scipy.special import entr

from worker.numeric.kernels import Doubles, Ints
from worker.topics.selection import class_table, f

Measure = Literal["f", "tf", "tfidf", "entropy", "ig", "mi"]


def term_scores(measure: Measure, counts: csr_array, tfidf: csr_array, classes: Ints) -> Doubles:
    """How much each term is worth keeping, by one of the paper's measures."""
    if measure in ("tf", "tfidf"):
        return np.asarray((counts if measure == "tf" else tfidf).sum(axis=0), np.float64)
    table, sizes = class_table(counts, classes)
    if measure == "f":
        return f(table, sizes)
    inside, n = table.toarray().astype(np.float64), sizes.sum()
    having = inside.sum(axis=0)
    entropy = entr(inside / having).sum(axis=0)
    if measure == "entropy":
        return np.asarray(having * 1e-9 - entropy)  # of the many terms in one class only, the commonest first
    if measure == "ig":
        lacking = entr((sizes[:, None] - inside) / np.maximum(n - having, 1)).sum(axis=0)
        return np.asarray(entr(sizes / n).sum() - (having * entropy + (n - having) * lacking) / n)
    return np.asarray(np.log2((inside * n / having / sizes[:, None]).max(axis=0)))  # the paper's MImax
