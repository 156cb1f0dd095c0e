"""Groups on the shelves: their rows, and the sample and profile that stand for a group of any size."""

import numpy as np

from worker.numeric.kernels import Ints, kernel, leaf
from worker.stories.kinship import PROFILE, SAMPLE, Kinship, Shelves, stand_alone
from worker.stories.sketches import BUCKET_SHIFT, FULL_WEIGHT, IN_TITLE, IS_NAME, TERMS, Packed

# A term's tally over a sample is one number: the sum of its weights, then three counts of up to SAMPLE.
_USES, _TITLE_USES, _NAME_USES, _COUNT = 16, 21, 26, 31
_GRADES, _GRADE_SHIFT = 128, 4  # weights are graded, so that the strongest are found without sorting
_MOVED, _REFUSED = -1, -2  # a group's mark in a round of joining. A host's is 1 + the number it will have


class Members:
    """`members[group]` is its rows, rising, so the last is its number."""

    def __init__(self, kinship: Kinship) -> None:
        self._kinship = kinship

    def __getitem__(self, group: int) -> list[int]:
        shelves = self._kinship.shelves
        if (size := shelves.sizes.item(group)) == 1:
            return [group]
        rows = shelves.samples[group, :size] if size <= SAMPLE else _rows(shelves.previous, group, size)
        listed: list[int] = rows.tolist()
        return listed


@kernel
def _rows(previous: Ints, row: int, size: int) -> Ints:
    rows = np.empty(size, np.int32)
    for place in range(size - 1, -1, -1):
        rows[place], row = row, previous[row]
    return rows


@kernel
def form_groups(shelves: Shelves, rows: Ints, sizes: Ints, tallies: Packed) -> None:
    """Makes groups of these sizes from runs of rising rows. `tallies` is scratch, by bucket."""
    terms, grades, end = np.empty(SAMPLE * TERMS + 1, np.uint32), np.empty(_GRADES, np.int32), 0
    for size in sizes:
        start, end = end, end + size
        for place in range(start, end):
            shelves.previous[rows[place]] = rows[place - 1] if place > start else -1
        if size == 1:
            stand_alone(shelves, np.int64(rows[start]))
        else:
            _describe(shelves, np.int64(rows[end - 1]), tallies, terms, grades)


@kernel
def join_pairs(shelves: Shelves, pairs: Ints, marks: Ints, tallies: Packed) -> tuple[Ints, Ints]:
    """Joins pairs (m, 2) of a guest and a host, best first. Returns the hosts and their new numbers.

    A guest goes only to its best partner, and no host moves. `marks` is scratch, by row.
    """
    previous, count = shelves.previous, 0
    hosts, formed = np.empty(len(pairs), np.int32), np.empty(len(pairs), np.int32)
    for place in range(len(pairs)):
        guest, host = pairs[place, 0], pairs[place, 1]
        if marks[guest] == 0 and marks[host] == _MOVED:
            marks[guest] = _REFUSED
        elif marks[guest] == 0:
            if marks[host] <= 0:
                hosts[count], marks[host], count = host, host + 1, count + 1
            newer, older = max(guest, marks[host] - 1), min(guest, marks[host] - 1)
            marks[guest], marks[host] = _MOVED, newer + 1
            while older >= 0:
                if previous[newer] < older:
                    previous[newer], older = older, previous[newer]
                newer = previous[newer]

    terms, grades = np.empty(SAMPLE * TERMS + 1, np.uint32), np.empty(_GRADES, np.int32)
    for place in range(count):
        formed[place] = marks[hosts[place]] - 1
        _describe(shelves, np.int64(formed[place]), tallies, terms, grades)
    for place in range(len(pairs)):
        marks[pairs[place, 0]] = marks[pairs[place, 1]] = 0
    return hosts[:count], formed[:count]


@leaf
def _describe(shelves: Shelves, group: np.int64, tallies: Packed, terms: Packed, grades: Ints) -> None:
    """Fills in all that follows from the group's chain of rows. The last three arrays are scratch."""
    size, row = 0, group
    while row >= 0:
        shelves.groups[row], size, row = group, size + 1, shelves.previous[row]
    shelves.sizes[group] = size

    # Half of a large group's sample is its newest rows, and half is from all its past, lest it drift.
    taken, half = min(size, SAMPLE), SAMPLE // 2
    place, row, distinct = taken - 1, group, np.uint32(0)
    for rank in range(size - 1, -1, -1):
        if size <= SAMPLE or place >= half or rank == place * (size - half) // half:
            shelves.samples[group, place], place = row, place - 1
            for column in range(TERMS):
                term = terms[distinct] = shelves.terms[np.uint32(row), column]
                bucket, used = np.uint32(term >> BUCKET_SHIFT), term > 0
                distinct = np.uint32(distinct + (used & (tallies[bucket] == 0)))
                flags = ((term & IN_TITLE > 0) << _TITLE_USES) + ((term & IS_NAME > 0) << _NAME_USES)
                tallies[bucket] += (term & FULL_WEIGHT) + (used << _USES) + flags
        row = shelves.previous[row]

    square = 1.0
    for grade in range(_GRADES):
        grades[grade] = 0
    for entry in range(distinct):
        bucket = np.uint32(terms[entry] >> BUCKET_SHIFT)
        tally, tallies[bucket] = tallies[bucket], 0
        mean, uses = (tally & (2**_USES - 1)) / taken, tally >> _USES & _COUNT
        flags = IN_TITLE * (2 * (tally >> _TITLE_USES & _COUNT) >= uses)
        flags += IS_NAME * (2 * (tally >> _NAME_USES & _COUNT) > uses)
        terms[entry] = (bucket << BUCKET_SHIFT) + flags + min(int(mean), FULL_WEIGHT)
        grades[np.uint32((terms[entry] & FULL_WEIGHT) >> _GRADE_SHIFT)] += 1
        square += mean * mean
    shelves.cohesions[group] = square / FULL_WEIGHT**2

    stronger = 0
    for grade in range(_GRADES - 1, -1, -1):
        grades[grade], stronger = stronger, stronger + grades[grade]
    for place in range(PROFILE):
        shelves.profiles[group, place] = 0
    for entry in range(distinct):
        own = np.uint32((terms[entry] & FULL_WEIGHT) >> _GRADE_SHIFT)
        if grades[own] < PROFILE:
            shelves.profiles[group, np.uint32(grades[own])] = terms[entry]
            grades[own] += 1
