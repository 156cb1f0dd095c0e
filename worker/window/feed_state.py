"""A feed's whole state, and the messages that follow from each change to it. Any moment can be committed."""

import math
import secrets
from collections.abc import Iterable

import msgspec
from msgspec.structs import asdict, replace

from worker.engine.protocol import Received, Remembered
from worker.model import Assignment, Document, Removal, Snapshot, Update, Window, iso_time
from worker.window.changes import START, Changes, Fields, Rejection, Saved, Shown, arrival_time
from worker.window.ledger import EmbargoesFull, Ledger
from worker.window.records import Row
from worker.window.schedule import Plan, Schedule, WindowRule

_NOT_IN_ARRIVALS = ("clusters", "removed", "events", "stories", "story_events", "epoch")


class FeedState:
    """Turns entries and the engine's answers into what a commit must write. It does no I/O.

    Call `take` or `refuse` for each entry, `announce` with the engine's assignments, `begin_window` when it
    is `due` and `publish` with its result, and `changes` at any moment.
    """

    def __init__(
        self,
        name: str,
        rule: WindowRule,
        settings: str,
        saved: Saved,
        now: float,
        ledger: Ledger | None = None,
    ) -> None:
        self.name = name
        self.checkpoint = replace(saved.checkpoint)
        self.checkpoint.epoch = self.checkpoint.epoch or secrets.token_hex(6)
        self.shown = dict(saved.shown)  # what a subscriber gets by applying every update
        self.snapshot = saved.snapshot
        self.memory = saved.memory
        self.ledger = ledger or Ledger()
        self.ledger.load(saved.records, saved.documents, self.checkpoint.clustered_through)
        self.schedule = Schedule(rule, self.ledger)
        self.plan: Plan | None = None
        self._settings = settings
        self._outbox = Changes()
        self._committed = saved.checkpoint
        self._stored = {
            id_: record.digest
            for id_, record in saved.records.items()
            if record.position is None and id_ in saved.documents
        }
        remake = self.checkpoint.published_at is not None and (
            self.snapshot is None or self.checkpoint.settings != settings
        )
        self.schedule.resume(now, remake or any(id_ not in self.ledger.live for id_ in self.shown))

    def take(self, entry: str, document: Document, content: Fields, now: float) -> bool:
        """Reads the next entry, and says whether it made a version live."""
        ledger, id_ = self.ledger, document.id
        was_live = id_ in ledger.live
        try:
            won = ledger.accept(document, now, arrival_time(entry, now), entry, self.checkpoint.position)
        except EmbargoesFull as error:
            self.refuse(Rejection(entry, "too_many_embargoes", str(error), content))
            return False
        self._advance(entry)
        if won and id_ in ledger.live:
            self.schedule.added(now)
            return True
        if won and was_live:
            self.schedule.withdrawn(now)
        return False

    def refuse(self, rejection: Rejection) -> None:
        """Rejects the next entry."""
        self._advance(rejection.entry)
        self._reject(rejection, counted=False)

    def expel(self, id_: str, rejection: Rejection, now: float) -> None:
        """Rejects a document that was accepted earlier."""
        self._reject(rejection, counted=id_ not in self.ledger.waiting)
        self.ledger.retire(id_, "dropped")
        self.schedule.withdrawn(now)

    def skip(self, lost: int, removed: int) -> None:
        """Passes over entries that were `lost` unread. So many have been `removed` in all, by anyone."""
        self.ledger.store_apart(removed)
        self.checkpoint.position += lost
        self.ledger.tally.lost += lost

    def rewind(self) -> None:
        """The input is a new stream, which has none of the live documents."""
        self.ledger.store_apart(self.checkpoint.position + 1)
        self.checkpoint.cursor, self.checkpoint.position = START, 0

    def release(self, now: float) -> list[str]:
        released = self.ledger.release(now)
        for _ in released:
            self.schedule.added(now)
        return released

    def announce(self, assignments: Iterable[Assignment], now: float) -> None:
        """Publishes an arrival for those that are still live, and that subscribers do not have."""
        clusters = {cluster.id for cluster in self.snapshot.clusters} if self.snapshot else set()
        news = []
        for each in assignments:
            if each.id in self.shown or each.id not in self.ledger.waiting:
                continue
            if each.cluster is not None and each.cluster not in clusters:
                each = replace(each, cluster=None, confidence=0.0)  # from a window that is not out yet
            if each.duplicate_of is not None and each.duplicate_of not in self.ledger.live:
                each = replace(each, duplicate_of=None)
            self._show(each, 0)
            self.ledger.tally.announced.append(self.ledger.live[each.id].time)
            news.append(each)
        if news:
            self._send(
                Update(feed=self.name, seq=0, type="arrival", time=iso_time(now), assignments=news), now
            )

    def begin_window(self, now: float) -> list[str]:
        """Returns the digests of the window's documents, oldest first."""
        self.plan = self.schedule.plan(now)
        return [record.digest for record in self.plan.members.values()]

    def publish(self, window: Window, memory: bytes, now: float) -> None:
        plan, self.plan = self.plan, None
        assert plan is not None
        assignments = []
        for each in window.documents:
            order, shown = plan.members[each.id].order, self.shown.get(each.id)
            if shown != Shown(
                each.cluster, (shown and shown.confidence) or 0.0, each.duplicate_of, order, each.story
            ):
                assignments.append(
                    Assignment(each.id, each.cluster, each.confidence, each.duplicate_of, each.story)
                )
                self._show(assignments[-1], order)
        removed, provisional = self._sort_outsiders(plan)
        self._settle(plan)
        self.schedule.window_done(window.metrics.seconds)

        told = {each.id: each for each in self.snapshot.stories} if self.snapshot else {}
        update = Update(
            feed=self.name,
            seq=0,
            type="window",
            time=iso_time(now),
            clusters=window.clusters,
            assignments=assignments,
            removed=removed,
            events=window.events,
            stories=[each for each in window.stories if told.get(each.id) != each],
            story_events=window.story_events,
            epoch=self.checkpoint.epoch,
        )
        update_id = self._send(update, now)
        self.snapshot = self._outbox.snapshot = Snapshot(
            feed=self.name,
            seq=self.checkpoint.seq,
            time=update.time,
            update_id=update_id,
            clusters=window.clusters,
            documents=window.documents,
            metrics=window.metrics,
            provisional=provisional,
            stories=window.stories,
            epoch=update.epoch,
        )
        self.memory = self._outbox.memory = memory
        self._outbox.metrics.append(
            msgspec.json.encode({"seq": self.checkpoint.seq} | asdict(window.metrics))
        )
        self.ledger.tally.windows.append(window.metrics)
        self.checkpoint.published_at, self.checkpoint.settings = now, self._settings

    def remembered(self) -> Remembered:
        return Remembered(self.memory, documents=self.snapshot.documents if self.snapshot else [])

    def live(self, ids: Iterable[str] | None = None) -> dict[str, Received]:
        """Those of these documents that are live, or else all that are, by their digests."""
        rows, documents = self.ledger.live, self.ledger.documents
        ids = rows if ids is None else filter(rows.__contains__, ids)
        return {rows[id_].digest: Received(documents[id_], rows[id_].time) for id_ in ids}

    def waiting(self) -> list[str]:
        """The digests of the documents that no window has had yet."""
        return [self.ledger.live[id_].digest for id_ in self.ledger.waiting]

    def row(self, id_: str) -> Row:
        return self.ledger.live[id_]

    def full(self) -> bool:
        return self.schedule.full()

    def due(self, now: float, more_coming: bool) -> bool:
        return self.plan is None and self.schedule.due(now, more_coming)

    def next_time(self, can_cluster: bool) -> float:
        """When time alone will next give it something to do."""
        window = self.schedule.next_time() if can_cluster and self.plan is None else math.inf
        return min(window, self.ledger.next_release() or math.inf)

    def settled(self) -> bool:
        return self.plan is None and self.schedule.deadline == math.inf

    def has_output(self) -> bool:
        return bool(self._outbox.updates or self._outbox.rejections)

    def has_changes(self) -> bool:
        return self.has_output() or bool(self.ledger.changed) or self.checkpoint != self._committed

    def changes(self) -> Changes:
        """Hands over all that changed since the last call. If its commit fails, this object is void."""
        ledger, checkpoint = self.ledger, self.checkpoint
        # Else one old document would keep any number of repeats and rejects behind it in the input.
        ledger.store_apart(checkpoint.position - 3 * self.schedule.rule.size - 1000)
        changes, self._outbox = self._outbox, Changes()
        for id_ in ledger.changed:
            record = changes.records[id_] = ledger.record(id_)
            if record and record.position is None and id_ in ledger.documents:
                if self._stored.get(id_) != record.digest:
                    self._stored[id_], changes.documents[id_] = record.digest, ledger.documents[id_]
            elif self._stored.pop(id_, None):
                changes.documents[id_] = None
        ledger.changed = set()
        checkpoint.clustered_through, checkpoint.settled = ledger.clustered_through, self.settled()
        checkpoint.waiting, checkpoint.embargoed = len(ledger.waiting), len(ledger.embargoed)
        checkpoint.waiting_since = ledger.waiting_since()
        changes.checkpoint = self._committed = replace(checkpoint)
        changes.keep_from = ledger.oldest_entry() or checkpoint.cursor
        changes.tally, ledger.tally = ledger.tally, changes.tally
        return changes

    def _advance(self, entry: str) -> None:
        self.checkpoint.cursor = entry
        self.checkpoint.position += 1

    def _reject(self, rejection: Rejection, counted: bool) -> None:
        self._outbox.rejections.append(rejection)
        self.ledger.tally.rejections[rejection.kind] += 1
        self.ledger.tally.outcomes["rejected"] += not counted

    def _show(self, each: Assignment, order: int) -> None:
        shown = Shown(each.cluster, each.confidence, each.duplicate_of, order, each.story)
        self.shown[each.id] = self._outbox.shown[each.id] = shown

    def _sort_outsiders(self, plan: Plan) -> tuple[list[Removal], list[Assignment]]:
        """A shown document that is not in the window has either left, or arrived too late for it."""
        removed, provisional = [], []
        for id_ in [id_ for id_ in self.shown if id_ not in plan.members]:
            shown, record = self.shown[id_], self.ledger.record(id_)
            if shown.order == 0 and id_ in self.ledger.live:
                provisional.append(
                    Assignment(id_, shown.cluster, shown.confidence, shown.duplicate_of, shown.story)
                )
                continue
            expired = record is not None and record.state in ("live", "expired")
            removed.append(Removal(id_, "expired" if expired else "withdrawn"))
            del self.shown[id_]
            self._outbox.shown[id_] = None
        return removed, provisional

    def _settle(self, plan: Plan) -> None:
        ledger = self.ledger
        for id_, planned in plan.leaving.items():
            if (record := ledger.live.get(id_)) and record.order == planned.order:
                ledger.retire(id_, "expired")
        for id_ in [id_ for id_ in ledger.waiting if ledger.live[id_].order <= plan.through]:
            del ledger.waiting[id_]
            ledger.tally.outcomes["clustered"] += 1
            ledger.tally.clustered.append(ledger.live[id_].time)
        ledger.clustered_through = plan.through

    def _send(self, update: Update, now: float) -> str:
        """Numbers the update. Its id has a time, so that ids rise even after Redis comes back empty."""
        checkpoint = self.checkpoint
        checkpoint.seq += 1
        checkpoint.update_time = max(checkpoint.update_time, int(now * 1000))
        message = asdict(update) | {"seq": checkpoint.seq}
        for name in _NOT_IN_ARRIVALS if update.type == "arrival" else ():
            del message[name]
        update_id = message["update_id"] = f"{checkpoint.update_time}-{checkpoint.seq}"
        self._outbox.updates.append((update_id, msgspec.json.encode(message)))
        return update_id
