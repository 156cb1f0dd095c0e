"""Joins groups that have the same leading words, however few links they have.

The neighbour graph is relative: it finds parts even in a window that holds only one story.
"""

import numpy as np
from scipy.sparse import csr_array

from worker.numeric.kernels import Flags, Ints
from worker.numeric.labels import renumbered, sizes_of
from worker.numeric.lsa import unit_rows
from worker.numeric.sparse import dense_sums
from worker.topics.merging import loyalty

# The cosine that joins two groups, less so much of the mean one: as a rule, and in a window of one story.
_ALIKE, _USUAL, _ONE_STORY = 0.9, 0.6, 1.0
_LOYALTY = 0.05  # taken off for groups from one earlier topic, and added for groups from two
_EVERYWHERE = 0.75  # a word that is in effect in this share of the groups tells nothing of any

# Common words name the window's story if they are a large share of all leading words, or a fair share where
# texts repeat them. The words of a template, such as "X writes", come once in each text.
_LARGE_SHARE, _FAIR_SHARE = 0.3, 0.12


def merge_alike(words: csr_array, common: Flags, labels: Ints, before: Ints) -> Ints:
    """Each text's new group (m,), from its leading `words` (m, terms) and its group.

    `common` (terms,) marks the words with a meaning that many texts have, and `before` (m,) has each text's
    earlier topic, or −1.
    """
    k = int(labels.max()) + 1
    sums, columns = dense_sums(words, labels)
    weights = sums / sizes_of(labels)[:, None]
    spread = np.square(weights.sum(axis=0)) / np.square(weights).sum(axis=0)
    one_story = _one_story(words, common)
    leading = unit_rows(np.square(weights) * ((spread < _EVERYWHERE * k) | (common[columns] & one_story)))

    products = (leading @ leading.T).astype(np.float64)
    usual = (products.sum() - products.trace()) / max(k * k - k, 1)
    needed = _ALIKE - (_ONE_STORY if one_story else _USUAL) * usual - _LOYALTY * loyalty(labels, before)
    np.fill_diagonal(needed, np.inf)
    groups = np.arange(k)
    while True:
        lengths = np.sqrt(np.maximum(products.diagonal(), 1e-12))
        excess = products / lengths / lengths[:, None] - needed
        a, b = np.unravel_index(excess.argmax(), excess.shape)
        if excess[a, b] < 0:
            return renumbered(groups[labels])
        products[a] += products[b]
        products[:, a] += products[:, b]
        needed[b] = needed[:, b] = np.inf
        groups[groups == b] = a


def _one_story(words: csr_array, common: Flags) -> bool:
    shares, lengths = (
        np.square(words.data) * common.take(words.indices) / words.shape[0],
        np.diff(words.indptr),
    )
    once = np.repeat(np.minimum.reduceat(words.data, words.indptr[:-1][lengths > 0]), lengths[lengths > 0])
    return bool(shares.sum() >= _LARGE_SHARE or shares[words.data > once].sum() >= _FAIR_SHARE)
