"""What subscribers have been told, and the updates, snapshots and filings that tell them more."""

import math
from collections.abc import Collection, Iterable, Sequence

import msgspec
from msgspec.structs import asdict, replace

from worker.model import Assignment, Metrics, Placement, Removal, Snapshot, Story, Update, Window, iso_time
from worker.window.changes import Changes, Checkpoint, Saved
from worker.window.filing import Filing
from worker.window.schedule import Now

_NOT_IN_ARRIVALS = ("clusters", "removed", "events", "stories", "story_events", "epoch")
_RECENT_WITHDRAWALS = 5000  # months of a large wire's, and a fraction of the default snapshot's size

# The snapshot is most of what is written. A large one waits, which keeps it to about 0.25 GB an hour.
_ALWAYS_WRITTEN_DOCUMENTS = 5000
_LAG_SECONDS_A_DOCUMENT = 0.006
_LAG_SHARE = 0.1  # it does not wait once this share of it is new
_QUIET_SECONDS = 5.0  # nor once the feed has been quiet for so long


class Publisher:
    """Writes messages to `outbox`, and numbers them in the checkpoint.

    Invariant: a subscriber who applies every update has the documents in `placed` and `provisional`.
    """

    def __init__(self, feed: str, checkpoint: Checkpoint, saved: Saved, order: Iterable[str]) -> None:
        """`order` has the ids of the live documents, oldest first."""
        rank = {id_: place for place, id_ in enumerate(order)}
        self.outbox = Changes()
        self.placed = dict(sorted(saved.placed.items(), key=lambda each: rank.get(each[0], -1)))
        self.provisional = dict(sorted(saved.provisional.items(), key=lambda each: rank.get(each[0], -1)))
        self.window = _last_window(saved, self.placed)
        self._stories = {each.id: each for each in self.window.stories}
        self._feed = feed
        self._checkpoint = checkpoint
        recent = saved.snapshot.withdrawn if saved.snapshot else []
        self._withdrawn = {id_: None for id_ in recent if not self.has(id_)}
        self._unwritten: Snapshot | None = None
        self._news = 0  # documents that the stored snapshot lacks
        self._written_at = self._published_at = -math.inf

    def has(self, id_: str) -> bool:
        return id_ in self.placed or id_ in self.provisional

    def announce(self, assignments: Sequence[Assignment], now: Now) -> None:
        """Sends an `arrival` update."""
        topics = {None, *(each.id for each in self.window.clusters)}  # any other's window is not out yet
        news = [
            each if each.cluster in topics else replace(each, cluster=None, confidence=0.0)
            for each in assignments
        ]
        for each in news:
            self.provisional[each.id] = self.outbox.provisional[each.id] = each
            self._withdrawn.pop(each.id, None)
        self._send(Update(feed=self._feed, seq=0, type="arrival", time="", assignments=news), now)

    def publish(
        self, window: Window, absent: list[Story], entering: Collection[str], withdrawn: list[str], now: Now
    ) -> None:
        """Sends a `window` update. `entering` has the ids of the new and the corrected documents."""
        assignments, filed = self._place(window.documents, entering)
        removed = self._remove(window.documents, withdrawn)
        told, self._stories = self._stories, {each.id: each for each in (*window.stories, *absent)}
        stories = [each for each in self._stories.values() if _is_news(each, told.get(each.id))]
        update = Update(
            feed=self._feed,
            seq=0,
            type="window",
            time="",
            clusters=window.clusters,
            assignments=assignments,
            removed=removed,
            events=window.events,
            stories=stories,
            story_events=window.story_events,
            epoch=self._checkpoint.epoch,
        )
        update = self._send(update, now)
        self.window = replace(window, events=[], story_events=[])
        self._checkpoint.window_seq = update.seq
        self.outbox.metrics.append(msgspec.json.encode({"seq": update.seq} | asdict(window.metrics)))
        self.outbox.filings.append(
            Filing(now.wall, filed, stories, window.story_events, withdrawn, window.clusters)
        )
        self._unwritten = self._snapshot(update)
        self._news += len(entering)
        self._published_at = now.steady
        size = len(window.documents)
        urgent = withdrawn or self._news >= _LAG_SHARE * size or now.steady >= self.snapshot_due()
        if urgent or size <= _ALWAYS_WRITTEN_DOCUMENTS:
            self.write_snapshot(now)

    def snapshot_due(self) -> float:
        """When the stored snapshot may lag no longer, on the steady clock."""
        if self._unwritten is None:
            return math.inf
        latest = self._written_at + _LAG_SECONDS_A_DOCUMENT * len(self._unwritten.documents)
        return latest if self.provisional else min(latest, self._published_at + _QUIET_SECONDS)

    def write_snapshot(self, now: Now) -> None:
        if self._unwritten is not None:
            self.outbox.snapshot, self._checkpoint.snapshot_seq = self._unwritten, self._unwritten.seq
            self._unwritten, self._news, self._written_at = None, 0, now.steady

    def _place(
        self, documents: Sequence[Placement], entering: Collection[str]
    ) -> tuple[list[Assignment], list[Placement]]:
        """What subscribers must hear of a window's documents, and which of them the archive must."""
        assignments, filed = [], []
        for each in documents:
            old = self.placed.get(each.id)
            if (
                not old
                or old.story != each.story
                or old.duplicate_of != each.duplicate_of
                or each.id in entering
            ):
                filed.append(each)
            elif old.cluster == each.cluster:
                continue
            assignments.append(
                Assignment(each.id, each.cluster, each.confidence, each.duplicate_of, each.story)
            )
            self.placed[each.id] = self.outbox.placed[each.id] = each
            self._withdrawn.pop(each.id, None)
            if self.provisional.pop(each.id, None):
                self.outbox.provisional[each.id] = None
        return assignments, filed

    def _remove(self, documents: Sequence[Placement], withdrawn: Sequence[str]) -> list[Removal]:
        staying = {each.id for each in documents}
        removed = {id_: Removal(id_, "expired") for id_ in self.placed if id_ not in staying}
        removed |= {id_: Removal(id_, "withdrawn") for id_ in withdrawn}
        for id_ in removed:
            if self.placed.pop(id_, None):
                self.outbox.placed[id_] = None
            if self.provisional.pop(id_, None):
                self.outbox.provisional[id_] = None
        if withdrawn:
            self._withdrawn = dict.fromkeys([*self._withdrawn, *withdrawn][-_RECENT_WITHDRAWALS:])
        return list(removed.values())

    def _snapshot(self, update: Update) -> Snapshot:
        return Snapshot(
            feed=self._feed,
            seq=update.seq,
            time=update.time,
            update_id=update.update_id,
            clusters=self.window.clusters,
            documents=self.window.documents,
            metrics=self.window.metrics,
            provisional=list(self.provisional.values()),
            stories=self.window.stories,
            epoch=update.epoch,
            withdrawn=list(self._withdrawn),
        )

    def _send(self, update: Update, now: Now) -> Update:
        """Numbers and dates an update. Its id has a time, so that ids rise even after Redis is emptied."""
        checkpoint = self._checkpoint
        checkpoint.seq += 1
        checkpoint.update_time = max(checkpoint.update_time, int(now.wall * 1000))
        id_ = f"{checkpoint.update_time}-{checkpoint.seq}"
        update = replace(update, seq=checkpoint.seq, time=iso_time(now.wall), update_id=id_)
        message = asdict(update)
        for name in _NOT_IN_ARRIVALS if update.type == "arrival" else ():
            del message[name]
        self.outbox.updates.append((id_, msgspec.json.encode(message)))
        return update


def _is_news(story: Story, old: Story | None) -> bool:
    """Cooling is no change, since a subscriber can work it out. Heats have four digits."""
    if old is None or old.heat_at == story.heat_at:
        return story != old
    old = old.as_of(story.heat_at)
    return replace(old, heat=story.heat) != story or not math.isclose(old.heat, story.heat, rel_tol=0.002)


def _last_window(saved: Saved, placed: dict[str, Placement]) -> Window:
    """The snapshot's window, brought up to date if it lags. Then only its map is a little old."""
    last = saved.snapshot or Window([], [], [], Metrics(0, 0, 0.0, {}, 0.0, 0.0, 0.0, 0.0))
    topics, documents, stories = last.clusters, last.documents, {each.id: each for each in last.stories}
    if saved.snapshot is None or saved.snapshot.seq < saved.checkpoint.window_seq:
        mapped = {each.id: each for each in documents}
        documents = [
            replace(each, x=old.x, y=old.y) if (old := mapped.get(id_)) else each
            for id_, each in placed.items()
        ]
        for update in saved.later:
            topics = update.clusters if update.type == "window" else topics
            stories |= {each.id: each for each in update.stories}
        present = {each.story for each in documents}
        stories = {id_: each for id_, each in stories.items() if id_ in present and each.size > 1}
    return Window(topics, documents, [], last.metrics, list(stories.values()))
