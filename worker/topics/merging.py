"""Joins small cells of the map into clusters, along the neighbour graph. This is what chooses K."""

import numpy as np
from scipy.sparse import csr_array

from worker.numeric.kernels import Doubles, Ints, kernel
from worker.numeric.labels import renumbered
from worker.numeric.sparse import by_class, unit, with_data

# Two groups join if their links, as a multiple of what chance would give them, exceed this times the
# root of the share of all links that cross a border. A noisy graph therefore needs stronger evidence.
_LINK = 1.5
_LEAST_NOISE = 0.02
# Chance gives two small groups almost no links, so one stray link would join them. This share of the
# window is added to the larger one's size.
_SIZE_FLOOR = 0.025
# Where most documents have close kin, the window holds single events and not broad subjects, and a small
# group is likelier to be a topic of its own. The floor then rises with the graph's tightness.
_TIGHT, _TIGHT_FLOOR = 0.15, 0.8
_MOST_FLOOR = 10  # times the group's own size, or single documents could never begin to join
# Groups from one earlier cluster count their links for more, and groups from two for less. A cluster
# therefore splits or merges only on clear evidence, and K does not flap.
_TOGETHER, _APART = 1.3, 0.5
_LOYAL_LIKENESS = 0.05  # the same margin, for a cosine
# The cosine at which two clusters are one topic. It falls by this much of the mean cosine between clusters.
_ALIKE, _ONE_STORY = 0.9, 0.6
_RESOLUTION = 0.65  # at 1, modularity favours clusters of one size


def links_between(p: csr_array, labels: Ints, count: int) -> Doubles:
    """The share of the graph's weight that runs between each pair of groups."""
    return np.asarray(by_class(by_class(p, labels, count).T.tocsr(), labels, count).toarray(), np.float64)


def modularity(p: csr_array, labels: Ints) -> float:
    links = links_between(p, labels, int(labels.max()) + 1)
    return float(np.trace(links) - _RESOLUTION * np.square(links.sum(axis=1)).sum())


def merge_alike(words: csr_array, labels: Ints, origins: Ints) -> Ints:
    """Joins clusters whose leading words are the same, however few links they have.

    The neighbour graph is relative: it finds parts in a window that holds only one story.
    """
    sums = by_class(words, labels, len(origins))
    leading = unit(with_data(sums, np.square(sums.data)))
    products = (leading @ leading.T).toarray().astype(np.float64)
    usual = (products.sum() - products.trace()) / max(products.size - len(products), 1)
    likeness = _ALIKE - _ONE_STORY * usual
    known = (origins[:, None] >= 0) & (origins >= 0)
    needed = likeness + known * np.where(origins[:, None] == origins, -_LOYAL_LIKENESS, _LOYAL_LIKENESS)
    np.fill_diagonal(needed, np.inf)
    groups = np.arange(len(origins))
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


def merge_cells(p: csr_array, cells: Ints, origins: Ints, k: int | None, tightness: float) -> Ints:
    """Each document's cluster. `origins` has the earlier cluster of each cell, or −1."""
    floor = _SIZE_FLOOR + _TIGHT_FLOOR * max(0.0, tightness - _TIGHT)
    groups = _agglomerate(
        links_between(p, cells, len(origins)), origins.copy(), k or 1, -1.0 if k else _LINK, floor
    )
    return renumbered(groups[cells])


@kernel
def _agglomerate(links: Doubles, origins: Ints, fewest: int, weakest: float, floor: float) -> Ints:
    """Joins the most strongly linked pair, again and again. Each group remembers its best partner."""
    m = len(links)
    sizes, groups = links.sum(axis=1), np.arange(m).astype(np.int32)
    noise = sizes.sum() - np.trace(links)
    partners, strengths = np.full(m, -1), np.full(m, -1.0)
    for _ in range(m - fewest):
        for a in range(m):
            if groups[a] == a and partners[a] < 0:
                strengths[a] = -1.0
                for b in range(m):
                    if groups[b] == b and b != a:
                        small, large = min(sizes[a], sizes[b]), max(sizes[a], sizes[b])
                        # Among groups with no link at all, the smallest join first.
                        strength = (links[a, b] + 1e-9) / (
                            (small + 1e-6) * (large + min(floor, _MOST_FLOOR * large) + 1e-6)
                        )
                        if origins[a] >= 0 and origins[b] >= 0:
                            strength *= _TOGETHER if origins[a] == origins[b] else _APART
                        if strength > strengths[a]:
                            partners[a], strengths[a] = b, strength
        a = int(strengths.argmax())
        b = partners[a]
        if strengths[a] < weakest * np.sqrt(max(noise, _LEAST_NOISE)):
            break
        if sizes[b] > sizes[a]:
            a, b = b, a
        sizes[a] += sizes[b]
        noise -= 2 * links[a, b]
        strengths[b] = -np.inf
        for other in range(m):
            links[a, other] += links[b, other]
            links[other, a] = links[a, other]
            if groups[other] == b:
                groups[other] = a
            if other == a or partners[other] == a or partners[other] == b:
                partners[other] = -1
    return groups
