"""Each row's most similar rows, kept up as rows come and go."""

from functools import partial
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from worker.numeric.kernels import Flags, Floats, Ints, leaf
from worker.numeric.kmeans import kmeans
from worker.numeric.largest import largest_in_rows
from worker.numeric.sparse import Sparse, parts
from worker.numeric.threads import over_rows, together

# When more rows than this come at once, each is compared only with so many from its own region.
EXACT_UP_TO = 3000

_REGION, _REGION_DIMENSIONS = 600, 24  # rows on average, and the dense dimensions that regions are found in
_BLOCK = 256  # new rows that are compared in one pass over the rest
_JOB_ROWS = 2500  # of the rest; fewer are not worth another thread


class Similarity(NamedTuple):
    """Of rows i and j, it is share × sparse[i]·sparse[j] + queries[i]·candidates[j]. It must be symmetric."""

    sparse: csr_array  # (n, any)
    share: float
    queries: Floats  # (n, d)
    candidates: Floats  # (n, d)
    floor: float  # a neighbour is more similar than this, which is not negative


class Neighbours(NamedTuple):
    indices: Ints  # (n, k) in no order; −1 is an empty place
    similarities: Floats  # (n, k) 0 in an empty place

    @classmethod
    def blank(cls, rows: int, k: int) -> Self:
        return cls(np.full((rows, k), -1, np.int32), np.zeros((rows, k), np.float32))

    def of(self, kept: Flags) -> "Neighbours":
        """Those among the kept rows, renumbered. Later rows will fill the places that this empties."""
        numbers = np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1).astype(np.int32)
        indices = numbers.take(self.indices[kept])
        return Neighbours(indices, self.similarities[kept] * (indices >= 0))


def nearest(known: Neighbours, similarity: Similarity) -> Neighbours:
    """The neighbours of all n rows, where the first rows' neighbours among themselves are `known`."""
    (old, k), n = known.indices.shape, len(similarity.queries)
    found = Neighbours.blank(n, k)
    found.indices[:old], found.similarities[:old] = known
    # A row takes what beats its weakest neighbour, and asks less by the share of its places that are empty.
    taken = known.indices >= 0
    weakest = (known.similarities + ~taken).min(axis=1) * taken.mean(axis=1, dtype=np.float32)
    weakest = np.maximum(weakest, similarity.floor)

    blocks, exact = _blocks(similarity.queries, old), n - old <= EXACT_UP_TO
    index = _by_column(similarity.sparse, similarity.share) if exact and len(blocks) > 1 else None

    def search(block: Ints) -> tuple[Ints, Ints, Floats]:
        """Finds the block's neighbours, and returns the old rows that would take one of the block."""
        others = np.arange(n, dtype=np.int32) if exact else _around(block, similarity)
        scores = _scores(block, others, similarity, index)
        places, found.similarities[block] = largest_in_rows(scores, k, similarity.floor)
        found.indices[block] = np.where(places >= 0, others[places], -1)
        takers = others[: np.searchsorted(others, old)]
        new, taker = np.divmod(
            np.flatnonzero(scores[:, : len(takers)] > weakest[takers]), max(len(takers), 1)
        )
        return block[new], takers[taker], scores[new, taker]

    for offers in together([partial(search, block) for block in blocks]):
        _accept(*offers, *found)
    return found


def _blocks(queries: Floats, old: int) -> list[Ints]:
    """The new rows, in blocks. Where they are many, each block is from one region."""
    new = np.arange(old, len(queries), dtype=np.int32)
    regions = [new] if len(new) else []
    if len(new) > EXACT_UP_TO:
        labels = kmeans(queries[old:, :_REGION_DIMENSIONS], len(new) // _REGION, iterations=6)
        regions = [new[labels == label] for label in range(labels.max() + 1)]
    return [block for rows in regions for block in np.array_split(rows, -(-len(rows) // _BLOCK))]


def _around(block: Ints, similarity: Similarity) -> Ints:
    """The block, and the rows that are nearest to its centre, in order."""
    closeness = similarity.candidates @ similarity.queries[block].mean(axis=0)
    closeness[block] = np.inf
    return np.sort(np.argpartition(-closeness, EXACT_UP_TO)[:EXACT_UP_TO]).astype(np.int32)


def _by_column(rows: csr_array, share: float) -> Sparse:
    return parts((rows * share).tocsc())


def _scores(block: Ints, others: Ints, similarity: Similarity, index: Sparse | None) -> Floats:
    """The similarities (block, others). That of a row with itself is 0.

    `index` has the others by column, if that is worth making. A step indexes only its block instead.
    """
    sparse, share, queries, candidates, _ = similarity
    answering = candidates if len(others) == len(candidates) else candidates[others]
    scores = queries[block] @ answering.T
    flat, width = scores.ravel(), len(others)
    if index:
        _add_products(0, len(block), parts(sparse), block, index, flat, (width, 1))
    else:
        scanned = parts(sparse), others, _by_column(sparse[block], share)
        over_rows(_add_products, width, *scanned, flat, (1, width), least=_JOB_ROWS)
    scores[np.arange(len(block)), np.searchsorted(others, block)] = 0
    return np.asarray(scores)


@leaf
def _add_products(
    first: int, last: int, matrix: Sparse, rows: Ints, index: Sparse, scores: Floats, strides: tuple[int, int]
) -> None:
    """Adds the product of the i-th of the `rows` with the j-th in the `index`, at (i, j) by these strides."""
    (weights, columns, row_starts), (indexed_weights, indexed_rows, column_starts) = matrix, index
    for i in range(first, last):
        start, stride = np.uint64(i * strides[0]), np.uint64(strides[1])
        for entry in range(np.uint64(row_starts[rows[i]]), np.uint64(row_starts[rows[i] + 1])):
            column, weight = np.uint32(columns[entry]), weights[entry]
            for posting in range(np.uint64(column_starts[column]), np.uint64(column_starts[column + 1])):
                scores[start + np.uint32(indexed_rows[posting]) * stride] += weight * indexed_weights[posting]


@leaf
def _accept(offered: Ints, takers: Ints, scores: Floats, indices: Ints, similarities: Floats) -> None:
    """Each taker puts the row that it is offered in the place of its weakest neighbour, if that is weaker."""
    for offer in range(len(offered)):
        row, weakest = similarities[takers[offer]], 0
        least = row[0]
        for place in range(len(row)):
            if row[place] < least:
                weakest, least = place, row[place]
        if scores[offer] > least:
            indices[takers[offer], weakest], row[weakest] = offered[offer], scores[offer]
