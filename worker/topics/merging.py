"""Joins small cells of the map into topics, along the neighbour graph. This is what chooses K."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from worker.numeric.kernels import Doubles, Ints, Longs, kernel
from worker.numeric.labels import commonest, renumbered, sizes_of
from worker.numeric.sparse import by_class, dense_sums


class _Bar(NamedTuple):
    """Two groups join if their links, as a multiple of what chance would give them, exceed factor × noiseᵖ.

    Noise is the share of all links that cross a border, so a noisy graph needs stronger evidence.
    """

    factor: float
    power: float


# Cells join only on strong evidence. Once their borders are refined, the parts join on less.
_CELL_BAR, _PART_BAR = _Bar(2.5, 0.3), _Bar(1.35, 0.6)
_LEAST_NOISE = 0.02  # or clean groups would join on a single link
# Chance gives two small groups almost no links, so one stray link would join them. This share of the
# window is added to the larger one's size.
_SIZE_FLOOR = 0.005
# Where most texts have close kin, the window holds single events and not broad subjects, and a small
# group is likelier to be a topic of its own. The floor then rises with the graph's tightness.
_TIGHT, _TIGHT_FLOOR = 0.15, 0.8
_MOST_FLOOR = 10  # times the group's own size, or single texts could never begin to join
# Groups from one earlier topic count their links for more, and groups from two for less. A topic
# therefore splits or merges only on clear evidence, and K does not flap.
_TOGETHER, _APART = 1.1, 0.45
_RESOLUTION = 0.4  # at 1, modularity favours topics of one size


class Linkage(NamedTuple):
    """Joins groups of m texts. Its methods take each text's group (m,), and give its new one."""

    p: csr_array  # (m, m) the neighbour graph
    tightness: float
    before: Ints  # (m,) each text's earlier topic, or −1

    def down_to(self, labels: Ints, k: int) -> Ints:
        return self._merged(labels, 1.0, _Bar(-1.0, 0.0), k)

    def cells(self, cells: Ints) -> Ints:
        return self._merged(cells, 1.0, _CELL_BAR)

    def parts(self, labels: Ints, tfidf: csr_array) -> Ints:
        """Parts are large enough to have centroids, and their links count by the root of their cosine."""
        sums, _ = dense_sums(tfidf, labels)
        products = (sums @ sums.T).astype(np.float64)
        # Without each text's product with itself, which would make a small part seem unlike all others.
        lengths = np.sqrt(np.maximum(products.diagonal() - sizes_of(labels), 1e-2))
        return self._merged(labels, np.sqrt(np.minimum(products / lengths / lengths[:, None], 1)), _PART_BAR)

    def _merged(self, labels: Ints, likeness: Doubles | float, bar: _Bar, fewest: int = 1) -> Ints:
        links, sides = links_between(self.p, labels), loyalty(labels, self.before)
        weights = likeness * np.array([_APART, 1.0, _TOGETHER])[sides + 1]
        floor = _SIZE_FLOOR + _TIGHT_FLOOR * max(0.0, self.tightness - _TIGHT)
        groups = np.arange(len(links), dtype=np.int32)
        _agglomerate(links, weights, links.sum(axis=1), groups, (*bar, floor), fewest)
        return renumbered(groups[labels])


def loyalty(labels: Ints, before: Ints) -> Longs:
    """For each pair of groups (k, k): 1 if they are mostly of one earlier topic, −1 if of two, else 0."""
    origins = commonest(labels, before + 1) - 1
    return np.where(origins[:, None] == origins, 1, -1) * ((origins[:, None] >= 0) & (origins >= 0))


def links_between(p: csr_array, labels: Ints) -> Doubles:
    """The share of the graph's weight that runs between each pair of groups (k, k)."""
    k = int(labels.max()) + 1
    ends = csr_array((p.data, labels.take(p.indices), p.indptr), shape=(len(labels), k))
    return np.asarray(by_class(ends, labels, k).toarray(), np.float64)


def modularity(p: csr_array, labels: Ints) -> float:
    links = links_between(p, labels)
    return float(np.trace(links) - _RESOLUTION * np.square(links.sum(axis=1)).sum())


@kernel
def _agglomerate(
    links: Doubles,
    weights: Doubles,
    sizes: Doubles,
    groups: Ints,
    rule: tuple[float, float, float],
    fewest: int,
) -> None:
    """Joins the most strongly linked pair, again and again. Each group remembers its best partner."""
    (factor, power, floor), m, noise = rule, len(links), 0.0
    partners, strengths = np.empty(m, np.int32), np.empty(m, np.float32)
    for group in range(m):
        partners[group], noise = -1, noise + sizes[group] - links[group, group]
    for _ in range(m - fewest):
        best = -1
        for a in range(m):
            if groups[a] == a and partners[a] < 0:
                for b in range(m):
                    if groups[b] == b and b != a:
                        small, large = min(sizes[a], sizes[b]) + 1e-6, max(sizes[a], sizes[b]) + 1e-6
                        # Among groups with no link at all, the smallest join first.
                        strength = (links[a, b] * weights[a, b] + 1e-9) / small
                        strength /= large + min(floor, _MOST_FLOOR * large)
                        if partners[a] < 0 or strength > strengths[a]:
                            partners[a], strengths[a] = b, strength
            if groups[a] == a and (best < 0 or strengths[a] > strengths[best]):
                best = a
        if strengths[best] < factor * max(noise, _LEAST_NOISE) ** power:
            return
        a, b = best, partners[best]
        share, noise = sizes[b] / (sizes[a] + sizes[b] + 1e-12), noise - 2 * links[a, b]
        sizes[a] += sizes[b]
        for other in range(m):
            links[a, other] = links[other, a] = links[a, other] + links[b, other]
            weights[a, other] = weights[other, a] = (
                weights[a, other] * (1 - share) + weights[b, other] * share
            )
            if groups[other] == b:
                groups[other] = a
            if other == a or partners[other] == a or partners[other] == b:
                partners[other] = -1
