"""Finds the texts that have something in common, by a few hashes of each: its anchors."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import count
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

    def put(self, texts: Sequence[Text], anchors: Longs) -> None:
        """Adds texts, or replaces their rows of anchors. An anchor of 0 is none."""
        new = [text for text in texts if text not in self.rows]
        self.rows.update(zip(new, count(len(self._texts))))
        self._texts += new
        if len(self._texts) > len(self._anchors):
            self._anchors = np.resize(self._anchors, (2 * len(self._texts), self._anchors.shape[1]))
        self._anchors[[self.rows[text] for text in texts]] = anchors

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
    places, found = np.empty(len(anchors), np.int64), 0
    for place in range(len(anchors)):
        if wanted[slot_of(wanted, anchors[place])]:
            places[found] = place
            found += 1
    return places[:found]
