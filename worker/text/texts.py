"""The texts of one feed: each one's terms, and what shows only when a window's are seen together."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from worker.model import Document
from worker.numeric.kernels import Ints
from worker.settings import ClusterSettings
from worker.text.analyser import Analyser
from worker.text.reprints import find_originals
from worker.text.terms import Terms


class Reviewed(NamedTuple):
    """A window's n texts."""

    terms: Sequence[Terms]
    fullest: Ints  # (n,) the row of the fullest copy of each text, which is mostly its own


def review(terms: Sequence[Terms]) -> Reviewed:
    """Finds the reprints, in an order that depends on the texts' content alone."""
    order = np.array(sorted(range(len(terms)), key=lambda i: (-len(terms[i].letters), terms[i].digest)), int)
    fullest = np.empty(len(terms), np.int32)
    if terms:
        fullest[order] = order[find_originals([terms[row] for row in order])]
    return Reviewed(terms, fullest)


class Texts:
    """`read`, `terms` and `forget` may run in one thread while `review` runs in another."""

    def __init__(self, settings: ClusterSettings) -> None:
        """Raises SettingsError for an encoder that cannot be loaded."""
        self.analyser = Analyser(settings)
        self._terms: dict[str, Terms] = {}

    def read(self, documents: Mapping[str, Document]) -> None:
        self._terms.update(zip(documents, self.analyser.analyse(list(documents.values())), strict=True))

    def forget(self, keys: Iterable[str]) -> None:
        for key in keys:
            self._terms.pop(key, None)

    def terms(self, keys: Sequence[str]) -> list[Terms]:
        return [self._terms[key] for key in keys]

    def review(self, keys: Sequence[str]) -> Reviewed:
        """The texts of the next window."""
        return review(self.terms(keys))
