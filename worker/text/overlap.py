"""Measures what a few texts have in common. Their t tokens lie end to end, from the w + 1 `starts`."""

from typing import NamedTuple

import numpy as np

from worker.numeric.hash_tables import Units, slot_of, table_size
from worker.numeric.kernels import Doubles, Flags, Ints, Longs, kernel
from worker.text.passages import SHINGLE, shingle_at
from worker.text.tokens import SIZE, WORD

_LEAD_WORDS = 60  # of a text's own, which are sought in the others


class Comparison(NamedTuple):
    own: Longs  # (w,) the letters of each text's own
    likeness: Doubles  # (w, w + 1) the share of its first own words that each text has, and then the passage
    echoed: float  # the share of the passage's words that a text also uses as its own


@kernel
def _holders(keys: Longs, starts: Longs) -> tuple[Ints, Units]:
    """Each key's slot in a table, and for each slot a bit for each text that has its key. 0 is nobody's."""
    slots, places = np.zeros(table_size(len(keys)), np.int64), np.empty(len(keys), np.int32)
    holders = np.zeros(len(slots) + 1, np.uint16)
    for text in range(len(starts) - 1):
        for at in range(np.uint64(starts[text]), np.uint64(starts[text + 1])):
            slot = np.uint64(slot_of(slots, keys[at]))
            slots[slot], places[at] = keys[at], np.int64(slot) if keys[at] else len(slots)
            holders[slot] |= (keys[at] != 0) << text
    return places, holders


@kernel
def shared_shingles(tokens: Longs, starts: Longs) -> tuple[Longs, Ints]:
    """The shingle (t,) that each token begins, and how many of the texts have that."""
    shingles = np.empty(len(tokens), np.int64)
    for at in range(len(tokens)):
        shingles[at] = shingle_at(tokens, at)
    sharers, holders = _holders(shingles, starts)
    for at in range(len(tokens)):
        bits, sharers[at] = holders[np.uint32(sharers[at])], 0
        while bits:
            bits, sharers[at] = bits & (bits - 1), sharers[at] + 1
    return shingles, sharers


@kernel
def compare_own_words(
    tokens: Longs, starts: Longs, sharers: Ints, anchored: Flags, passage: Flags
) -> Comparison:
    """A text's own tokens are those that no other has word for word, and that are not `anchored` (t,).

    `passage` (t,) marks the tokens of the passage that is in question.
    """
    w, keys = len(starts) - 1, np.empty(len(tokens), np.int64)
    for at in range(len(tokens)):
        keys[at] = tokens[at, WORD]
    places, holders = _holders(keys, starts)
    for at in range(len(tokens)):
        holders[places[at]] |= passage[at] << w
    owners, own, likeness = np.zeros(len(holders), np.uint16), np.zeros(w, np.int64), np.zeros((w, w + 1))
    asked = echoes = 0
    for text in range(w):
        shared_until = words = 0
        for at in range(starts[text], starts[text + 1] - 1):
            shared_until = max(shared_until, at + (SHINGLE if sharers[at] > 1 else anchored[at]))
            if at >= shared_until:
                own[text] += tokens[at + 1, SIZE] - tokens[at, SIZE]
                owners[places[at]] |= 1 << text
                if words < _LEAD_WORDS and keys[at]:
                    for other in range(w + 1):
                        likeness[text, other] += holders[places[at]] >> other & 1
                    words += 1
        for other in range(w + 1):
            likeness[text, other] /= max(1, words)
        for at in range(starts[text], starts[text + 1] - 1):
            if passage[at] and keys[at]:
                asked, echoes = asked + 1, echoes + (owners[places[at]] >> text & 1)
    return Comparison(own, likeness, echoes / max(asked, 1))
