"""Numbers 64-bit hashes from 0, so that they can be a matrix's columns."""

import numpy as np

from worker.numeric.hash_tables import slot_of
from worker.numeric.kernels import Ints, Longs, leaf


class Numbering:
    """Keys in the order of their first appearance. The table grows with them, to stay in the cache."""

    def __init__(self) -> None:
        self.keys = np.empty(0, np.int64)
        self._slots, self._numbers = np.zeros(1, np.int64), np.full(1, -1, np.int32)

    def find(self, keys: Longs) -> Ints:
        """Each key's number, or −1."""
        numbers = np.empty(len(keys), np.int32)
        _look_up(self._slots, self._numbers, keys, numbers, keys[:0], -1)
        return numbers

    def add(self, keys: Longs) -> Ints:
        """Each key's number. One that is new gets the next."""
        numbers, done = np.empty(len(keys), np.int32), 0
        while done < len(keys):
            if len(self.keys) == len(self._slots) // 2:
                self._grow(max(2 * len(self.keys), len(keys) // 16))
            new = np.empty(min(len(self._slots) // 2 - len(self.keys), len(keys)), np.int64)
            read, added = _look_up(
                self._slots, self._numbers, keys[done:], numbers[done:], new, len(self.keys)
            )
            self.keys, done = np.append(self.keys, new[:added]), done + read
        return numbers

    def _grow(self, room: int) -> None:
        size, known = 4 << max(room - 1, 0).bit_length(), self.keys
        self._slots, self._numbers, self.keys = (
            np.zeros(size, np.int64),
            np.full(size, -1, np.int32),
            known[:0],
        )
        self.add(known)


@leaf
def _look_up(
    slots: Longs, table: Ints, keys: Longs, numbers: Ints, new: Longs, first: int
) -> tuple[int, int]:
    """Writes the keys' numbers, and returns how many keys it has read and how many it has added.

    Unless `first` is −1, unknown keys are numbered from there and listed in `new`, until that is full.
    """
    added = 0
    for i in range(len(keys)):
        slot = slot_of(slots, keys[i])
        if table[slot] < 0 and first >= 0:
            if added == len(new):
                return i, added
            slots[slot], table[slot], new[added] = keys[i], first + added, keys[i]
            added += 1
        numbers[i] = table[slot]
    return len(keys), added
