"""Cuts a text into words, by jieba's method: the likeliest dictionary words, then a guess at the rest.

The kernels make no string and hold no GIL, which is why jieba itself is not called.
"""

import numpy as np

from worker.numeric.hash_tables import EMPTY_HASH, Units, extended, finished, slot_of
from worker.numeric.kernels import Doubles, Floats, Ints, Longs, kernel, leaf
from worker.text.characters import CLASS, HAN, LETTER, LOWER
from worker.text.lexicon import NO_WORD, STATES, Lexicon, may_hold

_B, _E, _M, _S = map(np.int64, map(STATES.index, "BEMS"))  # the odd ones close a word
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
def _loose_runs(text: Units, table: Units, lengths: Ints, known: Longs) -> Ints:
    """(r, 2) the start and end of each run of single Chinese characters, which may be a name."""
    runs, count, run, at = np.empty((len(text) // 2 + 1, 2), np.int32), np.uint64(0), 0, np.uint64(0)
    while at < len(text):
        single = (lengths[at] == 1) & (table[CLASS, text[at]] == HAN)
        # Unlike jieba, do not give the end of a title to the name after it: 台中市 长卢秀燕.
        if table[LOWER, text[at]] == _CHIEF and at and not run and known[at - _ONE] >> 2 & 1:
            single = False
        count += np.uint64((run > 1) & (not single))
        run = (run + 1) * single
        at += np.uint64(lengths[at])
        runs[count, 0], runs[count, 1] = np.int64(at) - run, at
    return runs[: np.int64(count) + (run > 1)]


@kernel
def _by_model(
    text: Units, table: Units, emissions: Doubles, transitions: Doubles, lengths: Ints, known: Longs
) -> None:
    """Cuts each loose run anew by its likeliest states (Viterbi), unless it is a word that lost."""
    runs, sources = _loose_runs(text, table, lengths, known), np.empty((len(text), 4), np.int8)
    for run in range(len(runs)):
        start, end = runs[run, 0], runs[run, 1]
        if known[start] >> min(end - start, _LONGEST + 1) & 1:
            continue
        unit = table[LOWER, text[start]]
        b, e = transitions[4, _B] + emissions[unit, _B], transitions[4, _E] + emissions[unit, _E]
        m, s = transitions[4, _M] + emissions[unit, _M], transitions[4, _S] + emissions[unit, _S]
        for at in range(np.uint64(start + 1), np.uint64(end)):
            unit = table[LOWER, text[at]]
            into_b, sources[at, _B] = _likelier(e + transitions[_E, _B], _E, s + transitions[_S, _B], _S)
            into_e, sources[at, _E] = _likelier(b + transitions[_B, _E], _B, m + transitions[_M, _E], _M)
            into_m, sources[at, _M] = _likelier(b + transitions[_B, _M], _B, m + transitions[_M, _M], _M)
            into_s, sources[at, _S] = _likelier(e + transitions[_E, _S], _E, s + transitions[_S, _S], _S)
            b, e = into_b + emissions[unit, _B], into_e + emissions[unit, _E]
            m, s = into_m + emissions[unit, _M], into_s + emissions[unit, _S]
        state, length = int(_E if e > s else _S), 0
        for at in range(end - 1, start - 1, -1):
            lengths[at] = length = 1 + length * (1 - state % 2)
            state = sources[at, state]


@leaf
def _likelier(score: float, state: np.int64, other_score: float, other: np.int64) -> tuple[float, np.int64]:
    return max(score, other_score), state + (other - state) * (other_score >= score)
