"""Finds known passages in a text. A passage is known by its shingles: the hashes of its runs of tokens."""

from collections.abc import Iterable

import numpy as np

from worker.numeric.hash_tables import Units, slot_of
from worker.numeric.kernels import Ints, Longs, kernel, leaf
from worker.text.characters import characters_in
from worker.text.terms import EDGE
from worker.text.tokens import (
    BREAK,
    CUT,
    EDGE_FORM,
    FORM,
    SENTENCE,
    SIZE,
    body_start,
    over_texts,
    phrase_hash,
    read_tokens,
)

SHINGLE = 6  # tokens
LONG = 45  # letters, or 15 Chinese characters. Texts share shorter phrases by chance, except at their edges

_SENTENCES = 3  # that are anchored at each end of a body
ANCHORS = 4 + 2 * _SENTENCES

Cuts = list[tuple[int, int]]  # stretches of a text


@leaf
def shingle_at(tokens: Longs, start: int) -> int:
    """0 where there is none, since a shingle may touch an edge but not cross one."""
    if start < 0 or start + SHINGLE > len(tokens):
        return 0
    for at in range(start + 1, start + SHINGLE - 1):
        if tokens[at, FORM] == EDGE_FORM:
            return 0
    return phrase_hash(tokens, start, start + SHINGLE)


@leaf
def _edge_shingle(tokens: Longs, edge: int, step: int) -> tuple[int, int]:
    """The shingle after an edge (step 1) or before it (−1), which stops early at a break. And its reach."""
    reach = edge
    while 0 <= reach + step < len(tokens) and tokens[reach + step, FORM] != EDGE_FORM:
        reach += step
        if abs(reach - edge) == SHINGLE - 1 or tokens[min(reach + max(step, 0), len(tokens) - 1), BREAK]:
            break
    return (0 if reach == edge else phrase_hash(tokens, min(edge, reach), max(edge, reach) + 1)), reach


@kernel
def shingles(tokens: Longs) -> Longs:
    """All of a passage's, with zeros among them."""
    found = np.zeros(2 * len(tokens), np.int64)
    for start in range(len(tokens)):
        found[2 * start] = shingle_at(tokens, start)
        if tokens[start, FORM] == EDGE_FORM:
            found[2 * start + 1] = _edge_shingle(tokens, start, -1 if start else 1)[0]
    return found


@kernel
def known_runs(tokens: Longs, known: Longs) -> Longs:
    """(r, 2) the first and last token of each run of known shingles that touches an edge, or is long.

    One that touches no edge is made of whole sentences. Runs come by their first shingle, and may overlap.
    """
    runs, count, done = np.empty((len(tokens) + 2, 2), np.int64), 0, 0
    for start in range(len(tokens)):
        if tokens[start, BREAK] < SENTENCE:  # an edge always has such a break
            continue
        at_edge = tokens[start, FORM] == EDGE_FORM
        for step in range(-1, 2, 2):
            if not at_edge and (step < 0 or start <= done):
                continue
            shingle, reach = _edge_shingle(tokens, start, step) if at_edge else (0, start)
            reach, near = reach if known[slot_of(known, shingle)] else start, start
            while known[slot_of(known, shingle_at(tokens, min(near, near + step * (SHINGLE - 1))))]:
                reach, near = near + step * (SHINGLE - 1), near + step
            while not at_edge and start < reach < len(tokens) - 1 and tokens[reach + 1, BREAK] < SENTENCE:
                reach -= 1
            if reach != start and (at_edge or tokens[reach, SIZE] - tokens[start, SIZE] >= LONG):
                runs[count, 0], runs[count, 1] = min(start, reach), max(start, reach)
                count, done = count + 1, max(done, reach)
    return runs[:count]


def survey(texts: Iterable[str], known: Longs) -> tuple[Longs, dict[int, Cuts]]:
    """The texts' `edge_anchors` (n, ANCHORS), and by row where any of their `known_runs` lie."""
    anchors, cuts, first = [np.empty((0, ANCHORS), np.int64)], dict[int, Cuts](), 0
    for batch, found in over_texts(_survey, texts, known):
        for row, start, end in found.tolist():
            cuts.setdefault(first + row, []).append((start, end))
        anchors.append(batch)
        first += len(batch)
    return np.concatenate(anchors), cuts


@kernel
def _survey(units: Units, starts: Longs, table: Units, roles: Units, known: Longs) -> tuple[Longs, Ints]:
    """The anchors (n, ANCHORS), and for each run (r, 3) its text, its first character and its end."""
    n, count = len(starts) - 1, 0
    anchors, found = np.zeros((n, ANCHORS), np.int64), np.empty((len(units) + 2 * n, 3), np.int32)
    for row in range(n):
        text = units[starts[row] : starts[row + 1]]
        tokens = read_tokens(text, table, roles)
        edge_anchors(tokens, anchors[row])
        for run in known_runs(tokens, known):
            end = tokens[run[1] + 1, CUT] if run[1] + 1 < len(tokens) else len(text)
            found[count, 0], found[count, 1] = row, characters_in(text[: tokens[run[0], CUT]])
            found[count, 2] = characters_in(text[:end])
            count += 1
    return anchors, found[:count]


def split_off(text: str, cuts: Cuts) -> tuple[str, str]:
    """A text without these stretches, but with all its EDGEs; and the text of the stretches."""
    left, removed, done = "", "", 0
    for start, end in sorted(cuts):
        start = max(done, start)
        left += text[done:start]
        done = max(done, end)
        passage = text[start:done]
        left, removed = left + (EDGE * passage.count(EDGE) or "\n"), removed + passage
    return left + text[done:], removed


@leaf
def edge_anchors(tokens: Longs, anchors: Longs) -> None:
    """Writes a text's shingles where boilerplate is likeliest: at its edges, and its outer sentences."""
    count, body, last = 0, body_start(tokens) - 1, len(tokens) - 1
    for step in range(-1, 2, 2):
        anchors[count] = _edge_shingle(tokens, 0 if step > 0 else body, step)[0]
        anchors[count + 1] = _edge_shingle(tokens, body if step > 0 else last, step)[0]
        count += 2
        at, full = body + 2 if step > 0 else last - 1, count + _SENTENCES
        while body < at < last and count < full:
            if tokens[at, BREAK] == SENTENCE and shingle_at(tokens, at):
                anchors[count] = shingle_at(tokens, at)
                count += 1
            at += step
