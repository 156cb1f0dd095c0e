"""A text as a row of tokens, for comparing texts word for word. No dictionary is involved.

A token is a Chinese character, a word of another script, a number with its sign, or an EDGE. Punctuation
only says how strong a break comes before each token.
"""

import functools

import numpy as np

from worker.numeric.hash_tables import EMPTY_HASH, Units, extended, finished
from worker.numeric.kernels import Longs, kernel
from worker.text.characters import CLASS, DIGIT, HAN, LETTER, LOOSE, NARROW, character_table, units_of
from worker.text.terms import EDGE

# The columns of a text's tokens.
VALUE = 0  # its hash
FORM = 1  # the same, except that all numbers have one
BREAK = 2  # the strength of the break before it
CUT = 3  # the unit at which that break lies
SIZE = 4  # the letters before it. A Chinese character says as much as three
WORD = 5  # a hash of the word that it ends, if that may tell a subject, or else 0
INITIAL = 6  # its first unit

EDGE_FORM, NUMBER_FORM = 1, 2
NO_BREAK, CLAUSE, BRACKET, SENTENCE = range(4)

_EDGE = ord(EDGE)
_TELLING_LETTERS = 5  # most function words are shorter, in any language. In Chinese, any pair may be a word

# The roles of marks. The two lowest bits are the strength of the break that a mark makes.
_STRENGTH, _OPENS, _SIGN, _JOINS = 3, 4, 8, 16
_ROLES = {
    CLAUSE: ":-/",
    BRACKET: "()",
    SENTENCE: "\n。.!?…[]【】〔〕©|_—–•",
    _OPENS: "([【〔©",  # it belongs to what follows
    _SIGN: "+-−±$€£¥<>↑↓▲▼",  # it belongs to a number that follows
    _JOINS: ".,:/-'’",  # between letters or digits it is part of the token, as in 1.5 or U.S
}


@functools.cache
def _roles() -> Units:
    """(65536,) the roles of each mark, as bits."""
    roles = np.zeros(0x10000, np.uint16)
    for role, marks in _ROLES.items():
        roles[units_of(marks)] |= role
    return roles


def tokens_of(text: str) -> Longs:
    """(n, 7) for a text that begins and ends with an EDGE, or for any piece of one."""
    return _tokens(units_of(text), character_table(), _roles())


@kernel
def _tokens(text: Units, table: Units, roles: Units) -> Longs:
    tokens = np.empty((len(text), 7), np.int64)
    count = at = size = cut = strength = last = 0
    abbreviated = False
    while at < len(text):
        unit, kind = table[LOOSE, text[at]], table[CLASS, text[at]]
        following = table[CLASS, text[at + 1]] if at + 1 < len(text) else 0
        signed = roles[unit] & _SIGN and following == DIGIT
        if kind < HAN and unit != _EDGE and not signed:
            mark = CLAUSE if unit == ord(" ") and last == following == HAN else roles[unit] & _STRENGTH
            if mark and not (abbreviated and unit == ord(".")):
                strength, cut = max(strength, mark), at if roles[unit] & _OPENS else at + 1
            at += 1
            continue

        start, state = at, extended(EMPTY_HASH, unit)
        at += 1
        while (signed or kind >= LETTER) and at < len(text):
            joins = roles[table[LOOSE, text[at]]] & _JOINS and at + 1 < len(text)
            if table[CLASS, text[at + 1 if joins else at]] < LETTER:
                break
            state = extended(state, table[LOOSE, text[at]])
            at += 1
        value = finished(state)
        tokens[count, VALUE], tokens[count, INITIAL] = value, unit
        tokens[count, FORM] = (
            EDGE_FORM if unit == _EDGE else NUMBER_FORM if signed or kind == DIGIT else value
        )
        tokens[count, BREAK] = SENTENCE if unit == _EDGE else strength
        tokens[count, CUT] = cut if strength and unit != _EDGE else start
        tokens[count, SIZE] = size
        tokens[count, WORD] = value if kind == LETTER and at - start >= _TELLING_LETTERS else 0
        if kind == HAN and last == HAN and not strength:
            tokens[count, WORD] = value ^ (tokens[count - 1, VALUE] >> 1)
        size += 3 if kind == HAN else 0 if unit == _EDGE else at - start
        abbreviated = kind == LETTER and at - start <= 3 and unit != table[NARROW, text[start]]  # as in Gov.
        count, last, cut = count + 1, kind, at
        strength = SENTENCE if unit == _EDGE else NO_BREAK
    return tokens[:count]


@kernel
def phrase_hash(tokens: Longs, start: int, end: int) -> int:
    """The hash of a run of tokens, whatever their numbers."""
    state = EMPTY_HASH
    for at in range(start, end):
        state = extended(state, tokens[at, FORM])
    return finished(state)


@kernel
def body_start(tokens: Longs) -> int:
    """The place after the edge that ends the title."""
    at = 1
    while tokens[at, FORM] != EDGE_FORM:
        at += 1
    return at + 1
