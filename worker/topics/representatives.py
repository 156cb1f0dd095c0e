"""The documents that stand for a cluster. The first one's title is its headline."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from worker.numeric.kernels import Floats, Ints
from worker.numeric.labels import centres
from worker.text.characters import normalise

REPRESENTATIVES = 3

_CANDIDATES = 10
_NAMING_KEYWORDS = 2  # a title with this many of the keywords tells the subject well enough
_TITLE_CHARACTERS = 120


def _folded(title: str) -> str:
    return normalise(title[:_TITLE_CHARACTERS]).lower()


def representatives(
    titles: Sequence[str], keywords: Sequence[list[str]], topics: Floats, weights: Floats, labels: Ints
) -> list[Ints]:
    """For each cluster, the members nearest to its centre, with those whose titles name its subject first."""
    if not keywords:
        return []
    closeness = np.einsum("ij,ij->i", topics, centres(topics, labels, len(keywords))[labels]) * weights
    order = np.lexsort((-closeness, labels)).astype(np.int32)
    edges = np.searchsorted(labels[order], np.arange(len(keywords) + 1))
    result = []
    for words, start, end in zip(keywords, edges[:-1], edges[1:], strict=True):
        rows, lowered = order[start:end][:_CANDIDATES], [word.lower() for word in words]
        named = [min(_NAMING_KEYWORDS, sum(map(_folded(titles[row]).__contains__, lowered))) for row in rows]
        result.append(rows[np.argsort(np.negative(named), kind="stable")][:REPRESENTATIVES])
    return result


def in_title_order(keywords: list[str], title: str) -> list[str]:
    """Keywords that stand side by side in the title stay so, at the rank of the best of them."""
    folded, words = _folded(title), list(dict.fromkeys(keywords))
    places = sorted((place, word) for word in words if (place := folded.find(word.lower())) >= 0)
    phrases = {word: [word] for word in words}
    for (start, first), (place, second) in pairwise(places):
        if 0 <= place - start - len(first) <= 1:
            phrases[first].append(second)
            phrases[second] = phrases[first]
    return list(dict.fromkeys(each for word in words for each in phrases[word]))
