"""Measures what a few texts have in common. Their t tokens lie end to end, from the w + 1 `starts`."""

import numpy as np

from worker.numeric.hash_tables import Units, slot_of, table_size
from worker.numeric.kernels import Doubles, Flags, Ints, Longs, kernel
from worker.text.passages import SHINGLE, shingle_at
from worker.text.tokens import SIZE, WORD

_LEAD_WORDS = 60  # of a text's own, which are sought in the others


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
    tokens: Longs, starts: Longs, sharers: Ints, anchored: Flags, asked: Flags
) -> tuple[Longs, Doubles, float]:
    """A text's own tokens are those that no other has word for word, and that are not `anchored` (t,).

    Returns (w,) the letters of each text's own; (w, w) its likeness to each other text, which is the share
    of its first own words that the other has; and the share of the `asked` (t,) words that their texts also
    use as their own.
    """
    w, keys = len(starts) - 1, np.empty(len(tokens), np.int64)
    for at in range(len(tokens)):
        keys[at] = tokens[at, WORD]
    places, holders = _holders(keys, starts)
    owners, own, likeness = np.zeros(len(holders), np.uint16), np.zeros(w, np.int64), np.zeros((w, w))
    questions = echoes = 0
    for text in range(w):
        shared_until = words = 0
        for at in range(starts[text], starts[text + 1] - 1):
            shared_until = max(shared_until, at + (SHINGLE if sharers[at] > 1 else anchored[at]))
            if at >= shared_until:
                own[text] += tokens[at + 1, SIZE] - tokens[at, SIZE]
                owners[places[at]] |= 1 << text
                if words < _LEAD_WORDS and keys[at]:
                    for other in range(w):
                        likeness[text, other] += holders[places[at]] >> other & 1
                    words += 1
        for other in range(w):
            likeness[text, other] /= max(1, words)
        for at in range(starts[text], starts[text + 1] - 1):
            if asked[at] and keys[at]:
                questions, echoes = questions + 1, echoes + (owners[places[at]] >> text & 1)
    return own, likeness, echoes / max(questions, 1)
