"""When the next window is due, and which documents it has."""

import itertools
import math
from dataclasses import dataclass
from typing import NamedTuple

from worker.errors import SettingsError
from worker.settings import MAX_WINDOW
from worker.window.ledger import Ledger

_WITHDRAWAL_SECONDS = 5.0  # the longest that one waits, whatever --max-wait is
# After so long without a new window, a backlog is read all the same, for the withdrawals in it.
_STUCK_SECONDS = 3.0
_MAX_READ_AHEAD = 50_000


class Now(NamedTuple):
    wall: float  # Unix time, which may be stepped either way
    steady: float  # for waits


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
class WindowPlan:
    """How a window that is being computed differs from the last. The ledger may move on meanwhile."""

    entering: dict[str, int]  # ids, each with the order of its version
    leaving: dict[str, int]
    digests: list[str]  # of all its documents, oldest first


class Schedule:
    """Counts and times the changes that no planned window has yet."""

    def __init__(self, rule: WindowRule, ledger: Ledger, now: Now) -> None:
        """Documents that were waiting before a load do not start their wait again."""
        self.rule = rule
        self.deadline = math.inf  # on the steady clock
        self.last_call = math.inf  # when withdrawals go out without a window
        self._ledger = ledger
        self._fresh = len(ledger.waiting)  # documents since the last plan, corrections included
        self._outdated_at = math.inf  # on the wall clock
        self._last_added = self._last_planned = now.steady
        self._window_seconds = 0.0
        if (since := ledger.waiting_since()) is not None:
            self.deadline = now.steady - max(0.0, now.wall - since) + rule.max_wait

    def added(self, count: int, now: Now) -> None:
        self._fresh += count
        self._last_added = now.steady
        self.deadline = min(self.deadline, now.steady + self.rule.max_wait)

    def withdrawn(self, now: Now) -> None:
        wait = min(self.rule.max_wait, _WITHDRAWAL_SECONDS)
        self.deadline = min(self.deadline, now.steady + self._removal_wait(wait))
        self.last_call = min(self.last_call, now.steady + max(1.0, 0.8 * wait))

    def window_done(self, seconds: float, renew_at: float | None) -> None:
        """Notes when time alone will outdate the window, by the engine's word or by a document's age."""
        self._window_seconds, self._outdated_at = seconds, renew_at or math.inf
        if self.rule.max_age is not None:
            live, waiting = self._ledger.live, self._ledger.waiting
            oldest = min((row.time for id_, row in live.items() if id_ not in waiting), default=math.inf)
            too_old = oldest + self.rule.max_age + self._removal_wait(self.rule.max_wait)
            self._outdated_at = min(self._outdated_at, too_old)

    def seconds_left(self, now: Now) -> float:
        return min(self.deadline - now.steady, self._outdated_at - now.wall)

    def full(self) -> bool:
        """The next window can take no more, so reading further would only fill memory."""
        return self._fresh >= self.rule.size

    def stuck(self, now: Now) -> bool:
        overdue = now.steady - self._last_planned > _STUCK_SECONDS
        return overdue and self._fresh < self.rule.size + _MAX_READ_AHEAD

    def due(self, now: Now, more_coming: bool) -> bool:
        """While more is coming the step grows, up to the window's size."""
        return (
            self.full() or self.seconds_left(now) <= 0 or (self._fresh >= self.rule.step and not more_coming)
        )

    def plan(self, now: Now) -> WindowPlan:
        """The newest documents, but never so many new ones that one of them would miss its window."""
        live, waiting, size = self._ledger.live, self._ledger.waiting, self.rule.size
        entering = {id_: live[id_].order for id_ in itertools.islice(waiting, size)}
        earlier = len(live) - len(waiting)
        leaving = {}
        if self.rule.max_age is not None:
            born = now.wall - self.rule.max_age
            leaving = {
                id_: row.order for id_, row in itertools.islice(live.items(), earlier) if row.time <= born
            }
        staying = ((id_, row.order) for id_, row in live.items() if id_ not in leaving)
        leaving |= dict(itertools.islice(staying, max(0, earlier - len(leaving) + len(entering) - size)))
        candidates = itertools.islice(live.items(), earlier + len(entering))
        self._fresh, self._last_planned = len(waiting) - len(entering), now.steady
        self.deadline = self._last_added + self.rule.max_wait if self._fresh else math.inf
        return WindowPlan(entering, leaving, [row.digest for id_, row in candidates if id_ not in leaving])

    def _removal_wait(self, wait: float) -> float:
        """A removal must be out within the wait, and may find another window in its way."""
        return max(0.0, wait / 2 - 2 * self._window_seconds)
