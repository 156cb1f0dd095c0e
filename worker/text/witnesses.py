"""Tells boilerplate from news, given a few texts that have a passage in common: its witnesses.

Reports of one event share a quotation, and are alike apart from it. Texts that share a footer are not.
"""

import re
from collections.abc import Sequence

import numpy as np

from worker.numeric.hash_tables import Units, id_set, slot_of, table_size
from worker.numeric.kernels import Doubles, Flags, Longs, kernel
from worker.text.characters import text_of, units_of
from worker.text.passages import LONG, SHINGLE, known_runs, shingle_at
from worker.text.terms import joined
from worker.text.tokens import (
    BRACKET,
    BREAK,
    CUT,
    EDGE_FORM,
    FORM,
    NUMBER_FORM,
    SENTENCE,
    SIZE,
    WORD,
    body_start,
    tokens_of,
)

FEWEST, MOST = 3, 12  # witnesses

# These were set by reading what is learned from real wires.
_MANY, _WIDESPREAD = 8, 0.05  # texts, and a share of the feed: from both on, a short phrase is no accident
_DOMINANT = 0.3  # the share of a small feed at which a few texts count as many
_SAME_ENDING = 16  # so many reports of one event may quote a statement, but do not all end on it
_OWN_LETTERS = 20  # a text with less of its own is a copy, and no evidence
_LEAD_WORDS = 60  # of a text's own, which are sought in the others
_RELATED = 0.15  # the share of those that a report of the same event has; unrelated texts have about 0.05
_UNRELATED_OF_MANY, _UNRELATED_OF_FEW = 0.4, 0.8  # shares of the pairs. Two events alone reach the first
_ECHOED = 0.25  # a passage is a text's subject if the rest of the text has this share of its words

_QUOTATION = re.compile(r'“[^“”]*”|「[^「」]*」|"[^"]*"')


def boilerplate_in(texts: Sequence[str], anchor: int, carriers: int, share: float) -> list[str]:
    """The passages that most of the texts share by origin, with the EDGEs that they touch.

    The texts are a sample of the `carriers` of an anchor, which make up a `share` of the feed.
    """
    few = carriers < _MANY and share < _DOMINANT
    if carriers < FEWEST + few:
        return []
    each = [tokens_of(text) for text in texts]
    titles = {row[: body_start(row), FORM].tobytes() for row in each}
    if len(titles) == 1 and body_start(each[0]) > 2:
        return []  # texts under one title, numbers aside, are a series on one subject
    tokens, starts = joined(each)
    anchored = np.zeros(len(tokens), bool)  # an edge's shingle may be too short to be found otherwise
    for first, last in known_runs(tokens, id_set(np.array([anchor]))).tolist():
        anchored[first : last + 1] = True
    common, own, likeness, echoed = _weigh(tokens, starts, anchored, max(FEWEST, -(-2 * len(texts) // 3)))
    speaking = np.flatnonzero(own >= _OWN_LETTERS)
    if len(speaking) < max(FEWEST, len(texts) / 2) or echoed >= _ECHOED:
        return []
    pairs = (likeness + likeness.T)[np.ix_(speaking, speaking)][np.triu_indices(len(speaking), 1)] / 2
    # Three unrelated pairs are too few, as one stray among three reports of an event makes them.
    least = max(min(len(pairs), 4), len(pairs) * (_UNRELATED_OF_FEW if few else _UNRELATED_OF_MANY))
    one_event = (pairs < _RELATED).sum() < least
    if one_event and carriers < _SAME_ENDING:
        return []

    known = id_set(np.append(common, anchor))
    found = [(known_runs(tokens, known), tokens, text) for tokens, text in zip(each, texts, strict=True)]
    runs, tokens, text = max(found, key=lambda one: np.diff(one[0]).sum())
    # Many outlets' sign-offs under one reprinted text are unrelated too, but they are less than that text.
    if np.diff(tokens[runs, SIZE]).sum() > own.mean() * carriers:
        return []
    if one_event:
        runs = runs[runs[:, 1] == len(tokens) - 1]
    widespread = carriers >= _MANY and share >= _WIDESPREAD
    passages = (
        _passage(units_of(text), tokens, *run, few=few, widespread=widespread) for run in runs.tolist()
    )
    return list(filter(None, passages))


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
    if np.isin(tokens[first:end, FORM], (EDGE_FORM, NUMBER_FORM)).all():
        return ""
    start, stop = np.append(tokens[:, CUT], len(units))[[first, end]]
    quoted = sum(map(len, _QUOTATION.findall(text_of(units[max(0, start - 2) : stop + 2]))))
    return "" if 2 * quoted > stop - start else text_of(units[start:stop])


@kernel
def _weigh(tokens: Longs, starts: Longs, anchored: Flags, most: int) -> tuple[Longs, Longs, Doubles, float]:
    """Compares w texts, given end to end. A text's own tokens are those that no other has word for word.

    Returns the shingles that `most` have; (w,) the letters of each text's own; (w, w) the share of its first
    own words that each other text has; and the share of the common words that texts also use as their own.
    """
    w, slots = len(starts) - 1, np.zeros(table_size(2 * len(tokens)), np.int64)
    holders, owners = np.zeros(len(slots), np.int16), np.zeros(len(slots), np.int16)  # a bit for each text
    counts = np.zeros(len(slots), np.int8)
    places = np.empty((len(tokens), 2), np.int64)  # each token's word and shingle, and then their slots
    for at in range(len(tokens)):
        places[at, 0], places[at, 1] = tokens[at, WORD], shingle_at(tokens, at)
    for text in range(w):
        for at in range(starts[text], starts[text + 1]):
            for column in range(2):
                key = places[at, column]
                slot = np.uint64(slot_of(slots, key))
                bit = (key != 0) << text
                slots[slot], places[at, column] = key, np.int64(slot) if key else -1
                counts[slot] += bit & ~holders[slot] != 0
                holders[slot] |= bit

    common, own, likeness = np.empty(len(tokens), np.int64), np.zeros(w, np.int64), np.zeros((w, w))
    found = asked = echoes = 0
    for text in range(w):
        shared_until = words = 0
        for at in range(starts[text], starts[text + 1] - 1):
            word, shingle = places[at, 0], places[at, 1]
            if shingle >= 0 and counts[shingle] > 1:
                shared_until = at + SHINGLE
            shared_until = max(shared_until, at + anchored[at])
            if at >= shared_until:
                own[text] += tokens[at + 1, SIZE] - tokens[at, SIZE]
            if at >= shared_until and word >= 0:
                owners[word] |= 1 << text
                for other in range(w if words < _LEAD_WORDS else 0):
                    likeness[text, other] += holders[word] >> other & 1
                words += 1
        for other in range(w):
            likeness[text, other] /= max(1, min(words, _LEAD_WORDS))
        for at in range(starts[text], starts[text + 1] - 1):
            word, shingle = places[at, 0], places[at, 1]
            is_common = shingle >= 0 and counts[shingle] >= most
            if is_common:
                common[found] = slots[shingle]
                found += 1
            if word >= 0 and (is_common or anchored[at]):
                asked, echoes = asked + 1, echoes + (owners[word] >> text & 1)
    return common[:found], own, likeness, echoes / max(asked, 1)
