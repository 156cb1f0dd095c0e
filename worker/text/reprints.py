"""Finds copies of a story: with another dateline, a trimmed ending, or traditional characters.

One text reprints another if nearly all of its shingles are in the other, and so are its figures. Two
items from one template share their phrasing, but differ in the names and figures.
"""

from collections.abc import Sequence

import numpy as np

from worker.numeric.hash_tables import Units, hash_of, slot_of, table_size
from worker.numeric.kernels import Ints, Longs, kernel
from worker.text.fingerprint import mostly_han
from worker.text.terms import Terms, joined

_CONTAINED = 0.9
_LEAST_LENGTH = 0.25  # of the longer text; a quotation is no reprint
_COMPARED = 850  # letters of the shorter text
_SHORTEST = 30  # letters; below this, only an exact copy counts

# In Chinese characters. Other scripts take three letters for each.
_SHINGLE = 6
_MARGIN = 20  # at each end, where a dateline or a sign-off may differ
_FIGURE, _NAME = 7, 3  # new letters in a row, up to which they are a changed figure or name
_NAME_WEIGHT = 4

_RIVALS = 12  # the most originals that one anchor is checked against, which keeps the search linear


def find_originals(documents: Sequence[Terms]) -> Ints:
    """For each document, the first one that it copies, or itself. Longer documents must come first."""
    letters, starts = joined([each.letters for each in documents])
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
    scale = 1 if mostly_han(text) else 3
    size = _SHINGLE * scale
    known = np.zeros(table_size(len(longer)), np.int64)
    for start in range(len(longer) - size + 1):
        shingle = hash_of(longer[start:], size)
        known[slot_of(known, shingle)] = shingle
    # A letter is new if no known shingle covers it. Both texts were cut at one length, so the end is spared.
    length = min(len(text), _COMPARED)
    margin = min(_MARGIN * scale, length // 8)
    covered = missing = run = digits = 0
    for start in range(length):
        if start + size <= len(text) and known[slot_of(known, hash_of(text[start:], size))]:
            if digits and run <= _FIGURE * scale and margin <= start < length - margin:
                return False
            covered, run, digits = start + size, 0, 0
        elif start >= covered:
            run += 1
            digits += ord("0") <= text[start] <= ord("9")
            # A changed name is a short run inside the text. A long one is an added credit or sentence.
            missing += _NAME_WEIGHT if run <= _NAME * scale and margin <= start < length - margin else 1
            if missing > (1 - _CONTAINED) * length:
                return False
    return True
