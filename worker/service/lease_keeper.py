"""Takes, renews and gives up one feed's lease, on a thread that never waits for clustering."""

import threading
import time
from contextlib import suppress

import structlog

from worker.errors import StoreError, WireclusterError
from worker.service.balance import FairShare
from worker.service.context import WorkerContext
from worker.service.recovery import DRAIN_PATIENCE_SECONDS, OwnedFeed
from worker.service.survey import Survey
from worker.store.connection.connect import REDIS_ERRORS
from worker.store.keys import Keys
from worker.store.lease import Claim, Lease
from worker.store.progress import progress

_TICK_SECONDS = 0.25
_SURVEY_SECONDS = 1.0
_GRACE_SECONDS = 1.5  # after which a free feed is taken even by a worker that has its share


class LeaseKeeper:
    """Runs the feed while this worker has its lease. That spares wasted work; the commit gives safety."""

    def __init__(self, context: WorkerContext, feed: str, share: FairShare) -> None:
        self.runner: OwnedFeed | None = None
        self.error: WireclusterError | None = None
        self.connected = False
        self.ticked = self._answered = time.monotonic()
        self._context = context
        self._options = context.options
        self._keys = Keys(feed)
        self._share = share
        self._lease = Lease(context.connection, self._keys, context.token, self._options.lease_seconds)
        self._log = structlog.get_logger().bind(feed=feed)
        self._wake = threading.Event()
        self._leaving = False
        self._handed_over = False
        self._free_since: float | None = None
        self._lease_ends: int | None = None
        self._renewed_by_other = False
        self._surveyed = 0.0
        self._survey = Survey(context, self._keys)
        self.thread = threading.Thread(target=self._run, daemon=True)

    def stop(self) -> None:
        self._leaving = True
        self._wake.set()

    def _run(self) -> None:
        while not (self._leaving and self.runner is None):
            self._wake.clear()
            self.ticked = time.monotonic()
            try:
                self._tick()
                self.connected, self._answered = True, self.ticked
            except REDIS_ERRORS as error:
                self._failed(error)
            if not (self._leaving and self.runner is None):
                self._wake.wait(min(_TICK_SECONDS, self._options.lease_seconds / 4))
        with suppress(*REDIS_ERRORS):  # the lease then runs out by itself
            self._lease.release(leaving=True)

    def _tick(self) -> None:
        runner = self.runner
        if runner and self._leaving:
            runner.stop()
        if runner and runner.finished:
            self._retire(runner)
            return
        working = runner is not None and not runner.stopping.is_set()
        # An owner takes a free lease at once: it has only lapsed, or Redis has come back without it.
        claim = self._lease.claim(take=working, load=self._load())
        if runner is None:
            self._stand_by(claim)
        elif working and not claim.mine:
            self._log.warning("another worker has taken the feed")
            self._give_up(runner)
        elif working and self._share.hand_over(self._keys.feed, claim.others):
            self._log.info("handing the feed to a worker that has fewer")
            self._handed_over = True
            runner.stop()
        if self.ticked - self._surveyed >= _SURVEY_SECONDS:
            self._surveyed = self.ticked
            self._look_around()

    def _load(self) -> int | None:
        """A worker that is about to leave is not offered feeds."""
        return None if self._options.drain or self._leaving else self._share.load

    def _stand_by(self, claim: Claim) -> None:
        feed = self._keys.feed
        self._renewed_by_other = self._lease_ends is not None and claim.ends not in (None, self._lease_ends)
        self._lease_ends = claim.ends
        if claim.ends is not None and not claim.mine:
            self._free_since, self._handed_over = None, False
            return
        self._free_since = self._free_since or self.ticked
        overdue = claim.mine or self.ticked - self._free_since > _GRACE_SECONDS
        if (self._handed_over and not overdue) or not self._share.take(feed, claim.others, overdue):
            return
        try:
            if self._lease.claim(take=True, load=self._load()).mine:
                self._free_since, self._handed_over = None, False
                self._context.monitor.owned.labels(feed).set(1)
                self._log.info("took the feed")
                self.runner = OwnedFeed(self._context, self._keys, self._context.start_engine(), self._wake)
        finally:
            if self.runner is None:
                self._share.drop(feed)

    def _look_around(self) -> None:
        self._context.connection.topology.consult_sentinels(self._keys)
        with suppress(StoreError, *REDIS_ERRORS):  # the runner reports a broken key; the lease needs none
            if self.runner is not None:
                self._survey.measure(self.ticked)
            elif self._options.drain and self._renewed_by_other:  # a dead owner's lease is waited out
                found = progress(self._context.connection, self._keys)
                self._leaving |= not found.backlog and found.checkpoint.settled

    def _give_up(self, runner: OwnedFeed) -> None:
        runner.stop()
        self._share.drop(self._keys.feed)
        self._context.monitor.disown(self._keys.feed)

    def _retire(self, runner: OwnedFeed) -> None:
        self._give_up(runner)
        self.runner, self._survey = None, Survey(self._context, self._keys)
        self.error = self.error or runner.error
        self._leaving |= runner.drained or runner.error is not None
        self._log.info("drained the feed" if runner.drained else "released the feed")
        self._lease.release(leaving=False)

    def _failed(self, error: Exception) -> None:
        self._context.monitor.redis_errors.labels(self._keys.feed).inc()
        if self.connected or not self._surveyed:
            self._log.warning("cannot reach the feed's lease: trying until it works", cause=str(error))
        self.connected, self._surveyed = False, self.ticked
        silence = time.monotonic() - self._answered
        if self.runner and silence > self._options.lease_seconds:
            self._give_up(self.runner)
        if self._options.drain and silence > DRAIN_PATIENCE_SECONDS:
            self.error, self._leaving = StoreError(f"cannot drain {self._keys.feed}: {error}"), True
