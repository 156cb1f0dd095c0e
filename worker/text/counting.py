"""Segmented text to counted terms. A term is a 64-bit hash, so there is no vocabulary to grow."""

import functools

import numpy as np

from worker.numeric.hash_tables import Units, hash_of, id_set, slot_of, table_size  # noqa: F401
from worker.numeric.kernels import Floats, Ints, Longs, kernel
from worker.text.segment import WORD_BREAK

# The two lowest bits of a term's id give its kind.
WORD, CHARACTER, PREFIX = 0, 1, 2
KIND = 3

_BREAK = ord(WORD_BREAK)
_PREFIX_LETTERS = 5
_MAX_WORD = 32  # a longer run of letters is a code or an address
_TITLE_WEIGHT = 2.0

# A word's characters, or its first letters, link texts that share few whole words. Short texts need
# that; in a long one, only this much of the opening is read so.
_OPENING = 300


@functools.cache
def letter_table() -> Units:
    """Each UTF-16 unit in lower case, or 0 if it is no letter or digit."""
    letters = (chr(code) for code in range(0x10000))
    return np.array([ord(each.lower()[0]) if each.isalnum() else 0 for each in letters], np.uint16)


def units_of(text: str) -> Units:
    return np.frombuffer(text.encode("utf-16-le"), np.uint16)


@kernel
def is_han(unit: int) -> bool:
    return 0x3400 <= unit <= 0x9FFF


@kernel
def _term_id(letters: Units, count: int, kind: int) -> int:
    return hash_of(letters, count) & ~KIND | kind


@kernel
def word_id(word: Units, table: Units) -> int:
    """The id under which `count_terms` looks a word up among the stop words."""
    return _term_id(table[word], len(word), WORD)


@kernel
def _singular(word: Units, size: int) -> int:
    """Strips a regular English plural in place. A full stemmer clustered no better."""
    if size < 4 or word[size - 1] != ord("s") or word[size - 2] in (ord("s"), ord("u"), ord("i")):
        return size
    if size > 4 and word[size - 2] == ord("e") and word[size - 3] == ord("i"):
        word[size - 3] = ord("y")
        return size - 2
    return size - 1


@kernel
def _word_end(text: Units, start: int, table: Units) -> tuple[int, bool]:
    """Where the word at `start` ends, and whether it is Chinese.

    The segmenter is trusted only for words with a Chinese character: it cuts café in two.
    """
    end, chinese = start, False
    while end < len(text) and table[text[end]]:
        chinese |= is_han(text[end])
        end += 1
    while not chinese and end + 1 < len(text) and text[end] == _BREAK:
        after = end + 1
        while after < len(text) and table[text[after]] and not is_han(text[after]):
            after += 1
        if after == end + 1 or (after < len(text) and is_han(text[after])):
            break
        end = after
    return end, chinese


@kernel
def count_terms(text: Units, title_end: int, table: Units, stop_ids: Longs) -> tuple[Longs, Floats, Ints]:
    """Each distinct term's id, its count, and its last span in `text`, as start × 256 + length."""
    capacity = len(text) // 2 + min(len(text), title_end + 2 * _OPENING) + 2
    slots = np.zeros(table_size(capacity), np.int64)
    places = np.empty(len(slots), np.int32)
    ids, counts, spans = (
        np.empty(capacity, np.int64),
        np.zeros(capacity, np.float32),
        np.empty(capacity, np.int32),
    )
    word, found = np.empty(_MAX_WORD, np.uint16), np.empty(_MAX_WORD + 1, np.int64)
    distinct = end = read = 0
    while end < len(text):
        if not table[text[end]]:
            end += 1
            continue
        start = end
        end, chinese = _word_end(text, start, table)
        size = digits = 0
        for unit in text[start:end]:
            if unit != _BREAK:
                word[min(size, _MAX_WORD - 1)] = table[unit]
                digits += ord("0") <= unit <= ord("9")
                size += 1
        read += size if start >= title_end else 0
        if size > _MAX_WORD or digits == size or stop_ids[slot_of(stop_ids, _term_id(word, size, WORD))]:
            continue

        terms = 0
        if size > 1:
            found[0], terms = _term_id(word, size if chinese else _singular(word, size), WORD), 1
        if read <= _OPENING and chinese:
            for i in range(size):
                if is_han(word[i]) and not stop_ids[slot_of(stop_ids, _term_id(word[i:], 1, WORD))]:
                    found[terms] = _term_id(word[i:], 1, CHARACTER)
                    terms += 1
        elif read <= _OPENING and size >= _PREFIX_LETTERS:
            found[terms] = _term_id(word, _PREFIX_LETTERS, PREFIX)
            terms += 1
        for term in found[:terms]:
            slot = slot_of(slots, term)
            if not slots[slot]:
                slots[slot], places[slot], ids[distinct] = term, distinct, term
                distinct += 1
            counts[places[slot]] += _TITLE_WEIGHT if start < title_end else 1.0
            spans[places[slot]] = start * 256 + end - start
    return ids[:distinct].copy(), counts[:distinct].copy(), spans[:distinct].copy()
