"""Finds the texts that have something in common, by a few hashes of each: its anchors."""

from collections.abc import Hashable, Iterable
from typing import Generic, TypeVar

import numpy as np

from worker.numeric.hash_tables import id_set, slot_of
from worker.numeric.kernels import Longs, kernel

Text = TypeVar("Text", bound=Hashable)


class AnchorIndex(Generic[Text]):
    """A row of anchors for each text. A search reads them all, which is nothing beside reading one text."""

    def __init__(self, width: int) -> None:
        self.rows: dict[Text, int] = {}  # oldest first
        self._texts: list[Text] = []
        self._anchors = np.zeros((16, width), np.int64)

    def put(self, text: Text, anchors: Longs) -> None:
        """Adds a text, or replaces its anchors. An anchor of 0 is none."""
        row = self.rows.setdefault(text, len(self._texts))
        if row == len(self._texts):
            self._texts.append(text)
        if row == len(self._anchors):
            self._anchors = np.concatenate([self._anchors, self._anchors])
        self._anchors[row] = anchors

    def remove(self, text: Text) -> None:
        row, last = self.rows.pop(text), self._texts.pop()
        if last is not text:
            self.rows[last], self._texts[row], self._anchors[row] = row, last, self._anchors[len(self._texts)]

    def anchors_of(self, texts: Iterable[Text]) -> Longs:
        return self._anchors[[self.rows[text] for text in texts]].ravel()

    def groups(self, anchors: Longs, least: int) -> dict[int, list[Text]]:
        """The texts that have each of these anchors, where there are at least so many."""
        held = self._anchors[: len(self._texts)].ravel()
        places = _places(held, id_set(anchors))
        places = places[np.argsort(held[places], kind="stable")]
        found, rows = held[places], (places // self._anchors.shape[1]).tolist()
        edges = np.flatnonzero(np.diff(found, prepend=0, append=0))
        large = np.diff(edges) >= least
        return {
            int(found[start]): [self._texts[row] for row in dict.fromkeys(rows[start:end])]
            for start, end in zip(edges[:-1][large].tolist(), edges[1:][large].tolist(), strict=True)
        }


@kernel
def _places(anchors: Longs, wanted: Longs) -> Longs:
    places, count = np.empty(len(anchors), np.int64), 0
    for place in range(len(anchors)):
        if wanted[slot_of(wanted, anchors[place])]:
            places[count] = place
            count += 1
    return places[:count]
