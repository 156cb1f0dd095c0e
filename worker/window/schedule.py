"""When the next window is due, and which documents it has."""

import itertools
import math
from dataclasses import dataclass

from worker.errors import SettingsError
from worker.settings import MAX_WINDOW
from worker.window.ledger import Ledger
from worker.window.records import Row


@dataclass(frozen=True)
class WindowRule:
    size: int = 2000
    step: int = 200
    max_wait: float = 5.0
    max_age: float | None = None

    def __post_init__(self) -> None:
        if not 1 <= self.size <= MAX_WINDOW:
            raise SettingsError(f"--window must be from 1 to {MAX_WINDOW:,}, not {self.size}")
        if not 1 <= self.step <= self.size:
            raise SettingsError(f"--step must be from 1 to the window's {self.size}, not {self.step}")
        if not 0 <= self.max_wait < math.inf:
            raise SettingsError(f"--max-wait must be 0 seconds or more, not {self.max_wait}")
        if self.max_age is not None and not 0 < self.max_age < math.inf:
            raise SettingsError(f"--max-age must be more than 0 seconds, not {self.max_age}")


@dataclass(frozen=True)
class Plan:
    """A window that is being computed. The ledger may move on meanwhile."""

    members: dict[str, Row]  # oldest first
    leaving: dict[str, Row]
    through: int  # the order of the newest document that it accounts for


class Schedule:
    """Counts and times the changes that no planned window has yet."""

    def __init__(self, rule: WindowRule, ledger: Ledger) -> None:
        self.rule = rule
        self.fresh = len(ledger.waiting)  # documents since the last plan, corrections included
        self.deadline = math.inf
        self._ledger = ledger
        self._aging = math.inf
        self._last_added = 0.0
        self._window_seconds = 0.0

    def added(self, now: float) -> None:
        self.fresh += 1
        self._last_added = now
        self.deadline = min(self.deadline, now + self.rule.max_wait)

    def withdrawn(self, now: float) -> None:
        self.deadline = min(self.deadline, now + self._removal_wait())

    def resume(self, now: float, outdated: bool) -> None:
        """After a load. Changes that were waiting before it do not start their wait again."""
        self._last_added = now
        if outdated:
            self.deadline = now
        elif (since := self._ledger.waiting_since()) is not None:
            self.deadline = min(now, since) + self.rule.max_wait
        self.window_done(0.0)

    def window_done(self, seconds: float) -> None:
        self._window_seconds = seconds
        if self.rule.max_age is not None:
            ledger = self._ledger
            times = (each.time for each in ledger.live.values() if each.order <= ledger.clustered_through)
            self._aging = min(times, default=math.inf) + self.rule.max_age + self._removal_wait()

    def next_time(self) -> float:
        return min(self.deadline, self._aging)

    def full(self) -> bool:
        """The next window can take no more, so reading further would only fill memory."""
        return self.fresh >= self.rule.size

    def due(self, now: float, more_coming: bool) -> bool:
        """While more is coming the step grows, up to the window's size."""
        return self.full() or now >= self.next_time() or (self.fresh >= self.rule.step and not more_coming)

    def plan(self, now: float) -> Plan:
        """The newest documents, but never so many new ones that one of them would miss its window."""
        ledger, size = self._ledger, self.rule.size
        beyond = max(0, len(ledger.waiting) - size)
        candidates = list(itertools.islice(ledger.live.items(), len(ledger.live) - beyond))
        kept = candidates
        if self.rule.max_age is not None:
            born = now - self.rule.max_age
            kept = [(id_, each) for id_, each in kept if each.time > born or id_ in ledger.waiting]
        members = dict(kept[-size:])
        self.fresh = beyond
        self.deadline = self._last_added + self.rule.max_wait if beyond else math.inf
        return Plan(
            members,
            {id_: each for id_, each in candidates if id_ not in members},
            max(ledger.clustered_through, candidates[-1][1].order if candidates else 0),
        )

    def _removal_wait(self) -> float:
        """A removal must be out within max-wait, and may find another window in its way."""
        return max(0.0, self.rule.max_wait / 2 - 2 * self._window_seconds)
