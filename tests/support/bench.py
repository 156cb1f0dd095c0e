"""A feed's state with the clock moved by hand, and a dictionary where Redis would be."""

import copy
import json
from collections import Counter
from datetime import UTC, datetime

import msgspec

from tests.support.checker import Checker
from tests.support.engines import FirstWordEngine
from worker.model import Document, Update
from worker.service.input_thread import read_entry
from worker.window.changes import Saved
from worker.window.feed_state import FeedState
from worker.window.schedule import Now
from worker.wires.entry import entry_from_document

START = 1_800_000_000


def at(seconds):
    return datetime.fromtimestamp(START + seconds, UTC).isoformat()


class Bench:
    """Does what the service and Redis do, one step at a time. Input is trimmed as commits ask."""

    def __init__(self, rule):
        self.rule, self.timezone = rule, None
        self.now = Now(START, 0)
        self.sent, self.trimmed = [], 0
        self.saved, self.past, self.checker = Saved(), {}, Checker()
        self.updates, self.filings, self.rejections, self.outcomes = [], [], [], Counter()
        self.restart()

    def send(self, *entries):
        for each in entries:
            fields = entry_from_document(each) if isinstance(each, Document) else each
            words = (word for pair in fields.items() for word in pair)
            self.sent.append([word if isinstance(word, bytes) else str(word).encode() for word in words])

    def resend(self):
        self.sent += ([*each.content, b"resent_from", each.entry.encode()] for each in self.rejections)
        self.rejections = []

    def tick(self, seconds=10):
        self.now = Now(self.now.wall + seconds, self.now.steady + seconds)

    def restart(self):
        saved = copy.deepcopy(self.saved)
        for id_, account in saved.accounts.items():
            for row in account.rows:
                if row.position is not None:
                    assert row.position >= self.trimmed, "a live document was trimmed"
                    document = self._reading(row.position).document
                    saved.documents[id_ + row.suffix] = msgspec.structs.replace(document, id=id_ + row.suffix)
        seq = saved.snapshot.seq if saved.snapshot else 0
        saved.later = [msgspec.convert(each, Update) for each in self.updates[seq:]]
        self.feed = FeedState("news", self.rule, "", saved, self.now)
        self.engine, self.outcome = FirstWordEngine(), None
        self.remembered = self.feed.remembered(saved)
        self.engine.restore(self.remembered)

    def read(self):
        readings = [self._reading(number) for number in range(self.feed.checkpoint.position, len(self.sent))]
        known = self.feed.strangers(readings) & self.past.keys()
        self.feed.recall({id_: copy.deepcopy(self.past[id_]) for id_ in known})
        self.feed.take(readings, 0, 0, self.now)
        self.feed.pass_time(self.now)

    def announce(self):
        self.engine.read(live := self.feed.unread())
        self.feed.announce(self.engine.assign(list(live)), self.now)

    def begin(self):
        if self.outcome is None:
            self.announce()
            digests, self.withdrawn = self.feed.begin_window(self.now)
            self.outcome = self.engine.recluster(digests, self.now.wall, self.withdrawn)

    def finish(self):
        if self.outcome is not None:
            self.feed.publish(self.outcome, self.now)
            self.outcome = None
            return self.commit()
        return None

    def commit(self):
        changes, saved = copy.deepcopy(self.feed.changes()), self.saved
        for name in ("accounts", "documents", "placed", "provisional", "withdrawals", "records"):
            merged = getattr(saved, name) | getattr(changes, name)
            setattr(saved, name, {id_: value for id_, value in merged.items() if value is not None})
        saved.checkpoint, saved.memory = changes.checkpoint, changes.memory or saved.memory
        saved.snapshot = changes.snapshot or saved.snapshot
        self.past |= changes.inactive
        self.trimmed = max(self.trimmed, int(changes.keep_from.split("-")[0]) - 1)
        self.rejections += changes.rejections
        self.filings += changes.filings
        self.outcomes += changes.tally.outcomes
        for _, update in changes.updates:
            self.updates.append(json.loads(update))
            self.checker.apply(self.updates[-1])
        if changes.filings:
            self.checker.compare(json.loads(msgspec.json.encode(saved.snapshot)))
        return changes

    def settle(self):
        """Publishes only what the schedule asks for, so a forgotten change stays unpublished."""
        self.read()
        self.finish()
        while self.feed.due(Now(self.now.wall, self.now.steady + self.rule.max_wait), more_coming=False):
            self.begin()
            self.finish()
        self.commit()
        return [each.title for each in self.saved.snapshot.documents] if self.saved.snapshot else []

    def _reading(self, number):
        return read_entry(f"{number + 1}-0", self.sent[number], self.timezone)
