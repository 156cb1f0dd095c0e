"""A document's sketch: its most telling terms as a unit vector, small enough to remember for weeks.

Each term is one number: from the top, its bucket, whether it is a whole word, like a name, and in the title,
and then its weight. A short sketch ends in zeros.
"""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from worker.numeric.hash_tables import Units
from worker.numeric.kernels import Flags, Floats, Ints, Longs, kernel
from worker.numeric.largest import largest
from worker.text.characters import CLASS, HAN, LOWER, character_table
from worker.text.counting import CHARACTER, KIND, WORD
from worker.text.lexicon import load_lexicon
from worker.text.terms import Terms, joined

Packed = NDArray[np.uint32]

TERMS = 48  # more found no more stories
BUCKETS = 2**18  # terms are hashed into these; two sketches share one by chance once in a hundred times
ID_SHIFT = 40  # a bucket is the bits of a term's id from here up
BUCKET_SHIFT, IS_WORD, IS_NAME, IN_TITLE, FULL_WEIGHT = 14, 2**13, 2**12, 2**11, 2**11 - 1

_RECENT = 8000  # documents, beyond which the counts are halved, so that rarity follows the news
_UNSEEN = 50  # imagined documents with other words, so that a handful of real ones still have rare words
_RARITY_POWER = 0.6  # flatter than the usual IDF, since a big story makes its own names common
_COMMON = 1.5  # a rarity below which lower-case words fade, since they may be a language's function words
_LEAD_UNITS, _LATIN_LEAD_UNITS = 240, 400  # about the first paragraph, which says what happened
_RARE_COUNT = 60  # in the dictionary's 60 million words
_NAME_WEIGHT = 1.5  # names tell events apart, where other words only tell their kinds
_OPENING_UNITS = 100  # which stand for the title of a document that has none
_BODY_WEIGHT, _CHARACTER_WEIGHT, _PREFIX_WEIGHT = 0.5, 0.5, 0.7


class Sketches(NamedTuple):
    """Of n documents."""

    terms: Packed  # (n, TERMS)
    lengths: Floats  # (n,) the logarithm of its number of distinct words


class Rarity:
    """How many of the recent documents have each term."""

    def __init__(self) -> None:
        self.seen = 0  # documents ever
        self._documents = 0.0
        self._counts = np.zeros(BUCKETS, np.float32)

    def count(self, texts: Sequence[Terms]) -> None:
        if self._documents > _RECENT:
            self._documents /= 2
            self._counts /= 2
        self.seen += len(texts)
        self._documents += len(texts)
        if texts:
            np.add.at(self._counts, _buckets(np.concatenate([each.ids for each in texts])), np.float32(1))

    def sketch(self, texts: Sequence[Terms]) -> Sketches:
        ids, starts = joined([each.ids for each in texts])
        spans = np.concatenate([each.spans for each in texts])
        having = np.minimum(self._counts[_buckets(ids)], self._documents) + np.float32(0.5)
        rarity = np.log(np.float32(self._documents + _UNSEEN) / having)
        units, text_starts = joined([np.frombuffer(each.words, np.uint16) for each in texts])
        initials = units[np.repeat(text_starts[:-1], np.diff(starts)) + spans // 256]
        fading = np.where(_lower_case()[initials], np.minimum(rarity / _COMMON, 1) ** 2, 1)
        weights = (
            np.sqrt(np.concatenate([each.counts for each in texts])) * fading * (1 + rarity) ** _RARITY_POWER
        )
        leads = [each.title_end + (_LEAD_UNITS if each.chinese else _LATIN_LEAD_UNITS) for each in texts]
        words = _by_kind_and_place(weights, ids, spans, starts, np.array(leads))
        places, best = largest(weights, starts.astype(np.int32), TERMS, 0.0)

        rows, columns = np.nonzero(places >= 0)
        chosen = starts[rows] + places[rows, columns]
        ids, offsets = ids[chosen], spans[chosen] // 256
        is_word, is_name = ids & KIND == WORD, _name_like(ids, initials[chosen])
        in_title = offsets < np.array([each.title_end or _OPENING_UNITS for each in texts])[rows]
        best[rows, columns] *= 1 + (_NAME_WEIGHT - 1) * is_name
        best *= (FULL_WEIGHT - 1) / np.maximum(np.linalg.norm(best, axis=1, keepdims=True), 1e-9)
        packed = np.ceil(best).astype(np.uint32)
        flags = IS_WORD * is_word + IS_NAME * is_name + IN_TITLE * in_title
        packed[rows, columns] += ((_buckets(ids) << BUCKET_SHIFT) + flags).astype(np.uint32)
        return Sketches(packed, np.log1p(words))


@functools.cache
def _lower_case() -> Flags:
    """For each UTF-16 unit, whether it is a small letter."""
    return np.array([chr(code).islower() for code in range(0x10000)])


def _name_like(ids: Longs, initials: Units) -> Flags:
    """Words that begin with a capital, or that are Chinese and rare or unknown in the language at large."""
    lexicon, table = load_lexicon(()), character_table()
    rare = _log_counts(ids, lexicon.slots, lexicon.weights) < np.log(_RARE_COUNT)
    capital = table[LOWER][initials] != initials
    return np.asarray((ids & KIND == WORD) & np.where(table[CLASS][initials] == HAN, rare, capital))


def _buckets(ids: Longs) -> Longs:
    return (ids >> ID_SHIFT) & (BUCKETS - 1)


@kernel
def weight_of(term: np.uint32) -> np.float32:
    return np.float32(term & FULL_WEIGHT) * np.float32(1 / FULL_WEIGHT)


@kernel
def _by_kind_and_place(weights: Floats, ids: Longs, spans: Ints, starts: Longs, leads: Longs) -> Floats:
    """Lowers the weights of parts of words, and of terms past the lead. Also counts each text's words."""
    words = np.zeros(len(leads), np.float32)
    for row in range(len(leads)):
        for entry in range(starts[row], starts[row + 1]):
            kind = ids[entry] & KIND
            words[row] += kind == WORD
            weights[entry] *= (
                1.0 if kind == WORD else _CHARACTER_WEIGHT if kind == CHARACTER else _PREFIX_WEIGHT
            )
            weights[entry] *= 1.0 if spans[entry] // 256 < leads[row] else _BODY_WEIGHT
    return words


@kernel
def _log_counts(ids: Longs, slots: Longs, weights: Floats) -> Floats:
    """Looks words up in the lexicon, whose keys are term ids but for the bits of the kind."""
    found = np.empty(len(ids), np.float32)
    for place in range(len(ids)):
        slot = (ids[place] >> 2) & (len(slots) - 1)
        while slots[slot] and (slots[slot] ^ ids[place]) & ~KIND:
            slot = (slot + 1) & (len(slots) - 1)
        found[place] = weights[slot]
    return found
