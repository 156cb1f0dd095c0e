"""The documents that stand for a topic. The first one's title is its headline."""

from collections.abc import Sequence

import numpy as np

from worker.numeric.kernels import Doubles, Floats
from worker.text.characters import normalise

REPRESENTATIVES = 3

_CANDIDATES = 10
_NAMING_KEYWORDS = 2  # a title with this many of the keywords tells the subject well enough
_TITLE_CHARACTERS = 120  # of a longer title, a reader sees no more

# A headline is chosen from the newest of a topic's texts, and stays while it is among rather more of them.
# Each is a share of the texts, and a number for small topics.
_CHOSEN_FROM, _KEPT_WITHIN = (1 / 8, 15), (1 / 3, 30)


def is_current(times: Doubles, time: float) -> bool:
    """Whether a text of this news time may stay the headline of a topic whose texts have these `times`."""
    return time >= _oldest(times, *_KEPT_WITHIN)


def representatives(times: Doubles, lsa: Floats, trust: Floats) -> list[int]:
    """Candidates among a topic's m texts: the current ones that are nearest to its centre, nearest first.

    `lsa` is (m, 64), and `trust` (m,) is how surely each text is about what its vector says.
    """
    current = np.flatnonzero(times >= _oldest(times, *_CHOSEN_FROM))
    closeness = (lsa[current] @ lsa.mean(axis=0)) * trust[current]
    return list(current[np.argsort(-closeness, kind="stable")[:_CANDIDATES]])


def naming(title: str, keywords: Sequence[str]) -> int:
    """How well a title tells the subject."""
    *words, folded = (
        normalise("\n".join([*keywords, title[:_TITLE_CHARACTERS]])).lower().split("\n", len(keywords))
    )
    return min(_NAMING_KEYWORDS, sum(word in folded for word in words))


def _oldest(times: Doubles, share: float, least: int) -> float:
    place = max(len(times) - max(round(share * len(times)), least), 0)
    return float(np.partition(times, place)[place])
