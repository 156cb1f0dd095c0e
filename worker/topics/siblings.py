"""Joins self-contained groups that share a field's words, such as football and tennis.

A text's neighbours are its nearest few, so two large, tight groups have hardly a link, however related.
"""

import numpy as np
from scipy.sparse import csr_array

from worker.numeric.kernels import Flags, Ints
from worker.numeric.labels import renumbered, sizes_of
from worker.numeric.lsa import unit_rows
from worker.numeric.sparse import dense_sums
from worker.topics.merging import links_between, loyalty

GENERAL = 0.025  # a word of this share of the texts belongs to a field, and not to one story

_LEAST_WORDS = 100  # general ones; with fewer, as in headlines, groups are alike by chance
_CONTAINED = 0.88  # the share of a group's links that stay inside, above which the rest tell too little
_RELATED = 0.3  # groups of one field had cosines above 0.35, and others below 0.25
_LOYALTY = 0.05  # added for groups from one earlier topic, and taken off for groups from two


def merge_siblings(p: csr_array, tfidf: csr_array, general: Flags, labels: Ints, before: Ints) -> Ints:
    """Each text's new group (m,), from its group and its earlier topic, or −1.

    `general` (terms,) marks the words that count.
    """
    if general.sum() < _LEAST_WORDS:
        return labels
    rows = tfidf[:, general]
    while labels.max() > 0:
        links, means = (
            links_between(p, labels),
            dense_sums(rows, labels)[0] / sizes_of(labels)[:, None],
        )
        contained = links.diagonal() > _CONTAINED * links.sum(axis=1)
        marks = unit_rows((means - np.median(means, axis=0)).astype(np.float32))  # what sets each group apart
        cosines = marks @ marks.T + _LOYALTY * loyalty(labels, before)
        cosines = np.triu(cosines * contained * contained[:, None], 1)
        a, b = np.unravel_index(cosines.argmax(), cosines.shape)
        if cosines[a, b] < _RELATED:
            break
        labels = renumbered(np.where(labels == b, a, labels))
    return labels
