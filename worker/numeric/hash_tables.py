"""Hashing, and tables of 64-bit hashes for kernels.

A table is an array of slots, in which 0 is an empty one. Its values go in other arrays of the same length.
"""

import numpy as np
from numpy.typing import NDArray

from worker.numeric.kernels import Longs, kernel, leaf

Units = NDArray[np.uint16]

# A hash is unsigned until it is finished, because the compiler takes signed overflow to be impossible.
EMPTY_HASH = np.uint64(0x3C6EF372FE94F82B)
_PRIME, _MIXER = np.uint64(0x100000001B3), np.uint64(0x2545F4914F6CDD1D)


@leaf
def extended(state: np.uint64, number: int) -> np.uint64:
    """An unfinished hash, with one more number in it."""
    return (state ^ np.uint64(number)) * _PRIME


@leaf
def finished(state: np.uint64) -> int:
    state = (state ^ (state >> np.uint64(31))) * _MIXER
    return int(np.int64(state ^ (state >> np.uint64(29))))


@leaf
def hash_of(units: Units) -> int:
    state = EMPTY_HASH
    for unit in units:
        state = extended(state, unit)
    return finished(state)


@leaf
def table_size(entries: int) -> int:
    """The number of slots that so many entries leave at least half empty."""
    size = 16
    while size < 2 * entries:
        size *= 2
    return size


@leaf
def slot_of(slots: Longs, key: int) -> int:
    """Where the key is, or else the empty slot where it belongs. Its two lowest bits may be a tag."""
    mask = len(slots) - 1
    slot = (key >> 2) & mask
    # One test for both ends of the search, since a processor cannot guess which of them it will be.
    while min(np.uint64(slots[np.uint64(slot)] ^ key), np.uint64(slots[np.uint64(slot)])):
        slot = (slot + 1) & mask
    return slot


@kernel
def id_set(keys: Longs) -> Longs:
    """A roomy table of the keys, for lookups that mostly fail."""
    slots = np.zeros(table_size(2 * len(keys)), np.int64)
    for key in keys:
        slots[slot_of(slots, key)] = key
    return slots
