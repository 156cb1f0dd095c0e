"""What the optional encoder adds: a second opinion on each pair, and pairs across the two languages."""

from collections.abc import Mapping

import numpy as np

from worker.numeric.kernels import Doubles, Floats, Ints
from worker.stories.grouping import Grouping
from worker.stories.kinship import SAMPLE
from worker.text.terms import Terms

_KEPT = 10_000  # the newest rows; a vector is twelve times the size of a sketch, and is not stored

# Log odds rise by so much for each unit of cosine above the level at which a pair is as likely as not.
_SLOPE, _LEVELS = 4.0, (0.6, 0.75)  # for headlines, and for longer texts
_HEADLINE_WORDS, _TEXT_WORDS = 10, 25
# No word speaks for or against a pair in two languages, so the cosine and the time must decide alone.
_TRANSLATION_SLOPE, _TRANSLATION_DAYS = 20.0, 3

_NO_PAIRS, _NO_ODDS = np.empty((0, 2), np.int32), np.empty(0, np.float32)


class Meanings:
    """Without an encoder it holds nothing, and says nothing."""

    def __init__(self) -> None:
        self._vectors: dict[int, Floats] = {}  # by row
        self._chinese: dict[int, bool] = {}

    def keep(self, texts: Mapping[int, Terms]) -> None:
        for row, text in texts.items():
            if text.meaning is not None:
                self._vectors[row], self._chinese[row] = text.meaning, text.chinese
        for row in sorted(self._vectors)[:-_KEPT] if len(self._vectors) > 1.1 * _KEPT else ():
            del self._vectors[row], self._chinese[row]

    def drop_oldest(self, count: int) -> None:
        self._vectors = {row - count: each for row, each in self._vectors.items() if row >= count}
        self._chinese = {row - count: each for row, each in self._chinese.items() if row >= count}

    def odds(self, grouping: Grouping, pairs: Ints) -> Floats:
        """(m,) what to add to the log odds of pairs (m, 2) that share words."""
        if not self._vectors:
            return np.zeros(len(pairs), np.float32)
        groups, places = np.unique(pairs, return_inverse=True)
        a, b = self._means(grouping, groups)[places.reshape(-1, 2).T]
        cosines = np.einsum("ij,ij->i", a, b)
        levels = _level(grouping.kinship.shelves.lengths[pairs].mean(axis=1))
        return np.where(cosines == 0, 0, _SLOPE * (cosines - levels)).astype(np.float32)

    def translations(self, grouping: Grouping, groups: Ints) -> tuple[Ints, Floats]:
        """Pairs (m, 2) of a group and its best match in the other language, with their log odds (m,)."""
        if not self._vectors:
            return _NO_PAIRS, _NO_ODDS
        pairs, odds, shelves = [], [], grouping.kinship.shelves
        for chinese in (True, False):
            ours = np.array(
                [each for each in groups.tolist() if self._chinese.get(each) is chinese], np.int32
            )
            others = [row for row, each in self._chinese.items() if each is not chinese] if len(ours) else []
            theirs = np.setdiff1d(shelves.groups[others], [-1, *ours]).astype(np.int32)
            if len(theirs):
                cosines = self._means(grouping, ours) @ self._means(grouping, theirs).T
                cosines[np.abs(shelves.days[ours, None] - shelves.days[theirs]) > _TRANSLATION_DAYS] = 0
                pairs.append(np.column_stack([ours, theirs[cosines.argmax(axis=1)]]))
                levels = _level(shelves.lengths[ours])
                odds.append((_TRANSLATION_SLOPE * (cosines.max(axis=1) - levels)).astype(np.float32))
        return np.concatenate([_NO_PAIRS, *pairs]), np.concatenate([_NO_ODDS, *odds])

    def _means(self, grouping: Grouping, groups: Ints) -> Floats:
        """(g, d) a unit vector for each group, or zeros if none of its newest rows has one."""
        sums = np.zeros((len(groups), len(next(iter(self._vectors.values())))), np.float32)
        for total, group in zip(sums, groups.tolist(), strict=True):
            for row in grouping.members[group][-SAMPLE:]:
                total += self._vectors.get(row, 0)
        return np.asarray(sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-9))


def _level(lengths: Floats) -> Doubles:
    """For each length, as in Sketches, the cosine at which a pair is as likely as not."""
    return np.asarray(np.interp(lengths, np.log1p([_HEADLINE_WORDS, _TEXT_WORDS]), _LEVELS))
