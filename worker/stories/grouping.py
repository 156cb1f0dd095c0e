"""Puts documents into groups, one for each event. Groups have numbers here, and get their ids elsewhere."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain

import numpy as np

from worker.numeric.kernels import Doubles, Floats, Ints, leaf
from worker.stories.evidence import evidence
from worker.stories.groups import Members, form_groups, join_pairs
from worker.stories.kinship import Kinship
from worker.stories.sketches import Packed

# The surest pairs join first, so that the doubtful ones are judged as groups, on better evidence.
_FIRST_LEVEL, _STEP = 2.25, 0.5625  # log odds, which fall to 0 from round to round
_NEAR = 0.25  # a group is asked again only once the level has come this near to its best odds
_HOPELESS = -1.0  # nor even in the last rounds, if its best odds were below this
_LOYALTY = 0.5  # added to the log odds of parts of a group that was taken apart

Odds = Callable[[Ints, Floats], Floats]  # from pairs (m, 2) and their evidence (m, f) to log odds (m,)
Proposals = Callable[[Ints], tuple[Ints, Floats]]  # from groups to more pairs, with their log odds


class Grouping:
    def __init__(self, odds: Odds, proposals: Proposals | None = None) -> None:
        self.kinship = Kinship()
        self.members = Members(self.kinship)
        self._odds, self._proposals = odds, proposals

    def add(self, terms: Packed, lengths: Floats, days: Doubles) -> range:
        """Each document starts as a group of its own. Returns their rows."""
        return self.kinship.add(terms, lengths, days)

    def join(self, groups: Iterable[int]) -> int:
        """Makes them one, and returns its number."""
        return self._form([sorted(row for group in groups for row in self.members[group])])[0]

    def remove(self, rows: Sequence[int]) -> None:
        groups, gone = self.kinship.shelves.groups, set(rows)
        affected = set(groups[rows].tolist())
        groups[rows] = -1
        self._form([[row for row in self.members[group] if row not in gone] for group in affected])

    def take_apart(self, group: int, loose: Sequence[int]) -> list[int]:
        """Makes each loose row of the group a group again. Returns those, and the group of the rest."""
        return self._form([*([row] for row in loose), sorted(set(self.members[group]).difference(loose))])

    def drop_oldest(self, count: int) -> None:
        """As in Kinship."""
        self.kinship.drop_oldest(count)

    def settle(
        self, groups: Iterable[int], origins: dict[int, int] | None = None, first_new: int = 0
    ) -> set[int]:
        """Joins these groups with any others, until no pair is likely to be one story. Returns the joined.

        `origins` has the former group of each part that `take_apart` made. Two groups that both have a row
        before `first_new` stay apart.
        """
        kinship, shelves, joined = self.kinship, self.kinship.shelves, set[int]()
        former = np.zeros(kinship.count if origins else 0, np.int32)  # 0 for a group that has none
        if origins:
            former[list(origins)] = [each + 1 for each in origins.values()]
        asked = waiting = np.array(sorted(set(groups)), np.int32)
        level, all_asked = _FIRST_LEVEL + _STEP, True
        while len(waiting):
            pairs, odds = self._judged(asked)
            best = _weigh(pairs, odds, former, shelves.samples, first_new, asked, waiting, shelves.hopes)
            if best <= 0 and all_asked:
                break
            level = max(0.0, min(level - _STEP, best // _STEP * _STEP))
            sure = np.flatnonzero(odds > level)
            ranked = pairs[sure[(-odds[sure]).argsort(kind="stable")]]
            hosts, formed = join_pairs(shelves, ranked, kinship.marks, kinship.scratch)
            if origins:
                former[formed] = former[hosts]
            joined.update(formed.tolist())
            shelves.hopes[formed] = np.inf
            waiting = np.union1d(waiting, formed)
            waiting = waiting[
                (shelves.groups[waiting] == waiting) & (shelves.samples[waiting, 0] >= first_new)
            ]
            all_asked = level <= _STEP
            asked = waiting[shelves.hopes[waiting] > (_HOPELESS if all_asked else level - _STEP - _NEAR)]
        return {group for group in joined if shelves.groups[group] == group}

    def _judged(self, groups: Ints) -> tuple[Ints, Floats]:
        pairs, features = evidence(self.kinship, groups)
        odds = self._odds(pairs, features)
        if self._proposals:
            more, more_odds = self._proposals(groups)
            if len(more):
                return np.concatenate([pairs, more]), np.concatenate([odds, more_odds])
        return pairs, odds

    def _form(self, lists: Sequence[list[int]]) -> list[int]:
        """Makes a group of each list of rising rows that is not empty, and returns their numbers."""
        if lists := [rows for rows in lists if rows]:
            rows, sizes = (np.fromiter(each, np.int32) for each in (chain(*lists), map(len, lists)))
            form_groups(self.kinship.shelves, rows, sizes, self.kinship.scratch)
        return [rows[-1] for rows in lists]


@leaf
def _weigh(
    pairs: Ints,
    odds: Floats,
    former: Ints,
    samples: Ints,
    first_new: int,
    asked: Ints,
    waiting: Ints,
    hopes: Floats,
) -> float:
    """Corrects the odds as `settle` says, and notes each group's best. Returns the best of any that waits."""
    for group in asked:
        hopes[group] = -np.inf
    for place in range(len(pairs)):
        a, b = pairs[place, 0], pairs[place, 1]
        if len(former) and former[a] and former[a] == former[b]:
            odds[place] += _LOYALTY
        if max(samples[a, 0], samples[b, 0]) < first_new:  # a sample starts with the oldest row
            odds[place] = -np.inf
        hopes[a], hopes[b] = max(hopes[a], odds[place]), max(hopes[b], odds[place])
    best = 0.0
    for group in waiting:
        best = max(best, hopes[group])
    return best
