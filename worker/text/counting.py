"""Words to counted terms. A term is a 64-bit hash, so there is no vocabulary to grow."""

from collections.abc import Iterable

import numpy as np

from worker.numeric.hash_tables import (
    EMPTY_HASH,
    Units,
    extended,
    finished,
    hash_of,
    id_set,
    slot_of,
    table_size,
)
from worker.numeric.kernels import Floats, Ints, Longs, kernel, leaf
from worker.text.characters import CLASS, DIGIT, HAN, LOWER, NARROW, SIMPLIFIED, character_table, units_of
from worker.text.regional_words import MAINLAND_WORDS
from worker.text.terms import WORD_BREAK

# The two lowest bits of a term's id give its kind.
WORD, CHARACTER, PREFIX = 0, 1, 2
KIND = 3

Counted = tuple[Longs, Floats, Ints, Units, Units, int, bool]  # see `count_terms`

_BREAK, _E, _I, _S, _U, _Y = map(ord, WORD_BREAK + "eisuy")
_PREFIX_LETTERS = 5
_MAX_WORD = 64  # a longer run of letters is a code or an address
_TITLE_WEIGHT = 2.0

# A word's characters, or its first letters, link texts that share few whole words. Short texts need
# that; in a long one, only this many letters of the body are read so.
_OPENING = 300


def word_id(word: str) -> int:
    """The id of a word as it stands, with its plural if it has one."""
    letters = character_table()[LOWER].take(units_of(word))
    return _id_of(letters)


@leaf
def _id_of(letters: Units) -> int:
    return hash_of(letters) & ~KIND


def replacements(stop_words: Iterable[str]) -> tuple[Longs, Longs]:
    """A table of the words that are not counted as they stand, and for each slot the id to count, or 0."""
    ids = {word_id(word): word_id(other) for word, other in MAINLAND_WORDS.items()}
    ids |= dict.fromkeys(map(word_id, stop_words), 0)
    slots = id_set(np.array(list(ids), np.int64))
    return slots, np.array([ids.get(key, 0) for key in slots.tolist()], np.int64)


@leaf
def _singular(word: Units, size: int) -> int:
    """Strips a regular English plural in place, and gives the new size. A stemmer clustered no better."""
    before = word[max(0, size - 2)]
    if size < 4 or word[size - 1] != _S or before in (_S, _U, _I):
        return size
    if size > 4 and before == _E and word[size - 3] == _I:
        word[size - 3] = _Y
        return size - 2
    return size - 1


@kernel
def count_terms(
    text: Units, lengths: Ints, title_end: int, table: Units, replaced: Longs, replacement: Longs
) -> Counted:
    """A text's `ids`, `counts`, `spans`, `words`, `written`, `title_end` and `chinese`, as in Terms.

    `lengths` are its words', and the last two arguments are from `replacements`.
    """
    capacity = len(text) // 2 + min(len(text), title_end + 2 * _OPENING) + 2
    slots = np.zeros(table_size(capacity), np.int64)
    places, spans = np.zeros(len(slots), np.uint32), np.empty(capacity, np.int32)
    ids, counts = np.empty(capacity, np.int64), np.zeros(capacity, np.float32)
    written, word = np.empty(2 * len(text) + 1, np.uint16), np.empty(_MAX_WORD, np.uint16)
    found = np.empty(_MAX_WORD + 1, np.int64)
    distinct = end = used = title_used = letters = body_letters = all_han = 0
    touching = False
    while end < len(text):
        start, size = end, lengths[np.uint64(end)]
        end += size
        title_used = used if start == title_end else title_used
        is_word = (size > 1) | (table[CLASS, text[np.uint64(start)]] >= HAN)
        written[np.uint64(used)] = _BREAK  # the word overwrites it, unless it touches the last
        used += touching & is_word
        touching, span, han, digits, state = is_word, used * 256 + size, 0, 0, EMPTY_HASH
        for i in range(size):
            unit = text[np.uint64(start + i)]
            written[np.uint64(used + i)] = table[NARROW, unit]
            state = extended(state, table[LOWER, unit])
            han += table[CLASS, unit] == HAN
            digits += table[CLASS, unit] == DIGIT
        used += size
        letters, all_han = letters + size * is_word, all_han + han
        body_letters += size * is_word * (start > title_end)
        opening = body_letters <= _OPENING
        if (not is_word) | (size > _MAX_WORD) | (digits == size) | ((size == 1) & (not opening)):
            continue
        for i in range(size if opening or not han else 0):
            word[i] = table[LOWER, text[start + i]]

        whole = finished(state) & ~KIND
        slot = slot_of(replaced, whole)
        if replaced[slot] and not replacement[slot]:
            continue
        found[0] = replacement[slot] or (whole if han else _id_of(word[: _singular(word, size)]))
        terms = int(size > 1)
        if opening and han:
            for i in range(size):
                character = _id_of(word[i : i + 1])
                if table[CLASS, word[i]] == HAN and not replaced[slot_of(replaced, character)]:
                    found[terms] = character | CHARACTER
                    terms += 1
        elif opening and size >= _PREFIX_LETTERS:
            found[terms] = _id_of(word[:_PREFIX_LETTERS]) | PREFIX
            terms += 1
        for i in range(terms):
            at = np.uint64(slot_of(slots, found[i]))
            is_new = slots[at] == 0  # as likely as not, so there is no branch on it
            slots[at], ids[np.uint64(distinct)], spans[np.uint64(distinct)] = found[i], found[i], span
            places[at] += is_new * distinct
            distinct += is_new
            counts[places[at]] += _TITLE_WEIGHT if start < title_end else 1.0
    chinese = 4 * all_han > letters  # one Chinese character says about as much as three letters
    words = np.empty(used, np.uint16)
    for i in range(used):
        words[i] = table[SIMPLIFIED, written[i]]
    return ids[:distinct], counts[:distinct], spans[:distinct], words, written[:used], title_used, chinese
