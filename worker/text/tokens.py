"""A text as a row of tokens, for comparing texts word for word. No dictionary is involved.

A token is a Chinese character, a word of another script, a number with its sign, or an EDGE. Punctuation
only says how strong a break comes before each token.
"""

import functools
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from worker.numeric.hash_tables import EMPTY_HASH, Units, extended, finished
from worker.numeric.kernels import Longs, kernel, leaf
from worker.numeric.threads import Result, in_turn
from worker.text.characters import (
    CLASS,
    DIGIT,
    HAN,
    LETTER,
    LOOSE,
    NARROW,
    OTHER,
    character_table,
    joined_units,
    units_of,
)
from worker.text.terms import EDGE

# The columns of a text's tokens.
VALUE = 0  # its character, or its hash
FORM = 1  # the same, except that all numbers have one
BREAK = 2  # the strength of the break before it
CUT = 3  # the unit at which that break lies
SIZE = 4  # the letters before it. A Chinese character says as much as three
WORD = 5  # a hash of the word that it ends, if that may tell a subject, or else 0
INITIAL = 6  # its first unit

EDGE_FORM, NUMBER_FORM = 1, 2
NO_BREAK, CLAUSE, BRACKET, SENTENCE = range(4)

_BATCH = 32  # texts that are worth a thread
_EDGE, _SPACE, _DOT = map(ord, EDGE + " .")
_TELLING_LETTERS = 5  # most function words are shorter, in any language. In Chinese, any pair may be a word

# The roles of marks. The two lowest bits are the strength of the break that a mark makes.
_STRENGTH, _OPENS, _SIGN, _JOINS, _QUOTES, _SPEAKS = 3, 4, 8, 16, 32, 64
_ROLES = {
    CLAUSE: ":-/",
    BRACKET: "()",
    SENTENCE: "\n。.!?…[]【】〔〕©|_—–•",
    _OPENS: "([【〔©",  # it belongs to what follows
    _QUOTES: '"”’」』',  # straight after a mark, it belongs to what went before
    _SIGN: "+-−±$€£¥<>",  # it belongs to a number that follows
    _SPEAKS: "%‰↑↓▲▼",  # it says as much as a word
    _JOINS: ".,:/-'’",  # between letters or digits it is part of the token, as in 1.5 or U.S
}


@functools.cache
def mark_roles() -> Units:
    """(65536,) the roles of each mark, as bits."""
    roles = np.zeros(0x10000, np.uint16)
    for role, marks in _ROLES.items():
        roles[units_of(marks)] |= role
    return roles


def tokens_of(text: str) -> Longs:
    """(n, 7) for a text that begins and ends with an EDGE, or for any piece of one."""
    units = units_of(text).copy()  # a read-only array would have the kernel compiled a second time
    return read_tokens(units, character_table(), mark_roles())


def over_texts(function: Callable[..., Result], texts: Iterable[str], *arguments: Any) -> Iterator[Result]:
    """Calls a kernel for batches of texts, on all cores, as `function(units, starts, table, roles, …)`."""
    unread, rest = iter(texts), (character_table(), mark_roles(), *arguments)
    batches = iter(lambda: list(islice(unread, _BATCH)), [])
    return in_turn(functools.partial(function, *joined_units(batch), *rest) for batch in batches)


@kernel
def read_tokens(text: Units, table: Units, roles: Units) -> Longs:
    """`tokens_of`, for kernels."""
    tokens = np.empty((len(text), 7), np.int64)
    count = at = size = cut = strength = last = 0  # `last` is the last token's character, if it is Chinese
    abbreviated = False
    while at < len(text):
        start, unit, kind = at, table[LOOSE, text[at]], table[CLASS, text[at]]
        at += 1
        if kind == HAN:
            value = form = int(unit)
            word, letters = _pair(last, value) if last and not strength else 0, 3
            last, abbreviated = value, False
        else:
            following = table[CLASS, text[at]] if at < len(text) else OTHER
            number = kind == DIGIT or (roles[unit] & _SIGN != 0 and following == DIGIT)
            if kind != LETTER and unit != _EDGE and not number and not roles[unit] & _SPEAKS:
                mark = CLAUSE if unit == _SPACE and last and following == HAN else roles[unit] & _STRENGTH
                if mark and not (abbreviated and unit == _DOT):
                    strength, cut = max(strength, mark), start if roles[unit] & _OPENS else at
                elif roles[unit] & _QUOTES and cut == start and table[CLASS, text[start - 1]] == OTHER:
                    cut = at
                continue
            state = extended(EMPTY_HASH, unit)
            while (kind == LETTER or number) and at < len(text):
                joins = roles[table[LOOSE, text[at]]] & _JOINS and at + 1 < len(text)
                if table[CLASS, text[at + 1 if joins else at]] < LETTER:
                    break
                state = extended(state, table[LOOSE, text[at]])
                at += 1
            value, letters, last = finished(state), at - start, 0
            form = NUMBER_FORM if number else value
            word = value if not number and letters >= _TELLING_LETTERS else 0
            abbreviated = letters <= 3 and unit != table[NARROW, text[start]]  # as in Gov.
            if unit == _EDGE:
                form, letters, strength, cut = EDGE_FORM, 0, SENTENCE, start
        tokens[count, VALUE], tokens[count, FORM], tokens[count, WORD] = value, form, word
        tokens[count, BREAK], tokens[count, CUT] = strength, cut if strength else start
        tokens[count, SIZE], tokens[count, INITIAL] = size, unit
        count, size, cut, strength = count + 1, size + letters, at, SENTENCE if unit == _EDGE else NO_BREAK
        # The rest of a run of Chinese characters, which is most of the work, needs none of those tests.
        while kind == HAN and at < len(text) and table[CLASS, text[np.uint64(at)]] == HAN:
            row, value = np.uint64(count), int(table[LOOSE, text[np.uint64(at)]])
            tokens[row, VALUE] = tokens[row, FORM] = tokens[row, INITIAL] = value
            tokens[row, WORD], tokens[row, BREAK] = _pair(last, value), NO_BREAK
            tokens[row, CUT], tokens[row, SIZE] = at, size
            count, size, last, at, cut = count + 1, size + 3, value, at + 1, at + 1
    return tokens[:count]


@leaf
def _pair(first: int, second: int) -> int:
    return finished(extended(extended(EMPTY_HASH, first), second))


@leaf
def phrase_hash(tokens: Longs, start: int, end: int) -> int:
    """The hash of a run of tokens, whatever their numbers."""
    state = EMPTY_HASH
    for at in range(start, end):
        state = extended(state, tokens[at, FORM])
    return finished(state)


@leaf
def body_start(tokens: Longs) -> int:
    """The place after the edge that ends the title."""
    at = 1
    while tokens[at, FORM] != EDGE_FORM:
        at += 1
    return at + 1
