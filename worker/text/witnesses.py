"""Tells boilerplate from news, given a few texts that have a passage in common: its witnesses.

Reports of one event share a quotation, and are alike apart from it. Texts that share a footer are not.
"""

import re
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from worker.numeric.hash_tables import Units, id_set
from worker.numeric.kernels import Doubles, Flags, Ints, Longs
from worker.text.characters import text_of, units_of
from worker.text.overlap import compare_own_words, shared_shingles
from worker.text.passages import LONG, known_runs
from worker.text.plain import first_bytes
from worker.text.terms import EDGE
from worker.text.tokens import (
    BRACKET,
    BREAK,
    CUT,
    EDGE_FORM,
    FORM,
    NUMBER_FORM,
    SENTENCE,
    SIZE,
    tokens_of,
)

FEWEST, MOST = 3, 12  # witnesses
_END_BYTES = 750  # several sentences, which is as far as anchors lie from a body's ends

# These were set by reading what is learned from real wires.
_MANY, _WIDESPREAD = 8, 0.05  # texts, and a share of the feed: from both on, a short phrase is no accident
_DOMINANT = 0.3  # the share of a small feed at which a few texts count as many
_SAME_ENDING = 16  # so many reports of one event may quote a statement, but do not all end on it
_OWN_LETTERS = 20  # a text with less of its own is a copy, and no evidence
_RELATED = 0.15  # the likeness of two reports of one event; unrelated texts have about 0.05
_UNRELATED_OF_MANY, _UNRELATED_OF_FEW = 0.4, 0.8  # shares of the pairs. Two events alone reach the first
_ECHOED = 0.25  # a passage is a text's subject if the rest of the text has this share of its words
_RETOLD = 0.08  # or if it has this share of the text's own first words. Real footers had up to 0.05

_QUOTATION = re.compile(r'“[^“”]*”|「[^「」]*」|"[^"]*"')


class _Shared(NamedTuple):
    """Of w texts with t tokens between them."""

    tokens: Longs  # (t, 7) end to end
    starts: Longs  # (w + 1,)
    sharers: Ints  # (t,) how many of the texts have the shingle that each token begins
    common: Flags  # (t,) whether most do
    runs: Longs  # (r, 2) of common shingles, in the text that has the most
    passages: list[str]  # (r,) as `_passage` gives them


def boilerplate_in(texts: Sequence[str], anchor: int, carriers: int, share: float) -> list[str]:
    """The passages that most of the texts share by origin, with the EDGEs that they touch.

    The texts are a sample of the `carriers` of an anchor, which make up a `share` of the feed.
    """
    few, widespread = carriers < _MANY and share < _DOMINANT, carriers >= _MANY and share >= _WIDESPREAD
    if carriers < FEWEST + few:
        return []
    # Nearly all texts that are asked about share only a turn of phrase, and their ends show that.
    ends = list(map(_ends, texts))
    if (shared := _shared(ends, anchor, few=few, widespread=widespread)) and ends != texts:
        shared = _shared(texts, anchor, few=few, widespread=widespread)
    if not shared:
        return []
    tokens, starts, sharers, common, runs, passages = shared
    anchored = np.zeros(len(tokens), bool)  # an edge's shingle may be too short to be found otherwise
    for first, last in known_runs(tokens, id_set(np.array([anchor]))).tolist():
        anchored[first : last + 1] = True
    own, likeness, echoed = compare_own_words(tokens, starts, sharers, anchored, common | anchored)
    speaking = np.flatnonzero(own >= _OWN_LETTERS)
    if len(speaking) < max(FEWEST, len(texts) / 2):
        return []
    if echoed >= _ECHOED or (likeness[speaking, -1].mean() >= _RETOLD and carriers < _SAME_ENDING):
        return []  # they are about the passage, as the captions of one event's pictures are
    # Many outlets' sign-offs under one reprinted text are unrelated too, but they are less than that text.
    if np.diff(tokens[runs, SIZE]).sum() > own.mean() * carriers:
        return []
    if _tell_one_event(likeness[np.ix_(speaking, speaking)], few=few):
        passages = list(compress(passages, np.isin(runs[:, 1] + 1, starts) & (carriers >= _SAME_ENDING)))
    return list(filter(None, passages))


def _ends(text: str) -> str:
    """Without the middle of a long body."""
    body = text.index(EDGE, 1)
    start, end = first_bytes(text[body:], _END_BYTES), first_bytes(text[:-_END_BYTES:-1], _END_BYTES)[::-1]
    return f"{text[:body]}{start}\n{end}" if body + len(start) + len(end) < len(text) else text


def _shared(texts: Sequence[str], anchor: int, *, few: bool, widespread: bool) -> _Shared | None:
    """None unless most of the texts have a passage that could be boilerplate."""
    whole = "".join(texts)
    units, tokens = units_of(whole), tokens_of(whole)
    edges = np.flatnonzero(tokens[:, FORM] == EDGE_FORM).reshape(-1, 3)
    titles = {tokens[start:end, FORM].tobytes() for start, end, _ in edges.tolist()}
    if len(titles) == 1 and edges[0, 1] > 1:
        return None  # texts under one title, numbers aside, are a series on one subject
    starts = np.append(edges[:, 0], len(tokens))
    shingles, sharers = shared_shingles(tokens, starts)
    common = sharers >= max(FEWEST, -(-2 * len(texts) // 3))
    runs = known_runs(tokens, id_set(np.append(shingles[common], anchor)))
    owners = starts.searchsorted(runs[:, 0], "right")
    runs = runs[owners == np.bincount(owners, runs[:, 1] - runs[:, 0], 1).argmax()]
    passages = [_passage(units, tokens, *run, few=few, widespread=widespread) for run in runs.tolist()]
    return _Shared(tokens, starts, sharers, common, runs, passages) if any(passages) else None


def _tell_one_event(likeness: Doubles, *, few: bool) -> bool:
    pairs = (likeness + likeness.T)[np.triu_indices(len(likeness), 1)] / 2
    # Three unrelated pairs are too few, as one stray among three reports of an event makes them.
    least = max(min(len(pairs), 4), len(pairs) * (_UNRELATED_OF_FEW if few else _UNRELATED_OF_MANY))
    return bool((pairs < _RELATED).sum() < least)


def _passage(units: Units, tokens: Longs, first: int, last: int, *, few: bool, widespread: bool) -> str:
    """The text of a shared run, or nothing if it may be a quotation or a turn of phrase."""
    opens, closes = tokens[[first, last], FORM] == EDGE_FORM
    size, end = tokens[last, SIZE] - tokens[first, SIZE], last + 1
    if few and (size < LONG or not (opens or closes)):
        return ""
    if opens and not tokens[first + 2 : end + 1, BREAK].any():
        widespread = False  # it runs straight on into the text, as a lead written to a pattern does
    # Only whole sentences, unless it is long. An opening must be longer: it may be a leader with all titles.
    if opens != closes and not widespread and size < (2 * LONG if opens else LONG):
        breaks = first + np.flatnonzero(tokens[first : end + 1, BREAK] >= (SENTENCE if opens else BRACKET))
        first, end = (first, breaks[-1]) if opens else (breaks[0], end)
    if {EDGE_FORM, NUMBER_FORM}.issuperset(tokens[first:end, FORM].tolist()):
        return ""
    start, stop = tokens[first, CUT], tokens[end, CUT] if end < len(tokens) else len(units)
    quoted = sum(map(len, _QUOTATION.findall(text_of(units[max(0, start - 2) : stop + 2]))))
    return "" if 2 * quoted > stop - start else text_of(units[start:stop])
