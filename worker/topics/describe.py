"""The third step: each topic's keywords and representatives, which change only for a reason."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from worker.numeric.kernels import Doubles, Longs
from worker.text.terms import Terms
from worker.topics.keywords import Keywords, keywords
from worker.topics.placing import Partition
from worker.topics.represent import Space
from worker.topics.representatives import REPRESENTATIVES, is_current, naming, representatives

_OUTDATED = 0.5  # keywords are chosen anew when this share of a topic's documents has come or gone since


class Description(NamedTuple):
    keywords: Keywords
    changes: int  # documents that have come or gone since those were chosen, whichever are more
    representatives: list[Terms]  # the first one's title is the headline


class Shown(NamedTuple):
    """What readers are shown of each of n texts, which is that of its oldest copy."""

    title: Callable[[int], str]
    times: Doubles  # (n,) news time


def describe(
    space: Space,
    parts: Partition,
    shown: Shown,
    earlier: Sequence[Description | None],
    changes: Sequence[int],
) -> list[Description]:
    """Describes k topics, given how each was described and how many of its documents have changed since.

    Nothing is kept that was taken from a text that has left, so a withdrawn document leaves no word behind.
    """
    order = np.argsort(parts.labels, kind="stable")
    members = np.split(order, np.searchsorted(parts.labels[order], np.arange(len(earlier))))[1:]
    totals = [change + (old.changes if old else 0) for old, change in zip(earlier, changes, strict=True)]
    stale = [
        topic
        for topic, old in enumerate(earlier)
        if not old
        or totals[topic] >= _OUTDATED * len(members[topic])
        or not old.keywords.are_in(space.row_of)
    ]
    shuffle = np.random.default_rng(0).permutation  # so that a word's examples are not all of one story
    texts = [[space.texts[row] for row in shuffle(members[topic]).tolist()] for topic in stale]
    renamed = dict(zip(stale, keywords(space.vocabulary, texts), strict=True)) if stale else {}

    result = []
    for topic, (old, rows) in enumerate(zip(earlier, members, strict=True)):
        names = old.keywords if old and topic not in renamed else renamed[topic]
        held = _still_standing(old.representatives if old else [], space.row_of, rows, shown.times)
        if len(held) < min(REPRESENTATIVES, len(rows)):
            trust = parts.confidence[rows] * space.vectors.share[rows]
            central = rows[representatives(shown.times[rows], space.vectors.lsa[rows], trust)].tolist()
            held += sorted(central, key=lambda row: -naming(shown.title(row), names.words))
        chosen = [space.texts[row] for row in dict.fromkeys(held)][:REPRESENTATIVES]
        result.append(Description(names, 0 if topic in renamed else totals[topic], chosen))
    return result


def _still_standing(
    texts: Sequence[Terms], row_of: Mapping[Terms, int], members: Longs, times: Doubles
) -> list[int]:
    """The rows of those representatives that are still members. None stay unless the headline can."""
    rows = [row_of.get(text, -1) for text in texts]
    if not rows or rows[0] not in members or not is_current(times[members], times[rows[0]]):
        return []
    return [row for row in rows if row in members]
