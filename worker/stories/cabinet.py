"""The remembered documents, each with its row in the grouping."""

from collections.abc import Collection, Iterable, Sequence
from typing import cast

import numpy as np

from worker.numeric.kernels import Floats, Ints
from worker.stories.clippings import Clipping
from worker.stories.grouping import Grouping
from worker.stories.heat import is_formula
from worker.stories.judge import fitted_judge
from worker.stories.meanings import Meanings
from worker.stories.news_time import DAY
from worker.stories.sketches import TERMS, Rarity
from worker.text.terms import Terms

_SLACK = 8  # freeing rows renumbers all the rest, so it waits until one in this many can go


class Cabinet:
    def __init__(self, rarity: Rarity, clippings: Sequence[Clipping]) -> None:
        """Starts with the clippings of an earlier run, each as a group of its own."""
        self.grouping = Grouping(self._odds, self._translations)
        self.rows: list[Clipping | None] = []  # None once it is removed
        self.oldest = 0  # no row before this is in use
        self._rarity = rarity
        self._meanings = Meanings()
        self._orders = clippings[-1].order + 1 if clippings else 0
        self._shelve(clippings)

    def file(self, clippings: Sequence[Clipping]) -> None:
        """Sketches each one's `text`, and adds it as a group of its own."""
        if not clippings:
            return
        terms, lengths = self._rarity.sketch([cast(Terms, each.text) for each in clippings])
        for order, (each, sketch, length) in enumerate(zip(clippings, terms, lengths.tolist(), strict=True)):
            each.sketch, each.length = sketch.astype("<u4").tobytes().rstrip(b"\0"), round(length, 2)
            each.order, each.weighed = self._orders + order, self._rarity.seen
        self._orders += len(clippings)
        first = len(self.rows)
        self._shelve(clippings)
        echoes = self.grouping.kinship.shelves.echo[first : len(self.rows)].tolist()
        for each, echo in zip(clippings, echoes, strict=True):
            each.echo = 1.0 if is_formula(cast(Terms, each.text), echo) else min(each.echo, round(echo, 2))
        self.give_meanings(clippings)

    def give_meanings(self, clippings: Iterable[Clipping]) -> None:
        """Keeps what the encoder made of their texts, if there is one."""
        self._meanings.keep({each.row: each.text for each in clippings if each.text})

    def remove(self, clippings: Collection[Clipping]) -> None:
        self.grouping.remove([each.row for each in clippings])
        for each in clippings:
            self.rows[each.row] = None

    def group_of(self, clipping: Clipping) -> int:
        return int(self.grouping.kinship.shelves.groups[clipping.row])

    def members(self, group: int) -> list[Clipping]:
        return cast(list[Clipping], [self.rows[row] for row in self.grouping.members[group]])

    def join(self, clippings: Iterable[Clipping]) -> int:
        """Makes their groups one, and returns its number."""
        return self.grouping.join(set(map(self.group_of, clippings)))

    def kin(self, clipping: Clipping) -> list[tuple[Clipping, float]]:
        """The documents most like it, with their cosines."""
        shelves = self.grouping.kinship.shelves
        listed = zip(shelves.kin[clipping.row].tolist(), shelves.likeness[clipping.row].tolist(), strict=True)
        return [(other, cosine) for row, cosine in listed if cosine and (other := self.rows[row])]

    def free_rows(self) -> None:
        """Gives back the room of the oldest rows, once enough of them are out of use."""
        while self.oldest < len(self.rows) and self.rows[self.oldest] is None:
            self.oldest += 1
        if _SLACK * self.oldest > len(self.rows):
            self.grouping.drop_oldest(self.oldest)
            self._meanings.drop_oldest(self.oldest)
            del self.rows[: self.oldest]
            for each in filter(None, self.rows):
                each.row -= self.oldest
            self.oldest = 0

    def _shelve(self, clippings: Sequence[Clipping]) -> None:
        packed = b"".join([each.sketch.ljust(4 * TERMS, b"\0") for each in clippings])
        terms = np.frombuffer(packed, "<u4").reshape(-1, TERMS)
        lengths = np.array([each.length for each in clippings], np.float32)
        days = np.array([each.time / DAY if each.dated else np.nan for each in clippings])
        self.rows += clippings  # first, since another thread may follow a link as soon as it is made
        for each, row in zip(clippings, self.grouping.add(terms, lengths, days), strict=True):
            each.row = row

    def _odds(self, pairs: Ints, features: Floats) -> Floats:
        return fitted_judge()(features) + self._meanings.odds(self.grouping, pairs)

    def _translations(self, groups: Ints) -> tuple[Ints, Floats]:
        return self._meanings.translations(self.grouping, groups)
