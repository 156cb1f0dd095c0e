"""Follows a feed's updates, and gets each notice to the webhook at least once, in order.

Any failure starts the update again. Notices are made from the archive each time, so one that has waited
never shows a report that was withdrawn meanwhile.
"""

import hashlib
import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence

import msgspec

from worker.errors import StoreError, WireclusterError
from worker.model import Update, iso_time
from worker.notify.payloads import Notice
from worker.notify.webhook import NotDelivered, Webhook
from worker.store.archive.queries import Archive, UnknownFeed
from worker.store.connection.connect import Connection
from worker.store.keys import Keys
from worker.store.notices import NoticeLog
from worker.store.subscriber import Subscriber, seq_of
from worker.text.matching import Query

_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.5, 300
_REDIS_PAUSE_SECONDS = 1
_REFUSALS = 5  # in a row, after which the URL or the shape must be wrong
_PRUNE_SECONDS = 3600
_STALE_SECONDS = 86_400  # after a backfill, old news is still breaking by the feed's own clock


class Rule(msgspec.Struct, frozen=True):
    """What is worth a notice."""

    breaking: bool
    watchlist: Sequence[str]


def _digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:16]


class Notifier:
    """`say` is told of each notice, and of each trouble that is being waited out."""

    def __init__(
        self, connection: Connection, feed: str, webhook: Webhook, rule: Rule, say: Callable[[str], None]
    ) -> None:
        self._feed, self._webhook, self._breaking, self._say = feed, webhook, rule.breaking, say
        self._queries = {words: Query(words, whole=True) for words in rule.watchlist}
        self._subscriber = Subscriber(connection, feed)
        self._archive = Archive(connection, feed)
        self._log = NoticeLog(
            connection, Keys(feed), webhook.digest, _digest(rule.breaking, sorted(rule.watchlist))
        )
        self._position = self._log.place()
        self._pruned = -math.inf
        self._failures = self._refusals = 0  # in a row

    def run(self, stop: threading.Event) -> None:
        """Raises WireclusterError if the webhook keeps refusing. The place is kept, so nothing is lost."""
        last_cause = ""
        while not stop.is_set():
            try:
                self._advance()
                last_cause = ""
            except (StoreError, UnknownFeed, NotDelivered) as error:
                pause = self._back_off(error) if isinstance(error, NotDelivered) else _REDIS_PAUSE_SECONDS
                if str(error) != last_cause:
                    self._say(f"{error}; retrying")
                last_cause = str(error)
                stop.wait(pause)

    def _back_off(self, error: NotDelivered) -> float:
        self._refusals = self._refusals + 1 if error.final else 0
        if self._refusals >= _REFUSALS:
            raise WireclusterError(f"{error}: check --webhook and --shape, then start again to carry on")
        pause = max(_FIRST_PAUSE_SECONDS * 2.0 ** min(self._failures, 20), error.wait_seconds)
        self._failures += 1
        return min(pause, _LONGEST_PAUSE_SECONDS)

    def _advance(self) -> None:
        """Deals with the next updates, waiting up to a second for some."""
        if self._position is None:
            self._position = self._begin()
        if time.monotonic() > self._pruned + _PRUNE_SECONDS:
            self._log.prune()
            self._pruned = time.monotonic()
        for position, update in self._subscriber.wait(self._position):
            if update is None or update.seq != seq_of(self._position) + 1:
                self._say(f"Redis no longer has the updates before {position}, so some may be missed")
                self._catch_up()
            if update and update.type == "window":
                self._announce(update)
            self._log.move_to(position)
            self._position = position

    def _begin(self) -> str:
        """A new rule starts from now: what is in the window is no new report, though it may change topic."""
        snapshot = self._subscriber.window()
        for notice in self._matches([each.id for each in snapshot.documents]):
            self._log.settle(notice.id)
        self._catch_up()
        self._log.move_to(snapshot.position)
        self._say(f"following the feed {self._feed} from now on")
        return snapshot.position

    def _catch_up(self) -> None:
        """Posts what still matters of the updates that were never seen."""
        snapshot = self._subscriber.window()
        self._follow_up(snapshot.withdrawn)
        since = iso_time(time.time() - _STALE_SECONDS)
        breaking = [each.id for each in snapshot.stories if each.breaking and each.last_published > since]
        for notice in self._breaks(breaking):
            self._post(notice)

    def _announce(self, update: Update) -> None:
        self._follow_up([each.id for each in update.removed if each.reason == "withdrawn"])
        for notice in self._breaks([each.to[0] for each in update.story_events if each.type == "breaking"]):
            self._post(notice)
        for notice in self._matches([each.id for each in update.assignments]):
            self._post(notice)

    def _breaks(self, stories: Sequence[str]) -> Iterator[Notice]:
        for story in map(self._archive.story, stories if self._breaking else ()):
            if story and (report := self._archive.document(story.representative)):
                id_ = _digest(self._feed, "breaking", story.id, story.broke)
                yield Notice.of(id_, self._feed, report, story)

    def _matches(self, documents: Sequence[str]) -> Iterator[Notice]:
        """A corrected title is a new notice, and so is a report that is released after a withdrawal."""
        for found in self._archive.documents(documents if self._queries else ()):
            matched = [words for words, query in self._queries.items() if query.matches(found.title)]
            # Read again, since the notices before this one may have taken a while.
            if matched and (report := self._archive.document(found.id)) and report.title == found.title:
                (mark,) = self._log.shown([report.id])
                id_ = _digest(self._feed, "match", report.id, report.title, mark.withdrawals)
                yield Notice.of(id_, self._feed, report, matched)

    def _post(self, notice: Notice) -> None:
        if self._log.is_settled(notice.id):
            return
        (mark,) = self._log.shown([notice.document])
        self._log.show(notice.document, list(dict.fromkeys([*mark.notices, notice.id])), mark.withdrawals)
        self._deliver(notice)
        self._log.settle(notice.id)

    def _follow_up(self, withdrawn: Sequence[str]) -> None:
        for document, mark in zip(withdrawn, self._log.shown(withdrawn), strict=True):
            if mark.notices:
                id_ = _digest(self._feed, "withdrawn", document, mark.withdrawals)
                self._deliver(Notice(id_, "withdrawn", self._feed, document, follows=mark.notices))
                self._log.show(document, [], mark.withdrawals + 1)

    def _deliver(self, notice: Notice) -> None:
        self._webhook.post(notice)
        self._failures = self._refusals = 0
        self._say(f"posted the {notice.type} notice {notice.id}")
