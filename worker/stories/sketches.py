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
from worker.numeric.kernels import Floats, Ints, Longs, kernel
from worker.numeric.largest import largest
from worker.text.characters import CLASS, HAN, character_table
from worker.text.counting import CHARACTER, KIND, WORD
from worker.text.lexicon import load_lexicon
from worker.text.terms import Terms, joined

Packed = NDArray[np.uint32]

TERMS = 32  # more found no more stories
BUCKETS = 2**18  # terms are hashed into these; two sketches share one by chance once in a hundred times
BUCKET_SHIFT, IS_WORD, IS_NAME, IN_TITLE, FULL_WEIGHT = 14, 2**13, 2**12, 2**11, 2**11 - 1

_RECENT = 8000  # documents, beyond which the counts are halved, so that rarity follows the news
_UNSEEN = 50  # imagined documents with other words, so that a handful of real ones still have rare words
_FLATTENING = 3.0  # added to the usual IDF, since a big story makes its own names common
_COMMON = 1.5  # a rarity below which lower-case words fade, since they may be a language's function words
_LEAD_UNITS, _LATIN_LEAD_UNITS = 240, 400  # about the first paragraph, which says what happened
_RARE_COUNT = 60  # in the dictionary's 60 million words
_NAME_WEIGHT = 1.5  # names tell events apart, where other words only tell their kinds
_OPENING_UNITS = 100  # which stand for the title of a document that has none
_TITLE_WEIGHT, _BODY_WEIGHT, _CHARACTER_WEIGHT, _PREFIX_WEIGHT = 1.3, 0.5, 0.6, 0.7
_SMALL, _CAPITAL, _CHINESE = 1, 2, 3  # kinds of letter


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
            _tally(np.concatenate([each.ids for each in texts]), self._counts)

    def sketch(self, texts: Sequence[Terms]) -> Sketches:
        ids, starts = joined([each.ids for each in texts])
        spans, weights = (
            np.concatenate([getattr(each, name) for each in texts]) for name in ("spans", "counts")
        )
        units, text_starts = joined([np.frombuffer(each.words, np.uint16) for each in texts])
        ends = [(each.title_end, _LEAD_UNITS if each.chinese else _LATIN_LEAD_UNITS) for each in texts]
        batch = _Entries(ids, spans, starts, units, text_starts, np.array(ends), _letter_kinds())
        words = _weigh(batch, self._counts, self._documents, weights)
        places, best = largest(weights, starts.astype(np.int32), TERMS, 0.0)
        lexicon = load_lexicon(())
        return Sketches(_pack(batch, places, best, lexicon.slots, lexicon.weights), np.log1p(words))


class _Entries(NamedTuple):
    """The terms of n texts end to end, e in all."""

    ids: Longs  # (e,)
    spans: Ints  # (e,)
    starts: Longs  # (n + 1,) of each text's terms
    units: Units  # the texts' `words`
    text_starts: Longs  # (n + 1,) of each text's units
    ends: Longs  # (n, 2) the units in each title, and in the lead after it
    letters: Units  # (65536,) each unit's kind


@functools.cache
def _letter_kinds() -> Units:
    kinds = [_SMALL * letter.islower() + _CAPITAL * letter.isupper() for letter in map(chr, range(0x10000))]
    return np.where(character_table()[CLASS] == HAN, _CHINESE, kinds).astype(np.uint16)


@kernel
def bucket_of(term_id: int) -> int:
    return (term_id >> 40) & (BUCKETS - 1)


@kernel
def weight_of(term: np.uint32) -> np.float32:
    return np.float32(term & FULL_WEIGHT) * np.float32(1 / FULL_WEIGHT)


@kernel
def _tally(ids: Longs, counts: Floats) -> None:
    for term_id in ids:
        counts[bucket_of(term_id)] += 1


@kernel
def _weigh(batch: _Entries, counts: Floats, documents: float, weights: Floats) -> Floats:
    """Turns the terms' counts in `weights` into their weights. Returns each text's number of words."""
    words = np.zeros(len(batch.ends), np.float32)
    for row in range(len(words)):
        lead_end = batch.ends[row, 0] + batch.ends[row, 1]
        for entry in range(batch.starts[row], batch.starts[row + 1]):
            kind, offset = batch.ids[entry] & KIND, batch.spans[entry] >> 8
            having = min(counts[bucket_of(batch.ids[entry])], documents)
            rarity = np.log(np.float32((documents + _UNSEEN) / (having + 0.5)))
            weight = np.sqrt(weights[entry]) * (_FLATTENING + rarity)
            if rarity < _COMMON and batch.letters[batch.units[batch.text_starts[row] + offset]] == _SMALL:
                weight *= (rarity / _COMMON) ** 2
            weight *= 1.0 if kind == WORD else _CHARACTER_WEIGHT if kind == CHARACTER else _PREFIX_WEIGHT
            weight *= _TITLE_WEIGHT if offset < batch.ends[row, 0] else 1.0
            weights[entry] = weight if offset < lead_end else weight * _BODY_WEIGHT
            words[row] += kind == WORD
    return words


@kernel
def _pack(batch: _Entries, places: Ints, weights: Floats, slots: Longs, log_counts: Floats) -> Packed:
    """The sketches, from the places (n, TERMS) of the chosen terms, their weights, and the lexicon.

    A word is like a name if it has a capital, or is Chinese and rare or unknown in the language at large.
    """
    packed = np.zeros(places.shape, np.uint32)
    for row in range(len(places)):
        square, count = 0.0, 0
        while count < TERMS and places[row, count] >= 0:
            entry = batch.starts[row] + places[row, count]
            term_id, offset = batch.ids[entry], batch.spans[entry] >> 8
            initial, flags = batch.letters[batch.units[batch.text_starts[row] + offset]], 0
            if term_id & KIND == WORD:
                # The lexicon's keys are term ids, but for the bits of the kind.
                slot = (term_id >> 2) & (len(slots) - 1)
                while initial == _CHINESE and slots[slot] and (slots[slot] ^ term_id) & ~KIND:
                    slot = (slot + 1) & (len(slots) - 1)
                is_name = initial == _CAPITAL or (
                    initial == _CHINESE and log_counts[slot] < np.log(_RARE_COUNT)
                )
                weights[row, count] *= _NAME_WEIGHT if is_name else 1.0
                flags = IS_WORD + IS_NAME * is_name
            flags += IN_TITLE * (offset < (batch.ends[row, 0] or _OPENING_UNITS))
            packed[row, count] = (bucket_of(term_id) << BUCKET_SHIFT) + flags
            square, count = square + weights[row, count] ** 2, count + 1
        for place in range(count):
            packed[row, place] += int(weights[row, place] / np.sqrt(square) * (FULL_WEIGHT - 2)) + 1
    return packed
