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
from worker.numeric.kernels import Floats, Ints, Longs, kernel, leaf
from worker.numeric.largest import largest
from worker.numeric.logarithm import logarithm
from worker.text.characters import CLASS, HAN, character_table
from worker.text.counting import CHARACTER, KIND, WORD
from worker.text.lexicon import load_lexicon
from worker.text.terms import Terms

Packed = NDArray[np.uint32]

TERMS = 32  # more found no more stories
BUCKETS = 2**18  # terms are hashed into these; two sketches share one by chance once in 250 times
BUCKET_SHIFT, IS_WORD, IS_NAME, IN_TITLE, FULL_WEIGHT = 14, 2**13, 2**12, 2**11, 2**11 - 1

_BATCH = 100  # texts whose terms fit in the processor's cache together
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
        for first in range(0, len(texts), _BATCH):
            _tally(np.concatenate([each.ids for each in texts[first : first + _BATCH]]), self._counts)

    def sketch(self, texts: Sequence[Terms]) -> Sketches:
        count, lexicon = len(texts), load_lexicon(())
        made = Sketches(np.zeros((count, TERMS), np.uint32), np.empty(count, np.float32))
        for first in range(0, count, _BATCH):
            batch, rows = _entries(texts[first : first + _BATCH]), slice(first, first + _BATCH)
            _weigh(batch, self._counts, self._documents, made.lengths[rows])
            places, best = largest(batch.weights, batch.starts, TERMS, 0.0)
            _pack(batch, places, best, lexicon.slots, lexicon.weights, made.terms[rows])
        return made


class _Entries(NamedTuple):
    """The terms of n texts end to end, e in all."""

    ids: Longs  # (e,)
    spans: Ints  # (e,)
    weights: Floats  # (e,) at first, their counts
    starts: Ints  # (n + 1,) of each text's terms
    units: Units  # the texts' `words`
    layout: Ints  # (n, 3) each text's first unit, its number of units in the title, and in the lead after it
    letters: Units  # (65536,) each unit's kind


def _entries(texts: Sequence[Terms]) -> _Entries:
    starts, layout, unit = [0], [], 0
    for each in texts:
        starts.append(starts[-1] + len(each.ids))
        layout.append((unit, each.title_end, _LEAD_UNITS if each.chinese else _LATIN_LEAD_UNITS))
        unit += len(each.words) // 2
    return _Entries(
        np.concatenate([each.ids for each in texts]),
        np.concatenate([each.spans for each in texts]),
        np.concatenate([each.counts for each in texts]),
        np.array(starts, np.int32),
        np.frombuffer(b"".join([each.words for each in texts]), np.uint16),
        np.array(layout, np.int32),
        _letter_kinds(),
    )


@functools.cache
def _letter_kinds() -> Units:
    kinds = [_SMALL * letter.islower() + _CAPITAL * letter.isupper() for letter in map(chr, range(0x10000))]
    return np.where(character_table()[CLASS] == HAN, _CHINESE, kinds).astype(np.uint16)


@leaf
def bucket_of(term_id: int) -> int:
    return (term_id >> 40) & (BUCKETS - 1)


@leaf
def weight_of(term: np.uint32) -> np.float32:
    return np.float32(term & FULL_WEIGHT) * np.float32(1 / FULL_WEIGHT)


@leaf
def _tally(ids: Longs, counts: Floats) -> None:
    for term_id in ids:
        counts[np.uint32(bucket_of(term_id))] += 1


@kernel
def _weigh(batch: _Entries, counts: Floats, documents: float, lengths: Floats) -> None:
    """Turns the terms' counts into their weights, and fills in the texts' `lengths`."""
    rarities = np.empty(len(batch.ids), np.float32)
    for entry in range(len(rarities)):
        rarities[entry] = counts[np.uint32(bucket_of(batch.ids[entry]))]
    for entry in range(len(rarities)):
        having = min(rarities[entry], np.float32(documents)) + np.float32(0.5)
        rarities[entry] = logarithm(np.float32(documents + _UNSEEN) / having)
    for row in range(len(lengths)):
        start, end, words = batch.starts[row], batch.starts[row + 1], 0
        ids, spans, weights, own = (
            batch.ids[start:end],
            batch.spans[start:end],
            batch.weights[start:end],
            rarities[start:end],
        )
        title_end, lead_end = batch.layout[row, 1], batch.layout[row, 1] + batch.layout[row, 2]
        for entry in range(len(ids)):
            kind, offset = ids[entry] & KIND, spans[entry] >> 8
            by_kind = 1.0 if kind == WORD else _CHARACTER_WEIGHT if kind == CHARACTER else _PREFIX_WEIGHT
            by_place = _TITLE_WEIGHT if offset < title_end else 1.0 if offset < lead_end else _BODY_WEIGHT
            weights[entry] = np.sqrt(weights[entry]) * (_FLATTENING + own[entry]) * by_kind * by_place
            words += kind == WORD
        for entry in range(len(ids)):
            initial = batch.units[np.uint32(batch.layout[row, 0] + (spans[entry] >> 8))]
            if (batch.letters[initial] == _SMALL) & (own[entry] < _COMMON):
                weights[entry] *= (own[entry] / _COMMON) ** 2
        lengths[row] = np.log1p(words)


@leaf
def _pack(
    batch: _Entries, places: Ints, weights: Floats, slots: Longs, log_counts: Floats, packed: Packed
) -> None:
    """Writes the sketches, from the places (n, TERMS) of the chosen terms, their weights, and the lexicon.

    A word is like a name if it has a capital, or is Chinese and rare or unknown in the language at large.
    """
    for row in range(len(places)):
        square, count = 0.0, 0
        while count < TERMS and places[row, count] >= 0:
            entry = batch.starts[row] + places[row, count]
            term_id, offset = batch.ids[entry], batch.spans[entry] >> 8
            initial, flags = batch.letters[batch.units[batch.layout[row, 0] + offset]], 0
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
            flags += IN_TITLE * (offset < (batch.layout[row, 1] or _OPENING_UNITS))
            packed[row, count] = (bucket_of(term_id) << BUCKET_SHIFT) + flags
            square, count = square + weights[row, count] ** 2, count + 1
        for place in range(count):
            packed[row, place] += int(weights[row, place] / np.sqrt(square) * (FULL_WEIGHT - 2)) + 1
