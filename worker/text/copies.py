"""Whether one text is a copy of another.

A copy may have another dateline or sign-off, a trimmed ending, and a credit or a caption more or less.
No word of it may stand in place of another, since one word can reverse the news.
"""

import functools
from collections.abc import Iterable

import numpy as np

from worker.numeric.hash_tables import EMPTY_HASH, Units, extended, finished
from worker.numeric.kernels import Longs, kernel, leaf
from worker.text.terms import EDGE
from worker.text.tokens import (
    BRACKET,
    BREAK,
    CLAUSE,
    FORM,
    INITIAL,
    NUMBER_FORM,
    SIZE,
    VALUE,
    WORD,
    body_start,
    over_texts,
    phrase_hash,
    read_tokens,
    tokens_of,
)

ANCHORS = 8
_OPENING = 600  # characters, which hold more than the tokens that are anchored

_NEW_SHARE = 0.15  # of the shorter body, which the longer may lack
_TITLE_SHARE = 0.2  # of a title's words, which its own body has and a stock notice has not

# In letters, of which a Chinese character counts three.
_SIGN_OFF = 60  # if both texts end in more of their own, they only began alike
_SHORTEST = 90  # below this, only an exact copy counts
_SHORT_BODY = 360  # a shorter body may be a stock notice, so the titles must be the same
_ARTICLE = 750  # from here on, a text is no mere quotation from a longer one, and editors add odd words

# In tokens.
_MATCH = 5  # that agree, for two texts to be in step
_FIRST_MATCH = 16  # more at the start, since a heading repeats phrases of the text
_ASIDE = 5  # fewer are a change of wording, not a credit or a caption
_MOST_SKIPPED = 100  # at one place in the shorter text, which bounds the search
_ANCHORED = 80  # fewer than a copy keeps of its start

_WEIGHTY = "0 不 未 没 无 非 否 not no never nor neither none without longer almost nearly"


@functools.cache
def _weighty() -> set[int]:
    """The forms of the tokens that no copy adds or drops: numbers, and denials."""
    return set(tokens_of(_WEIGHTY)[:, FORM].tolist())


def opening_anchors(texts: Iterable[str]) -> Longs:
    """(n, ANCHORS) for each text: two hashes of its start, and the least hashes of its body's first phrases.

    A copy shares at least two.
    """
    openings = (text[: text.index(EDGE, 1) + _OPENING] for text in texts)
    return np.concatenate([np.empty((0, ANCHORS), np.int64), *over_texts(_anchor_all, openings)])


@kernel
def _anchor_all(units: Units, starts: Longs, table: Units, roles: Units) -> Longs:
    anchors = np.zeros((len(starts) - 1, ANCHORS), np.int64)
    for row in range(len(anchors)):
        _anchor(read_tokens(units[starts[row] : starts[row + 1]], table, roles), anchors[row])
    return anchors


@leaf
def _anchor(tokens: Longs, anchors: Longs) -> None:
    body, state = body_start(tokens), EMPTY_HASH
    for at in range(len(tokens)):
        state = extended(state, tokens[at, VALUE])
    anchors[0], anchors[1] = finished(state), finished(~state)
    first = body if len(tokens) > body + _MATCH else 0
    for start in range(first, min(first + _ANCHORED, max(len(tokens) - _MATCH, 1))):
        phrase = phrase_hash(tokens, start, min(start + _MATCH, len(tokens)))
        place = 2 + phrase % (ANCHORS - 2)
        anchors[place] = min(anchors[place], phrase) if anchors[place] else phrase


def is_copy(one: Longs, other: Longs) -> bool:
    """For the tokens of two texts. Their titles may differ, if each is about the body."""
    (title, body), (other_title, longer) = sorted(map(_parts, (one, other)), key=lambda each: _size(each[1]))
    size = _size(body)
    comparable = size >= max(_SHORTEST, min(_size(longer) / 4, _ARTICLE))
    if not (_contained(body, longer) if comparable else _same(body, longer)):
        return False
    if _same(title, other_title):
        return True
    if not _size(title) or not _size(other_title):
        return comparable
    return size >= _SHORT_BODY and _both_fit(title, other_title, body)


def _both_fit(title: Longs, other: Longs, body: Longs) -> bool:
    """Whether each of two titles is about this body, and they do not give rival figures."""
    figures = [set(each[each[:, FORM] == NUMBER_FORM, VALUE].tolist()) for each in (title, other)]
    if figures[0] - figures[1] and figures[1] - figures[0]:
        return False
    told = set(body[:, WORD].tolist())
    titles = (set(each[:, WORD].tolist()) - {0} for each in (title, other))
    return all(len(words & told) >= _TITLE_SHARE * len(words) for words in titles)


def _parts(tokens: Longs) -> tuple[Longs, Longs]:
    """The title and the body, each with the edge that ends it."""
    body = body_start(tokens)
    return tokens[1:body], tokens[body:]


def _size(part: Longs) -> int:
    return int(part[-1, SIZE] - part[0, SIZE])


def _same(part: Longs, other: Longs) -> bool:
    return np.array_equal(part[:, VALUE], other[:, VALUE])


def _contained(text: Longs, longer: Longs) -> bool:
    """Walks two bodies side by side, and judges each place where they part."""
    size, end, longer_end = _size(text), len(text) - 1, len(longer) - 1
    i, j = _in_step(text, 0, longer, 0, min(_FIRST_MATCH, end // 2))
    if i and j and text[0, VALUE] == longer[0, VALUE]:
        i = j = 0  # they begin alike, so they part in the middle of something
    if i == end or not _may_begin(text[: i + 1], longer[: j + 1], size):
        return False
    new = _size(text[: i + 1])
    while new <= _NEW_SHARE * size:
        both = min(end - i, longer_end - j)
        alike = int(np.append(text[i : i + both, VALUE] != longer[j : j + both, VALUE], True).argmax())
        next_i, next_j = _in_step(text, i + alike, longer, j + alike, _MATCH)
        added, dropped = text[i + alike : next_i + 1], longer[j + alike : next_j + 1]
        i, j, new = next_i, next_j, new + _size(added)
        if i == end:
            return new <= _NEW_SHARE * size and _may_end(added, dropped, size)
        if (_size(added) and _size(dropped)) or not (_aside(added, dropped) or _idle(added, dropped, size)):
            return False
    return False


# In the next four, each piece is what one text has and the other lacks, with the token that follows it.


def _aside(piece: Longs, other: Longs) -> bool:
    return max(len(piece), len(other)) > _ASIDE


def _idle(piece: Longs, other: Longs, size: int) -> bool:
    """Whether the pieces can be an editor's touch to a text of this size: they hold no number or denial."""
    return size >= _ARTICLE and _weighty().isdisjoint(
        [*piece[:-1, FORM].tolist(), *other[:-1, FORM].tolist()]
    )


def _may_begin(piece: Longs, other: Longs, size: int) -> bool:
    """Whether they can be datelines or headings. Those stand apart, unlike the 3 of "3 killed"."""
    apart = int(min(piece[-1, BREAK], other[-1, BREAK]))
    if _size(piece) and _size(other):
        return apart >= BRACKET or (_aside(piece, other) and _idle(piece, other, size))
    return apart >= CLAUSE or _aside(piece, other)


def _may_end(piece: Longs, other: Longs, size: int) -> bool:
    """Whether they can be sign-offs, or what the shorter text was trimmed of."""
    cut_word = piece[0, INITIAL] == other[0, INITIAL] and _size(piece[:2]) < _size(other[:2])
    goes_on = len(other) > 2 * _ASIDE
    if goes_on and cut_word and piece[1, BREAK] >= BRACKET:
        piece = piece[1:]
    lesser = min(_size(piece), _size(other))
    if lesser > _SIGN_OFF or (lesser and piece[-2, VALUE] == other[-2, VALUE]):
        return False  # both go on, or one sentence is reworded
    return bool(piece[0, BREAK] >= BRACKET and (other[0, BREAK] >= BRACKET or goes_on or size >= _ARTICLE))


@kernel
def _in_step(text: Longs, at: int, other: Longs, other_at: int, match: int) -> tuple[int, int]:
    """The next places from which so many tokens of two texts agree, or else their ends."""
    values = np.empty(max(len(other) - other_at, 0), np.int64)  # side by side, so that the search vectorises
    for j in range(len(values)):
        values[j] = other[other_at + j, VALUE]
    for i in range(at, min(at + _MOST_SKIPPED, len(text) - match)):
        first, last, likely = text[i, VALUE], text[i + match - 1, VALUE], match == 0
        for j in range(len(values) - match):
            likely |= (values[j] == first) & (values[np.uint64(j + max(match - 1, 0))] == last)
        for j in range(len(values) - match if likely else 0):
            same = 0
            while same < match and text[i + same, VALUE] == values[j + same]:
                same += 1
            if same == match:
                return i, other_at + j
    return len(text) - 1, len(other) - 1
