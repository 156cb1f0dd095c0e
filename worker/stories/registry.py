"""One feed's stories: each document gets one on arrival, and each window repairs and describes them."""

import math
import threading
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from worker.model import Document, Event, Story
from worker.numeric.kernels import Ints
from worker.stories.cabinet import Cabinet
from worker.stories.clippings import Clipping, decode_records
from worker.stories.folders import Folders
from worker.stories.news_time import DAY, NewsClock, published_time
from worker.stories.promises import Promises
from worker.stories.sketches import Rarity
from worker.stories.succession import heirs_of, new_story_id
from worker.text.terms import Terms
from worker.text.texts import Reviewed

REMEMBERED = 100_000  # documents, or the window's if it has more
SILENT_DAYS = 30  # of news time, after which a story that has left the window closes

_SAME_REPORT = 0.3  # the cosine with its last version at which a correction is still on the same event
_REGROUPING_GROWTH = 0.3  # a story is grouped again when so much of its part of the window is new
_REWEIGHING = 4  # a sketch is made again once so many times as many documents have been counted
_SETTLED_RARITY = 1000  # documents, after which more hardly change a sketch


class Incoming(NamedTuple):
    key: str
    document: Document
    arrival: float
    text: Terms


class StoryWindow(NamedTuple):
    """Of a window's n documents."""

    clippings: list[Clipping]
    numbers: Ints  # (n,) the same for the documents of one story, from 0 without a gap


class Described(NamedTuple):
    stories: list[Story]  # as in Window
    events: list[Event]
    absent: list[Story]  # as in Outcome
    records: dict[str, bytes | None]
    renew_at: float | None


class Stories:
    """For each window call `regroup`, then `describe`. Arrivals may come meanwhile, in another thread."""

    def __init__(self) -> None:
        self._rarity = Rarity()
        self._lock = threading.Lock()
        self.restore({}, Promises([], {}), None)

    def restore(self, records: Mapping[str, bytes], promises: Promises, lag: float | None) -> None:
        """Goes back to a published window. Documents that `count` has seen stay counted."""
        clippings, covers = decode_records(records)
        self.clock = NewsClock(math.inf if lag is None else lag)
        self._cabinet = Cabinet(self._rarity, clippings)
        self._folders = Folders(self._cabinet, clippings, covers)
        self._by_key = {each.key: each for each in clippings}
        self._by_id = {each.id: each for each in clippings}  # the versions that a window has had
        self.promises = promises
        self._window = 1  # restored clippings have this number
        self._time = self._swept = -math.inf  # of the last window's news, and of the last search for silence

    def count(self, texts: Sequence[Terms]) -> None:
        """Call once for each text, as it is read."""
        with self._lock:
            self._rarity.count(texts)

    def knows(self, key: str) -> bool:
        return key in self._by_key

    def assign(self, arrivals: Sequence[Incoming]) -> list[str]:
        """Each arrival's story id. Arrivals join stories and one another, but never join two stories."""
        with self._lock:
            cabinet, first = self._cabinet, len(self._cabinet.rows)
            new = self._file([each for each in arrivals if each.key not in self._by_key])
            cabinet.grouping.settle([each.row for each in new], first_new=first)
            for each in arrivals:
                clipping = self._by_key[each.key]
                oldest = cabinet.rows[cabinet.grouping.members[cabinet.group_of(clipping)][0]]
                assert oldest is not None
                oldest.story = oldest.story or new_story_id(oldest.key, each.arrival)
                self.promises.stories[clipping.id] = clipping.story = clipping.story or oldest.story
            return [self._by_key[each.key].story for each in arrivals]

    def forget(self, keys: Iterable[str]) -> None:
        """Lets go of their texts. An arrival that no window has had is dropped whole."""
        with self._lock:
            known = [each for key in keys if (each := self._by_key.get(key))]
            for each in known:
                each.text = None
            self._remove([each for each in known if not each.window])

    def regroup(
        self,
        keys: Sequence[str],
        texts: Reviewed,
        unknown: Sequence[Incoming],
        withdrawn: Sequence[str],
        now: float,
        room: int,
    ) -> StoryWindow:
        """Takes in the next window. `unknown` has those of its documents that `knows` denies.

        No more than `room` documents stay remembered, unless the window has more.
        """
        with self._lock:
            self._window += 1
            self._withdraw(withdrawn)
            for each in self._file([each for each in unknown if each.key not in self._by_key]):
                each.story = self.promises.stories.get(each.id, "")
            clippings = [self._by_key[key] for key in keys]
            self._resketch(clippings, texts.terms)
            entering = [each for each in clippings if not each.window]
            for each in clippings:
                each.window = self._window
            self._enter(entering)
            changed = self._repair(entering, clippings, texts.fullest)
            groups = [self._cabinet.members(group) for group in sorted(changed)]
            heirs = heirs_of(groups, self._folders.by_id, self._has_left, now)
            self._folders.follow(heirs, entering)
            self.promises.follow(heirs, [*withdrawn, *(each.id for each in entering)])
            self._forget_oldest(self.clock.at(now), min(room, REMEMBERED))
            rows = np.array([each.row for each in clippings], int)
            numbers = np.unique(self._cabinet.grouping.kinship.shelves.groups[rows], return_inverse=True)[1]
        self._time = self.clock.at(now)
        self._folders.label(self._time)
        return StoryWindow(clippings, numbers.astype(np.int32))

    def describe(self, topics: Mapping[str, str | None], now: float) -> Described:
        """Finishes the window. `topics` has the topic of each story that has a document in it."""
        stories, absent, ends = self._folders.describe(topics, self._time)
        events, records = self._folders.take_changes()
        return Described(stories, events, absent, records, None if ends is None else now + ends - self._time)

    def _file(self, arrivals: Sequence[Incoming]) -> list[Clipping]:
        """The clock hears them as they arrived. They are filed by time and content, whatever their order."""
        timed = [(each, published_time(each.document.published, each.arrival)) for each in arrivals]
        timed.sort(key=lambda pair: (pair[0].arrival, pair[1] or math.inf, pair[0].text.digest))
        clippings = []
        for (key, document, arrival, text), published in timed:
            time = arrival if published is None else published
            facts = (text.title, document.source, time, published is not None, self.clock.hear(time, arrival))
            self._by_key[key] = Clipping(key, "", 0, *facts, 1.0, 0.0, b"", document.id, text=text)
            clippings.append(self._by_key[key])
        clippings.sort(key=lambda each: each.time)
        self._cabinet.file(clippings)
        return clippings

    def _resketch(self, clippings: Sequence[Clipping], texts: Sequence[Terms]) -> None:
        """Renews the sketches of texts that have lost boilerplate, or were made before much had been read."""
        early = min(self._rarity.seen / _REWEIGHING, _SETTLED_RARITY)
        pairs = zip(clippings, texts, strict=True)
        changed = [(each, text) for each, text in pairs if each.text is not text or each.weighed < early]
        stale = sorted((each for each, _ in changed if each.text), key=lambda each: each.row)
        for each, text in changed:
            each.text, each.title = text, text.title
        self._cabinet.give_meanings(each for each, _ in changed)
        families = {group: self._cabinet.members(group) for group in set(map(self._cabinet.group_of, stale))}
        self._cabinet.remove(stale)
        self._cabinet.file(stale)
        for family in families.values():
            self._cabinet.join(family)
        self._folders.doubt(stale)

    def _enter(self, entering: Sequence[Clipping]) -> None:
        """A correction takes the place of its last version, in the same story unless it tells another."""
        replaced = []
        for each in entering:
            if old := self._by_id.get(each.id):
                replaced.append(old)
                if not each.story and dict(self._cabinet.kin(each)).get(old, 0) >= _SAME_REPORT:
                    each.story, each.echo, each.heard = old.story, old.echo, old.heard
                    each.time = each.time if each.dated else old.time
                    self._cabinet.join([each, old])
        self._remove(replaced)
        self._by_id.update((each.id, each) for each in entering)

    def _repair(self, entering: Sequence[Clipping], clippings: Sequence[Clipping], fullest: Ints) -> set[int]:
        """Merges and splits the groups that have changed. Returns those, and all that they have become."""
        cabinet, grouping = self._cabinet, self._cabinet.grouping
        touched = [*entering, *self._folders.touched(entering)]
        parts: list[int] = []
        origins: dict[int, int] = {}
        for group in set(map(cabinet.group_of, touched)):
            members = cabinet.members(group)
            loose = [each.row for each in members if not self._has_left(each)]
            if len(members) > 1 and self._folders.is_due(members, _REGROUPING_GROWTH * len(loose)):
                pieces = grouping.take_apart(group, loose)
                published = {each.row for each in members if self._folders.has(each)}
                origins.update((piece, group) for piece in pieces if piece in published)
                parts += pieces
            else:
                parts.append(group)
        rows = [*parts, *grouping.settle(parts, origins)]
        for row in np.flatnonzero(fullest != np.arange(len(fullest))).tolist():
            copies = clippings[row], clippings[fullest[row]]
            if cabinet.group_of(copies[0]) != cabinet.group_of(copies[1]):
                rows.append(cabinet.join(copies))
        return set(grouping.kinship.shelves.groups[rows].tolist())

    def _withdraw(self, ids: Sequence[str]) -> None:
        self._folders.withdraw_forgotten(set(ids).difference(self._by_id))
        self._remove([self._by_id[id_] for id_ in set(ids) if id_ in self._by_id])

    def _forget_oldest(self, clock: float, room: int) -> None:
        """Keeps to the bounds. Silent stories are looked for once a day."""
        cabinet, old = self._cabinet, set[Clipping]()
        if clock > self._swept + DAY:
            self._swept = clock
            for folder in self._folders.by_id.values():
                if max((each.heard for each in folder.clippings), default=clock) < clock - SILENT_DAYS * DAY:
                    members = cabinet.members(cabinet.group_of(folder.clippings[0]))
                    old.update(members if all(map(self._has_left, members)) else ())
        # Rows are counted, and not documents, so that the rows of replaced versions are freed too.
        beyond = cabinet.rows[cabinet.oldest : max(0, len(cabinet.rows) - room)]
        old.update(each for each in beyond if each and self._has_left(each))
        self._remove(old, aged=True)
        cabinet.free_rows()

    def _remove(self, clippings: Iterable[Clipping], aged: bool = False) -> None:
        removed = list(clippings)
        self._cabinet.remove(removed)
        for each in removed:
            del self._by_key[each.key]
            if self._by_id.get(each.id) is each:
                del self._by_id[each.id]
        if published := [each for each in removed if each.window]:
            self._folders.lose(published, aged)

    def _has_left(self, clipping: Clipping) -> bool:
        return 0 < clipping.window < self._window
