"""Invented events, and an engine that is driven by hand while a subscriber follows it."""

import itertools
import random

from worker.engine.engine import Engine
from worker.engine.protocol import Received, Remembered
from worker.model import Document, iso_time
from worker.settings import ClusterSettings

START, HOUR = 1_800_000_000, 3600
_SYLLABLES = [a + b for a in "bdfgklmnprtvz" for b in "aeiou"]
_numbers = itertools.count()


def words(seed, count):
    rng = random.Random(seed)
    return ["".join(rng.choices(_SYLLABLES, k=4)) for _ in range(count)]


def report(event, number, **fields):
    """One of an event's reports: its two names, most of its words, and some that no other report has."""
    rng, shared = random.Random(f"{event} {number}"), words(event, 26)
    names, own = [each.capitalize() for each in shared[:2]], words(f"{event} {number}", 14)
    title = " ".join([names[0], *rng.sample(shared[2:8], 3), own[0]])
    body = [*names, *rng.sample(shared[2:], 16), *own[1:]]
    rng.shuffle(body)
    return Document(**{"id": f"{event}-{number}", "title": title, "text": " ".join(body)} | fields)


def reports(event, numbers, **fields):
    return [report(event, number, **fields) for number in numbers]


def strangers(count, **fields):
    """Documents that each have an event to themselves."""
    return [report(f"lone{next(_numbers)}", 0, **fields) for _ in range(count)]


def at(hours):
    return iso_time(START + HOUR * hours)


class Newsroom:
    """Keeps what Redis would, and checks every window against what a subscriber has been told."""

    def __init__(self, window=100, room=None, settings=None):
        self.size, self.room, self.now = window, room, START
        self._make = lambda: Engine(settings or ClusterSettings())
        self.engine, self.live, self.withdrawn = self._make(), {}, []
        self.memory, self.records, self.window, self.provisional = None, {}, None, {}
        self.story_of, self.stories, self.ended, self.events = {}, {}, set(), []

    def send(self, documents):
        """Returns the story that each has on arrival."""
        new = {f"{each.id} {next(_numbers)}": Received(each, self.now) for each in documents}
        self.engine.read(new)
        unshown = [key for key, each in new.items() if each.document.id not in self.live]
        for key, each in new.items():
            self._drop(each.document.id)
            self.live[each.document.id] = key, each
        for each in self.engine.assign(unshown) if unshown else ():
            assert each.story and each.story not in self.ended
            self.provisional[each.id] = each
        return [self.provisional[each.id].story for each in documents if each.id in self.provisional]

    def withdraw(self, id_):
        self._drop(id_)
        self.withdrawn.append(id_)
        self.story_of.pop(id_, None)
        self.provisional.pop(id_, None)

    def restart(self):
        self.engine = self._make()
        placed = self.window.documents if self.window else []
        self.engine.restore(Remembered(self.memory, self.records, placed, list(self.provisional.values())))
        self.engine.read(dict(self.live.values()))

    def publish(self, documents=(), hours=0, late=()):
        """The `late` documents arrive just before the window is made, and wait for the next."""
        self.now += HOUR * hours
        self.send(documents)
        for id_ in list(self.live)[: -self.size]:
            self._drop(id_)
        withdrawn = [each for each in self.withdrawn if each not in self.live]
        keys = [key for key, _ in self.live.values()]
        self.send(late)
        self.outcome = self.engine.recluster(keys, self.now, withdrawn, self.room)
        self.memory, self.window = self.outcome.memory, self.outcome.window
        self.records = {name: each for name, each in (self.records | self.outcome.records).items() if each}
        self._follow()
        self.withdrawn, self.provisional = [], {each.id: self.provisional[each.id] for each in late}
        return self.window

    def story(self, id_):
        """Of a document, as the subscriber knows it. None if it stands alone."""
        return self.stories.get(self.story_of[id_])

    def kinds(self):
        return [each.type for each in self.window.story_events]

    def _drop(self, id_):
        if id_ in self.live:
            self.engine.forget([self.live.pop(id_)[0]])

    def _follow(self):
        window = self.window
        for event in window.story_events:
            assert self.ended.isdisjoint(event.to), "an id came back"
            if event.type in ("merged", "closed"):
                gone = set(event.from_).difference(event.to)
                self.ended |= gone
                self.stories = {id_: each for id_, each in self.stories.items() if id_ not in gone}
                moved = {
                    id_: event.to[0] for id_, story in self.story_of.items() if story in gone and event.to
                }
                self.story_of |= moved
        self.events += window.story_events
        self.story_of |= {each.id: each.story for each in window.documents}
        self.stories |= {each.id: each for each in (*window.stories, *self.outcome.absent)}
        assert self.ended.isdisjoint(each.story for each in window.documents)
        topics = {(each.story, each.cluster) for each in window.documents}
        assert len(topics) == len(dict(topics)), "a story lies in two topics"
        assert all((each.id, each.cluster) in topics and each.size > 1 for each in window.stories)
        assert [each.heat for each in window.stories] == sorted(
            (each.heat for each in window.stories), reverse=True
        )
