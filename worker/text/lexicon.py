"""jieba's dictionary and its model of unknown words, as arrays that a kernel can read."""

import functools
import warnings
from importlib import resources
from typing import NamedTuple

import numpy as np

from worker.numeric.hash_tables import EMPTY_HASH, Units, extended, finished, hash_of, slot_of, table_size
from worker.numeric.kernels import Doubles, Floats, Longs, leaf
from worker.text.characters import LOWER, character_table, units_of
from worker.text.regional_words import MAINLAND_WORDS

STATES = "BEMS"  # a character begins a word, ends it, is in its middle, or is a single word
UNKNOWN = ""  # the part of speech of a word that the dictionary lacks
NO_WORD = -np.inf  # the weight of what only begins longer words

_TAB, _NEWLINE, _ZERO, _A = b"\t\n0a"
_NEVER = -3.14e100  # jieba's logarithm of zero
_SIEVE_BITS = 1 << 22  # eight for each entry
_ENTRIES_PER_WORD = 1.4  # in jieba's dictionary, with the beginnings of its words

# Of the dictionary's 60 million. A user's word beats nearly any cut through it; regional ones are ordinary.
_USER_COUNT, _REGIONAL_COUNT = 3000, 100


class Lexicon(NamedTuple):
    slots: Longs  # a table of every word and every beginning of one, folded
    sieve: Units  # a bit for each key in the table. Most lookups fail, and this fits the processor's cache
    weights: Floats  # for each slot, the logarithm of its word's count, or NO_WORD
    singles: Floats  # (65536,) the same for each single character
    tags: Units  # for each slot, the first two letters of its word's part of speech, a byte each
    word_cost: float  # the logarithm of the sum of the counts
    emissions: Doubles  # (65536, 4) the logarithm of each character's probability in each state
    transitions: Doubles  # (5, 4) the same for each state after each other, and last at the start


@functools.cache
def load_lexicon(user_words: tuple[str, ...]) -> Lexicon:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # its patterns and its use of pkg_resources predate Python 3.12
        from jieba.finalseg import emit_P, start_P, trans_P

    stock = (resources.files("jieba") / "dict.txt").read_text(encoding="utf-8").replace(" ", "\t")
    added = [f"{word}\t{_REGIONAL_COUNT}\tnz\n" for pair in MAINLAND_WORDS.items() for word in pair]
    added += [f"{' '.join(word.split())}\t{_USER_COUNT}\n" for word in user_words]
    size = table_size(int(_ENTRIES_PER_WORD * stock.count("\n")) + sum(map(len, added)))
    slots, weights = np.zeros(size, np.int64), np.full(size, NO_WORD, np.float32)
    tags = np.zeros(size, np.uint16)
    total = _enter(units_of(stock), character_table(), slots, weights, tags)
    _enter(units_of("".join(added)), character_table(), slots, weights, tags)

    emissions = np.full((0x10000, len(STATES)), _NEVER)
    for column, state in enumerate(STATES):
        codes = character_table()[LOWER][units_of("".join(emit_P[state]))]
        np.maximum.at(emissions[:, column], codes, list(emit_P[state].values()))
    rows = [*(trans_P[state] for state in STATES), start_P]
    transitions = np.array([[row.get(state, -np.inf) for state in STATES] for row in rows])
    singles = np.empty(0x10000, np.float32)
    _weigh_singles(slots, weights, singles)
    bits = np.zeros(_SIEVE_BITS, bool)
    bits[slots >> 32 & _SIEVE_BITS - 1] = True
    sieve = np.packbits(bits, bitorder="little").view("<u2")
    return Lexicon(slots, sieve, weights, singles, tags, float(np.log(total)), emissions, transitions)


@leaf
def may_hold(sieve: Units, key: int) -> np.uint64:
    """1 or 0."""
    bit = key >> 32 & _SIEVE_BITS - 1
    return np.uint64(sieve[bit >> 4] >> (bit & 15) & 1)


@leaf
def _weigh_singles(slots: Longs, weights: Floats, singles: Floats) -> None:
    for unit in range(len(singles)):
        singles[unit] = weights[slot_of(slots, finished(extended(EMPTY_HASH, unit)))]


@functools.lru_cache(10_000)
def part_of_speech(word: str) -> str:
    """Of a normalised Chinese word, by the stock dictionary: `n` for a noun, `nr` for a person, and so on."""
    lexicon, units = load_lexicon(()), character_table()[LOWER].take(units_of(word))
    return int(lexicon.tags[slot_of(lexicon.slots, hash_of(units))]).to_bytes(2).lstrip(b"\0").decode()


@leaf
def _enter(lines: Units, table: Units, slots: Longs, weights: Floats, tags: Units) -> int:
    """Adds lines of a word, a tab, a count and any part of speech. Returns the sum of the counts."""
    total = at = slot = 0
    while at < len(lines):
        state, count, tag = EMPTY_HASH, 0, 0
        while lines[at] != _TAB:
            state = extended(state, table[LOWER, lines[at]])
            slot = slot_of(slots, finished(state))
            slots[slot] = finished(state)
            at += 1
        while at < len(lines) and lines[at] != _NEWLINE:
            if _ZERO <= lines[at] <= _ZERO + 9:
                count = 10 * count + lines[at] - _ZERO
            elif lines[at] >= _A and tag < 256:
                tag = 256 * tag + lines[at]
            at += 1
        tags[slot] = tags[slot] or tag
        weights[slot] = max(weights[slot], np.log(count))
        total, at = total + count, at + 1
    return total
