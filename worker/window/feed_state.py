"""A feed's whole state, and what follows from each change to it. Any moment can be committed."""

import itertools
import math
import secrets
from collections import deque
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from worker.engine.protocol import Outcome, Received, Remembered
from worker.model import Assignment, Document, Story, Window
from worker.window.accounts import Account, Row, account_id
from worker.window.changes import START, Changes, Fields, Rejection, Saved, Withdrawal, arrival_time
from worker.window.holds import Origin
from worker.window.ledger import REASONS, Ledger
from worker.window.publisher import Publisher
from worker.window.redaction import redact
from worker.window.schedule import Now, Schedule, WindowPlan, WindowRule

_SLACK = 1000  # entries, so that a small window does not make its bounds too tight for a batch
_LISTED_HOLDS = 10  # of each kind, for `status`


class Reading(NamedTuple):
    """An input entry, as far as it could be read."""

    entry: str
    content: Fields
    document: Document | None  # with a fault, this is any notice that the entry holds nonetheless
    fault: tuple[str, str] | None = None  # its kind and its reason
    resent_from: str | None = None  # the id that the entry first had


class FeedState:
    """Turns entries and the engine's answers into what a commit must write. It does no I/O.

    For each batch of entries, `recall` the accounts of its `strangers` and then `take` it. Call `pass_time`
    often. Give the engine what is `unread`, and `announce` its assignments. Then `begin_window` if one is
    `due`, and `publish` its outcome. Commit the `changes` at any moment.
    """

    def __init__(self, name: str, rule: WindowRule, settings: str, saved: Saved, now: Now) -> None:
        self.checkpoint = checkpoint = replace(saved.checkpoint)
        checkpoint.epoch = checkpoint.epoch or secrets.token_hex(6)
        self._committed = saved.checkpoint
        self._settings = settings
        self._ledger = ledger = Ledger()
        ledger.load(saved.accounts, saved.documents, checkpoint.clustered)
        self._publisher = Publisher(name, checkpoint, saved, ledger.live)
        self._schedule = Schedule(rule, ledger, now)
        self._plan: WindowPlan | None = None
        self._withdrawals = saved.withdrawals
        self._planned_withdrawals: dict[str, Withdrawal] = {}  # those that the plan allows for
        self._unread = deque(ledger.live)  # by the engine
        self._forget_lost(now)
        self._schedule.window_done(0.0, checkpoint.renew_at)
        if self._withdrawals:
            self._schedule.withdrawn(now)
        current = saved.snapshot is not None and saved.snapshot.seq >= checkpoint.window_seq
        remake = checkpoint.window_seq and (not current or checkpoint.settings != settings)
        if remake or not self._publisher.placed.keys() <= ledger.live.keys():
            self._schedule.deadline = now.steady

    def strangers(self, readings: Iterable[Reading]) -> set[str]:
        """The ids of the accounts that these entries need, and that are not in memory."""
        ids = (account_id(each.document.id) for each in readings if each.document)
        return {id_ for id_ in ids if id_ not in self._ledger.accounts}

    def recall(self, accounts: Mapping[str, Account]) -> None:
        self._ledger.accounts.update(accounts)

    def take(self, readings: Iterable[Reading], lost: int, removed: int, now: Now) -> None:
        """Applies the next entries. `lost` left the input before they were read, and `removed` in all."""
        ledger, checkpoint = self._ledger, self.checkpoint
        checkpoint.position += lost
        ledger.tally.lost += lost
        for entry, content, document, fault, resent_from in readings:
            if document is not None:
                time = arrival_time(entry, now.wall)
                origin = Origin(resent_from or entry, checkpoint.position, time, resent_from is not None)
                verdict = ledger.accept(document, origin, now.wall)
                if fault is None and verdict in REASONS:
                    fault = verdict, REASONS[verdict]
                elif fault is None and verdict != "kept":
                    ledger.tally.outcomes[verdict] += 1
            if fault is not None:
                self._reject(Rejection(resent_from or entry, *fault, content), uncounted=True)
            checkpoint.cursor, checkpoint.position = entry, checkpoint.position + 1
        ledger.store_apart(removed)
        self._follow_ledger(now)

    def pass_time(self, now: Now) -> None:
        """Ends the embargoes that are over, and sends what may wait no longer."""
        self._ledger.pass_time(now.wall)
        if now.steady >= self._schedule.last_call:
            self.flush(now)
        if now.steady >= self._publisher.snapshot_due():
            self._publisher.write_snapshot(now)
        self._follow_ledger(now)

    def flush(self, now: Now) -> None:
        """Sends out the withdrawals that wait for a window, and a snapshot that lags."""
        if gone := {id_: each.story for id_, each in self._withdrawals.items() if each.untold}:
            window, outside = redact(self._publisher.window, [], gone)
            window = replace(window, metrics=replace(window.metrics, seconds=0.0, stages={}))
            self._send_window(window, outside, (), now)
        self._schedule.last_call = math.inf
        self._publisher.write_snapshot(now)

    def expel(self, id_: str, rejection: Rejection, now: Now) -> None:
        """Rejects a live document."""
        self._reject(rejection, self._ledger.live[id_].uncounted)
        self._ledger.drop(id_)
        self._follow_ledger(now)

    def remember_only(self, count: int, now: Now) -> None:
        """Gives up all but so many expired documents. The engine and the archive follow in a window."""
        self.checkpoint.forgotten = self.checkpoint.expired - count
        self.checkpoint.forgotten_seq = self.checkpoint.window_seq
        self._schedule.deadline = now.steady

    def rewind(self) -> None:
        """The input is a new stream, which has none of the live documents."""
        self._ledger.store_apart(self.checkpoint.position + 1)
        self.checkpoint.cursor, self.checkpoint.position = START, 0

    def announce(self, assignments: Iterable[Assignment], now: Now) -> None:
        """Publishes an arrival for those that are still waiting, and that subscribers do not have."""
        ledger = self._ledger
        news = {
            each.id: each if each.duplicate_of in ledger.live else replace(each, duplicate_of=None)
            for each in assignments
            if each.id in ledger.waiting and not self.is_public(each.id)
        }
        if news:
            ledger.tally.announced += (ledger.live[id_].time for id_ in news)
            self._publisher.announce(list(news.values()), now)

    def begin_window(self, now: Now) -> tuple[list[str], list[str]]:
        """Returns the digests of the window's documents, oldest first, and the ids of those withdrawn."""
        self._plan = plan = self._schedule.plan(now)
        self._planned_withdrawals = dict(self._withdrawals)
        return plan.digests, [id_ for id_ in self._withdrawals if id_ not in plan.entering]

    def publish(self, outcome: Outcome, now: Now) -> None:
        """Publishes the window that was begun, less whatever has been withdrawn since."""
        plan, self._plan = self._plan, None
        assert plan is not None
        planned = {id_ for id_, each in self._planned_withdrawals.items() if self._withdrawals[id_] is each}
        for id_ in planned & plan.entering.keys():  # it is back, so subscribers see only a correction
            self._withdrawals[id_].untold = False
        window, absent = outcome.window, outcome.absent
        if late := {id_: each.story for id_, each in self._withdrawals.items() if id_ not in planned}:
            window, absent = redact(window, absent, late)
        self._settle(plan)
        self._send_window(window, absent, plan.entering, now)

        outbox, checkpoint = self._publisher.outbox, self.checkpoint
        for id_ in planned:
            del self._withdrawals[id_]
            outbox.withdrawals[id_] = None
        outbox.memory = outcome.memory
        outbox.records |= outcome.records
        self._ledger.tally.windows.append(window)
        checkpoint.published_at, checkpoint.settings = now.wall, self._settings
        checkpoint.renew_at = outcome.renew_at and max(outcome.renew_at, now.wall + 1)
        self._schedule.window_done(window.metrics.seconds, checkpoint.renew_at)

    def changes(self) -> Changes:
        """Hands over all that changed since the last call. If its commit fails, this object is void."""
        ledger, checkpoint = self._ledger, self.checkpoint
        # Else one old document would keep any number of repeats and rejects behind it in the input.
        size = self._schedule.rule.size
        ledger.store_apart(checkpoint.position - max(size, len(ledger.waiting)) - 2 * size - _SLACK)
        changes, self._publisher.outbox = self._publisher.outbox, Changes()
        ledger.hand_over(changes)
        checkpoint.settled = self.settled() and self._publisher.snapshot_due() == math.inf
        checkpoint.waiting, checkpoint.waiting_since = len(ledger.waiting), ledger.waiting_since()
        checkpoint.embargoed, checkpoint.held = len(ledger.embargoed), len(ledger.held)
        checkpoint.latest_holds = {
            id_: row.time if row.state == "embargoed" else None
            for shelf in (ledger.held, ledger.embargoed)
            for id_, row in itertools.islice(reversed(shelf.items()), _LISTED_HOLDS)
        }
        changes.checkpoint = self._committed = replace(checkpoint)
        changes.keep_from = ledger.oldest_entry() or checkpoint.cursor
        return changes

    def remembered(self, saved: Saved) -> Remembered:
        """What the engine goes back to. `saved` is what this was loaded from, with no window since."""
        documents, provisional = self._publisher.window.documents, self._publisher.provisional
        return Remembered(saved.memory, saved.records, documents, list(provisional.values()))

    def unread(self) -> dict[str, Received]:
        """Hands over the documents for the engine, by their digests. Those far into a backlog wait."""
        ledger, documents = self._ledger, {}
        while (
            self._unread and len(ledger.waiting) - len(self._unread) < 2 * self._schedule.rule.size + _SLACK
        ):
            if row := ledger.live.get(id_ := self._unread.popleft()):
                documents[row.digest] = Received(ledger.documents[id_], row.time)
        return documents

    def oldest(self, count: int) -> list[Document]:
        """Of the live documents."""
        return [self._ledger.documents[id_] for id_ in itertools.islice(self._ledger.live, count)]

    def waiting(self) -> list[str]:
        """The digests of the documents that no window has had yet."""
        return [self._ledger.live[id_].digest for id_ in self._ledger.waiting]

    def row_of(self, document: Document) -> Row | None:
        """None unless this very version is live."""
        return (
            self._ledger.live.get(document.id)
            if self._ledger.documents.get(document.id) is document
            else None
        )

    def is_public(self, id_: str) -> bool:
        return self._publisher.has(id_)

    def wants_input(self, now: Now) -> bool:
        return not self._schedule.full() or (self._schedule.stuck(now) and self.checkpoint.seq > 0)

    def due(self, now: Now, more_coming: bool) -> bool:
        return self._plan is None and self._schedule.due(now, more_coming)

    def seconds_to_wait(self, now: Now, can_cluster: bool) -> float:
        """Until time alone gives it something to do."""
        window = self._schedule.seconds_left(now) if can_cluster and self._plan is None else math.inf
        message = min(self._schedule.last_call, self._publisher.snapshot_due()) - now.steady
        return min(window, message, self._ledger.next_alarm() - now.wall)

    def settled(self) -> bool:
        return self._plan is None and self._schedule.deadline == math.inf

    def has_output(self) -> bool:
        outbox = self._publisher.outbox
        return bool(outbox.updates or outbox.rejections or outbox.snapshot)

    def has_changes(self) -> bool:
        return self.has_output() or bool(self._ledger.changed) or self.checkpoint != self._committed

    def _follow_ledger(self, now: Now) -> None:
        ledger = self._ledger
        for id_, story in ledger.withdrawn:
            earlier = self._withdrawals.get(id_) or Withdrawal(False)
            untold = earlier.untold or story is not None or self.is_public(id_)
            withdrawal = Withdrawal(untold, story or earlier.story)
            self._withdrawals[id_] = self._publisher.outbox.withdrawals[id_] = withdrawal
            self._schedule.withdrawn(now)
        if entered := [id_ for id_ in dict.fromkeys(ledger.entered) if id_ in ledger.live]:
            self._schedule.added(len(entered), now)
            self._unread += entered
        ledger.withdrawn, ledger.entered = [], []

    def _forget_lost(self, now: Now) -> None:
        """Lets go of the live documents whose entries were removed by others while the feed had no owner."""
        ledger = self._ledger
        for id_ in [id_ for id_ in ledger.live if id_ not in ledger.documents]:
            if id_ in ledger.waiting:
                ledger.tally.lost += 1
                ledger.drop(id_)
            else:
                self._expire(id_)
        self._follow_ledger(now)

    def _expire(self, id_: str) -> None:
        self.checkpoint.expired += 1
        placement = self._publisher.placed.get(id_)
        self._ledger.expire(id_, placement.story if placement else None, self.checkpoint.expired)

    def _settle(self, plan: WindowPlan) -> None:
        """Notes which documents have entered and left, unless they have changed since the plan."""
        ledger = self._ledger
        for id_, order in (plan.leaving | plan.entering).items():
            if (row := ledger.live.get(id_)) is None or row.order != order:
                continue
            if id_ in plan.leaving:
                self._expire(id_)
                continue
            ledger.tally.outcomes["clustered"] += row.uncounted
            ledger.tally.clustered.append(row.time)
            ledger.mark_clustered(id_)
        self.checkpoint.clustered = max([self.checkpoint.clustered, *plan.entering.values()])

    def _send_window(self, window: Window, absent: list[Story], entering: Iterable[str], now: Now) -> None:
        untold = {id_: each for id_, each in self._withdrawals.items() if each.untold}
        for each in untold.values():
            each.untold = False
        self._publisher.outbox.withdrawals |= untold
        self._publisher.publish(window, absent, set(entering), list(untold), now)
        self._schedule.last_call = math.inf

    def _reject(self, rejection: Rejection, uncounted: bool) -> None:
        self._publisher.outbox.rejections.append(rejection)
        self._ledger.tally.rejections[rejection.kind] += 1
        self._ledger.tally.outcomes["rejected"] += uncounted
