"""Puts documents into groups, one for each event. Groups have numbers here, and get their ids elsewhere."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from worker.numeric.kernels import Doubles, Floats, Ints
from worker.stories.evidence import evidence
from worker.stories.kinship import SAMPLE, Kinship
from worker.stories.sketches import Packed

# The surest pairs join first, so that the doubtful ones are judged as groups, on better evidence.
_LEVELS = (3.0, 2.0, 1.2, 0.6)  # log odds; after these rounds, any pair above 0 joins
_HOPELESS = -2.0  # a group with no better partner is not asked again, unless it changes
_LOYALTY = 1.0  # added to the log odds of parts of a group that was taken apart

Odds = Callable[[Ints, Floats], Floats]  # from pairs (m, 2) and their evidence (m, f) to log odds (m,)
Proposals = Callable[[Ints], tuple[Ints, Floats]]  # from groups to more pairs, with their log odds


class Grouping:
    def __init__(self, odds: Odds, proposals: Proposals | None = None) -> None:
        self.kinship = Kinship()
        self.members: dict[int, list[int]] = {}  # each group's rows, rising, so the last is its number
        self._odds, self._proposals = odds, proposals

    def add(self, terms: Packed, lengths: Floats, days: Doubles) -> range:
        """Each document starts as a group of its own. Returns their rows."""
        rows = self.kinship.add(terms, lengths, days)
        self.members.update((row, [row]) for row in rows)
        return rows

    def join(self, groups: Iterable[int]) -> int:
        """Makes them one, and returns its number."""
        return self._form(sorted(row for group in groups for row in self.members.pop(group)))

    def remove(self, rows: Sequence[int]) -> None:
        groups = self.kinship.shelves.groups
        affected = set(groups[rows].tolist())
        groups[rows] = -1
        for group in affected:
            if rest := [row for row in self.members.pop(group) if groups[row] >= 0]:
                self._form(rest)

    def take_apart(self, group: int, loose: Sequence[int]) -> list[int]:
        """Makes each loose row of the group a group again. Returns those, and the group of the rest."""
        rest = sorted(set(self.members.pop(group)).difference(loose))
        self.members.update((row, [row]) for row in loose)
        shelves = self.kinship.shelves
        shelves.groups[loose] = shelves.samples[loose, 0] = loose
        shelves.sizes[loose] = 1
        return [*loose, self._form(rest)] if rest else list(loose)

    def drop_oldest(self, count: int) -> None:
        """As in Kinship."""
        self.kinship.drop_oldest(count)
        self.members = {group - count: [row - count for row in rows] for group, rows in self.members.items()}

    def settle(
        self, groups: Iterable[int], origins: dict[int, int] | None = None, first_new: int = 0
    ) -> set[int]:
        """Joins these groups with any others, until no pair is likely to be one story. Returns the joined.

        `origins` has the former group of each part that `take_apart` made. Two groups that both have a row
        before `first_new` stay apart.
        """
        origins, waiting, joined = dict(origins or {}), sorted(set(groups)), set[int]()
        levels = iter(_LEVELS)
        while waiting:
            pairs, odds = self._judged(np.array(waiting, np.int32))
            listed = pairs.tolist()
            if origins:
                odds += [_LOYALTY * (origins.get(a, -1) == origins.get(b)) for a, b in listed]
            if first_new:
                odds[[self.members[a][0] < first_new > self.members[b][0] for a, b in listed]] = -np.inf
            best = odds.max(initial=0)
            if best <= 0:
                break
            level = next((each for each in levels if each < best), 0.0)
            hopeful = set(pairs[odds > _HOPELESS].ravel().tolist()).intersection(waiting)
            ranked = np.argsort(-odds, kind="stable")[: (odds > level).sum()]
            for host, guests in _unions(pairs[ranked].tolist()).items():
                hopeful.difference_update((host, *guests))
                joined.difference_update((host, *guests))
                group = self.join((host, *guests))
                if host in origins:
                    origins[group] = origins[host]
                hopeful.add(group)
                joined.add(group)
            waiting = sorted(hopeful)
        return joined

    def _judged(self, groups: Ints) -> tuple[Ints, Floats]:
        pairs, features = evidence(self.kinship, groups)
        odds = self._odds(pairs, features)
        if self._proposals:
            more, more_odds = self._proposals(groups)
            return np.concatenate([pairs, more]), np.concatenate([odds, more_odds])
        return pairs, odds

    def _form(self, rows: list[int]) -> int:
        shelves, group, sample = self.kinship.shelves, rows[-1], rows
        if len(rows) > SAMPLE:
            older, half = len(rows) - SAMPLE // 2, SAMPLE // 2
            sample = [rows[place * older // half] for place in range(half)] + rows[older:]
        self.members[group] = rows
        shelves.groups[rows], shelves.sizes[group] = group, len(rows)
        shelves.samples[group, : len(sample)] = sample
        return group


def _unions(pairs: Sequence[Sequence[int]]) -> dict[int, list[int]]:
    """The groups that join each host. Each goes only to its best partner, and no host moves in this round."""
    guests: dict[int, list[int]] = {}
    asked, moved = set(), set()
    for guest, host in pairs:
        if guest not in asked and guest not in guests and host not in moved:
            guests.setdefault(host, []).append(guest)
            moved.add(guest)
        asked.add(guest)
    return guests
