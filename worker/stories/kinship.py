"""The remembered documents' sketches, an index of their terms, and each one's closest kin."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from worker.numeric.kernels import Doubles, Floats, Ints, kernel, leaf
from worker.stories.crowding import MEASURES, measure_crowding
from worker.stories.sketches import BUCKET_SHIFT, BUCKETS, TERMS, Packed, weight_of

KIN = 16
SAMPLE = 24  # rows by which a large group is judged
PROFILE = 48  # terms by which it is compared

_DEPTH = 300  # times a term's weight: how many of its latest documents are looked at
_SHORTLIST = 24  # those documents are ranked by part of the evidence, and so many are then compared in full
_LEAST_LIKENESS = 0.04


class Shelves(NamedTuple):
    """A row for each document, in order of filing. A group's number is the row of its newest document."""

    terms: Packed  # (n, TERMS) its sketch
    earlier: Ints  # (n, TERMS) the last entry of `terms` before each with the same bucket, or less than 0
    kin: Ints  # (n, KIN) the rows most like it, closest first
    likeness: Floats  # (n, KIN) their cosines; a short list ends in zeros
    echo: Floats  # (n,) its greatest cosine with an earlier row
    lengths: Floats  # (n,) as in Sketches
    days: Doubles  # (n,) its news time, or NaN if its sender gave none
    groups: Ints  # (n,) less than 0 once it is removed
    previous: Ints  # (n,) the row before it in its group, or less than 0
    sizes: Ints  # (n,) for a group, its number of rows
    samples: Ints  # (n, SAMPLE) for a group, the rows that stand for it
    profiles: Packed  # (n, PROFILE) for a group, the strongest terms of its sample, with their mean weights
    cohesions: Floats  # (n,) for a group, the mean cosine within its sample, each row with itself too
    hopes: Floats  # (n,) for a group that is being settled, its best log odds with any other


def _empty(rows: int) -> Shelves:
    def zeros(kind: type, *width: int) -> NDArray[Any]:
        return np.zeros((rows, *width), kind)

    return Shelves(
        *(zeros(np.uint32, TERMS), zeros(np.int32, TERMS), zeros(np.int32, KIN), zeros(np.float32, KIN)),
        *(zeros(np.float32), zeros(np.float32), zeros(np.float64), zeros(np.int32), zeros(np.int32)),
        *(zeros(np.int32), zeros(np.int32, SAMPLE), zeros(np.uint32, PROFILE)),
        *(zeros(np.float32), zeros(np.float32)),
    )


class Kinship:
    """Adding a document costs about the same however many there are."""

    def __init__(self) -> None:
        self.count = 0
        self.shelves = _empty(0)
        self.crowding = np.zeros(len(MEASURES), np.float32)
        self.scratch = np.zeros(BUCKETS, np.uint32)  # for kernels, which leave it as they found it
        self.scores, self.marks = np.zeros(0, np.float32), np.zeros(0, np.int32)  # likewise, but by row
        self._latest = np.full(BUCKETS, -1, np.int32)  # each bucket's last entry of `terms`

    def add(self, terms: Packed, lengths: Floats, days: Doubles) -> range:
        """Files each document as a group of its own."""
        rows = range(self.count, self.count + len(terms))
        if rows.stop > len(self.scores):
            self._keep(0, max(256, 3 * rows.stop // 2))
        shelves, new = self.shelves, slice(rows.start, rows.stop)
        shelves.terms[new], shelves.lengths[new], shelves.days[new] = terms, lengths, days
        _link(shelves, self._latest, self.scratch.view(np.float32), self.scores, rows.start, rows.stop)
        self.count = rows.stop
        measure_crowding(shelves.likeness, shelves.groups, self.count, self.crowding)
        return rows

    def drop_oldest(self, count: int) -> None:
        """Frees rows that have all been removed. Every later row's number falls by `count`."""
        self._keep(count, len(self.scores))
        shelves = self.shelves
        shelves.likeness[shelves.kin < count] = 0
        for numbers in (shelves.kin, shelves.groups, shelves.previous, shelves.samples):
            np.maximum(numbers - count, -1, out=numbers)
        for entries in (shelves.earlier, self._latest):
            np.maximum(entries - count * TERMS, -1, out=entries)

    def _keep(self, first: int, capacity: int) -> None:
        kept = _empty(capacity)
        for name in Shelves._fields:
            getattr(kept, name)[: self.count - first] = getattr(self.shelves, name)[first : self.count]
        self.shelves = kept  # only now, since another thread may be reading old rows
        self.count -= first
        self.scores, self.marks = np.zeros(capacity, np.float32), np.zeros(capacity, np.int32)


@leaf
def offer(rows: Ints, scores: Floats, row: int | np.int64, score: np.float32) -> None:
    """Puts the row in a list of the best, which is in falling order, if it belongs there."""
    place = len(rows)
    while place and scores[place - 1] < score:
        place -= 1
        if place + 1 < len(rows):
            rows[place + 1], scores[place + 1] = rows[place], scores[place]
    if place < len(rows):
        rows[place], scores[place] = row, score


@leaf
def stand_alone(shelves: Shelves, row: int | np.int64) -> None:
    """Makes the row a group of its own."""
    shelves.groups[row] = shelves.samples[row, 0] = row
    shelves.previous[row] = -1
    shelves.sizes[row] = shelves.cohesions[row] = 1
    for place in range(PROFILE):
        shelves.profiles[row, place] = shelves.terms[row, place] if place < TERMS else 0


@kernel
def _link(shelves: Shelves, latest: Ints, weights: Floats, scores: Floats, first: int, last: int) -> None:
    """Indexes the rows in turn. Each and its closest earlier rows are offered to one another as kin."""
    terms, earlier = shelves.terms.reshape(-1), shelves.earlier.reshape(-1)
    touched = np.empty(TERMS * _DEPTH, np.int32)
    # The terms' chains are followed side by side, so that no read from memory waits for another.
    heads, steps, pulls = np.empty(TERMS, np.int32), np.empty(TERMS, np.int32), np.empty(TERMS, np.float32)
    for row in range(first, last):
        stand_alone(shelves, row)
        count = chains = np.uint32(0)
        for entry in range(row * TERMS, (row + 1) * TERMS):
            bucket, weight = terms[entry] >> BUCKET_SHIFT, weight_of(terms[entry])
            if not weight:
                break
            heads[chains] = earlier[entry] = latest[bucket]
            latest[bucket], weights[bucket] = entry, weight
            steps[chains], pulls[chains] = int(_DEPTH * weight), weight
            chains = np.uint32(chains + ((heads[chains] >= 0) & (steps[chains] > 0)))
        while chains:
            going, chains = chains, np.uint32(0)
            for chain in range(going):
                found = np.uint32(heads[chain])
                other = touched[count] = found // np.uint32(TERMS)
                count = np.uint32(count + (scores[other] == 0))
                scores[other] += pulls[chain] * weight_of(terms[found])
                heads[chains], steps[chains], pulls[chains] = earlier[found], steps[chain] - 1, pulls[chain]
                chains = np.uint32(chains + ((heads[chains] >= 0) & (steps[chains] > 0)))

        shortlist, ranks = np.zeros(_SHORTLIST, np.int32), np.zeros(_SHORTLIST, np.float32)
        for other in touched[:count]:
            if scores[other] > ranks[-1] and other != row and shelves.groups[other] >= 0:
                offer(shortlist, ranks, np.int64(other), scores[other])
            scores[other] = 0
        for place in range(_SHORTLIST):
            close, cosine = np.int64(shortlist[place]), np.float32(0)
            for term in shelves.terms[close]:
                cosine += weights[term >> BUCKET_SHIFT] * weight_of(term)
            if ranks[place] and cosine > _LEAST_LIKENESS:
                offer(shelves.kin[row], shelves.likeness[row], close, cosine)
                offer(shelves.kin[close], shelves.likeness[close], row, cosine)
        shelves.echo[row] = shelves.likeness[row, 0]
        for term in shelves.terms[row]:
            weights[term >> BUCKET_SHIFT] = 0
