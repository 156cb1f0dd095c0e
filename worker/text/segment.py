"""Cuts a text into words, by jieba's method: the likeliest dictionary words, then a guess at the rest.

The kernels make no string and hold no GIL, which is why jieba itself is not called.
"""

import numpy as np

from worker.numeric.hash_tables import EMPTY_HASH, Units, extended, finished, slot_of
from worker.numeric.kernels import Doubles, Floats, Ints, Longs, kernel
from worker.text.characters import CLASS, HAN, LETTER, LOWER
from worker.text.lexicon import NO_WORD, STATES, Lexicon, may_hold

_END, _SINGLE = STATES.index("E"), STATES.index("S")  # the odd states, which close a word
_ONE = np.uint64(1)  # unsigned places need no check for a negative index
_CHIEF = ord("长")
_LONGEST = 62  # units in a dictionary word, so that each length has a bit


@kernel
def word_lengths(text: Units, table: Units, lexicon: Lexicon) -> Ints:
    """(len(text),) the length of the word at each place where one begins. A mark or space is a word too.

    A run of letters and digits is never cut.
    """
    lengths, known = np.empty(len(text), np.int32), np.zeros(len(text), np.int64)
    weights = np.empty((_LONGEST + 1, len(text)), np.float32)
    _find_words(text, table, lexicon, known, weights)
    _likeliest_cut(text, table, known, weights, lexicon.word_cost, lengths)
    _by_model(text, table, lexicon.emissions, lexicon.transitions, lengths, known)
    return lengths


@kernel
def _find_words(text: Units, table: Units, lexicon: Lexicon, known: Longs, weights: Floats) -> None:
    """For each dictionary word, sets the bit of its length in `known`, and `weights[length, start]`.

    All starts grow by one unit at a time. That needs few branches, and no lookup waits for another.
    """
    n, slots, sieve = len(text), lexicon.slots, lexicon.sieve
    starts, states, count = np.empty(n + 1, np.uint32), np.empty(n + 1, np.uint64), np.uint64(0)
    after_letter = False
    for at in range(n):
        unit, is_letter = table[LOWER, text[at]], table[CLASS, text[at]] >= LETTER
        starts[count], states[count] = at, extended(EMPTY_HASH, unit)
        weights[1, at], weights[2, at] = lexicon.singles[unit], NO_WORD
        count += np.uint64(not (is_letter & after_letter))
        after_letter = is_letter
    for size in range(2, _LONGEST + 1):
        growing, count = count, np.uint64(0)
        for i in range(growing):
            last = starts[i] + np.uint64(size - 1)
            if last < n:
                starts[count], states[count] = starts[i], extended(states[i], table[LOWER, text[last]])
                count += may_hold(sieve, finished(states[count]))
        for i in range(count):  # any other key finds an empty slot, which has no word
            weights[size, starts[i]] = lexicon.weights[np.uint64(slot_of(slots, finished(states[i])))]
        for i in range(count):
            known[starts[i]] |= np.int64(weights[size, starts[i]] != NO_WORD) << size


@kernel
def _likeliest_cut(
    text: Units, table: Units, known: Longs, weights: Floats, word_cost: float, lengths: Ints
) -> None:
    """Fills `lengths`, and takes out of `known` the words that would end inside a run of letters."""
    n = len(text)
    best = np.zeros(n + 2)  # the score of the rest of the text from each place
    run = 0  # the letters and digits from here on
    for start in range(n - 1, -1, -1):
        run = run + 1 if table[CLASS, text[start]] >= LETTER else 0
        if run and start and table[CLASS, text[start - 1]] >= LETTER:
            best[start], lengths[start], known[start] = -np.inf, 1, 0
            continue
        at, length, sizes = np.uint64(start), max(run, 1), known[start] >> 3
        # Nearly all words are of one unit or two, and those are weighed without a branch.
        one, two = weights[1, at] + best[at + _ONE], weights[2, at] + best[at + _ONE + _ONE]
        score, longest, size = max(one, two), 1 + (two >= one), 3
        usable = 2 * (one > NO_WORD) + 4 * (two > NO_WORD)
        while sizes:
            if sizes & 1 and best[start + size] > -np.inf:
                usable |= 1 << size
                if weights[size, at] + best[start + size] >= score:
                    score, longest = weights[size, at] + best[start + size], size
            sizes, size = sizes >> 1, size + 1
        lengths[at], known[at] = longest if usable else length, usable
        best[at] = (score if usable else best[np.uint64(start + length)]) - word_cost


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
