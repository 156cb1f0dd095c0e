"""Cuts a text into words, by jieba's method: the likeliest dictionary words, then a guess at the rest.

The kernels make no string and hold no GIL, which is why jieba itself is not called.
"""

import numpy as np

from worker.numeric.hash_tables import EMPTY_HASH, Units, extended, finished, slot_of
from worker.numeric.kernels import Doubles, Floats, Ints, Longs, kernel
from worker.text.characters import CLASS, HAN, LETTER, LOWER
from worker.text.lexicon import NO_WORD, STATES, Lexicon, may_hold

_END, _SINGLE = STATES.index("E"), STATES.index("S")  # the odd states, which close a word
_CHIEF = ord("长")
_LONGEST = 62  # units in a dictionary word, so that each length has a bit


@kernel
def word_lengths(text: Units, table: Units, lexicon: Lexicon) -> Ints:
    """(len(text),) the length of the word at each place where one begins. A mark or space is a word too.

    A run of letters and digits is never cut.
    """
    lengths, known = np.empty(len(text), np.int32), np.zeros(len(text), np.int64)
    _by_dictionary(
        text, table, lexicon.slots, lexicon.sieve, lexicon.weights, lexicon.word_cost, lengths, known
    )
    _by_model(text, table, lexicon.emissions, lexicon.transitions, lengths, known)
    return lengths


@kernel
def _by_dictionary(
    text: Units,
    table: Units,
    slots: Longs,
    sieve: Units,
    weights: Floats,
    word_cost: float,
    lengths: Ints,
    known: Longs,
) -> None:
    """Fills `lengths` with the likeliest cut, and `known` with a bit for the length of each possible word."""
    n = len(text)
    best = np.zeros(n + 1)  # the score of the rest of the text from each place
    for start in range(n - 1, -1, -1):
        lengths[start] = 1
        if table[CLASS, text[start]] >= LETTER:
            if start and table[CLASS, text[start - 1]] >= LETTER:
                best[start] = -np.inf
                continue
            while start + lengths[start] < n and table[CLASS, text[start + lengths[start]]] >= LETTER:
                lengths[start] += 1
        score, state = -np.inf, EMPTY_HASH
        for end in range(start + 1, min(n, start + _LONGEST) + 1):
            state = extended(state, table[LOWER, text[end - 1]])
            key = finished(state)
            if not may_hold(sieve, key):
                break
            slot = slot_of(slots, key)
            if not slots[slot]:
                break
            if weights[slot] != NO_WORD and best[end] > -np.inf:
                known[start] |= 1 << (end - start)
                if weights[slot] + best[end] >= score:
                    score, lengths[start] = weights[slot] + best[end], end - start
        best[start] = (score if known[start] else best[start + lengths[start]]) - word_cost


@kernel
def _by_model(
    text: Units, table: Units, emissions: Doubles, transitions: Doubles, lengths: Ints, known: Longs
) -> None:
    """Cuts anew each run of single Chinese characters, such as a name, by its likeliest states (Viterbi)."""
    scores, sources = np.empty((len(text), 4)), np.empty((len(text), 4), np.int8)
    start = 0
    while start < len(text):
        # Unlike jieba, do not give the end of a title to the name after it: 台中市 长卢秀燕.
        ends_title = start > 0 and table[LOWER, text[start]] == _CHIEF and known[start - 1] >> 2 & 1 == 1
        if ends_title and lengths[start] == 1:
            start += 1
            continue
        end = start
        while end < len(text) and lengths[end] == 1 and table[CLASS, text[end]] == HAN:
            end += 1
        if end - start > 1 and not known[start] >> min(end - start, _LONGEST + 1) & 1:
            for at in range(start, end):
                for state in range(4):
                    score = transitions[4, state] if at == start else -np.inf
                    for source in range(4 if at > start else 0):
                        if scores[at - 1, source] + transitions[source, state] >= score:
                            score = scores[at - 1, source] + transitions[source, state]
                            sources[at, state] = source
                    scores[at, state] = score + emissions[table[LOWER, text[at]], state]
            state = _END if scores[end - 1, _END] > scores[end - 1, _SINGLE] else _SINGLE
            for at in range(end - 1, start - 1, -1):
                lengths[at] = 1 if state % 2 else lengths[at + 1] + 1
                state = sources[at, state]
        start = max(end, start + lengths[start])
