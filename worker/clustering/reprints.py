"""Finds copies of a story: with another dateline, a trimmed ending, or traditional characters.

One text reprints another if nearly all of its shingles are in the other, and so are its figures. Two
items from one template share their phrasing, but differ in the names and figures.
"""

from collections.abc import Sequence

import numpy as np

from worker.kernels import Ints, Longs, kernel
from worker.text.analyser import Terms
from worker.text.counting import Units, hash_of, slot_of, table_size

_SHINGLE = 5  # letters
_CONTAINED = 0.9
_SHORTEST = 30  # letters; below this, only an exact copy counts
_LEAST_LENGTH = 0.25  # of the longer text; a quotation is no reprint
_DATELINE = 40  # letters at each end whose figures may differ, if the text is long enough to have a dateline
_RIVALS = 12  # the most originals that one anchor is checked against, which keeps the search linear


def find_originals(documents: Sequence[Terms]) -> Ints:
    """For each document, the first one that it copies, or itself. Longer documents must come first."""
    starts = np.cumsum([0, *(len(each.letters) for each in documents)])
    letters = np.concatenate([each.letters for each in documents])
    return _originals(letters, starts, np.array([each.anchors for each in documents]))


@kernel
def _originals(letters: Units, starts: Longs, anchors: Longs) -> Ints:
    n, width = anchors.shape
    slots = np.zeros(table_size(n * width), np.int64)
    newest, older = np.full(len(slots), -1, np.int32), np.empty(n * width, np.int32)  # a list for each anchor
    originals, tried = np.arange(n).astype(np.int32), np.full(n, -1, np.int32)
    for row in range(n):
        text = letters[starts[row] : starts[row + 1]]
        for anchor in anchors[row]:
            entry, steps = newest[slot_of(slots, anchor)], 0
            while entry >= 0 and steps < _RIVALS and originals[row] == row:
                other = entry // width
                if tried[other] != row and _copies(text, letters[starts[other] : starts[other + 1]]):
                    originals[row] = other
                tried[other], entry, steps = row, older[entry], steps + 1
        if originals[row] == row and len(text):
            for place, anchor in enumerate(anchors[row]):
                slot = slot_of(slots, anchor)
                slots[slot], older[row * width + place], newest[slot] = (
                    anchor,
                    newest[slot],
                    row * width + place,
                )
    return originals


@kernel
def _copies(text: Units, longer: Units) -> bool:
    if len(text) < _SHORTEST or len(text) < _LEAST_LENGTH * len(longer):
        return len(text) == len(longer) and bool((text == longer).all())
    known = np.zeros(table_size(len(longer)), np.int64)
    for start in range(len(longer) - _SHINGLE + 1):
        shingle = np.int64(hash_of(longer[start:], _SHINGLE))
        known[slot_of(known, shingle)] = shingle
    # A letter is new if no known shingle covers it.
    margin = min(_DATELINE, len(text) // 8)
    covered = missing = 0
    for start in range(len(text)):
        if start + _SHINGLE <= len(text) and known[slot_of(known, np.int64(hash_of(text[start:], _SHINGLE)))]:
            covered = start + _SHINGLE
        elif start >= covered:
            inside = margin <= start < len(text) - margin
            missing += 3 if inside else 1
            if missing > (1 - _CONTAINED) * len(text) or (inside and ord("0") <= text[start] <= ord("9")):
                return False
    return True
