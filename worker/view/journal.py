"""What a feed's recent updates tell an open page: the ticker's items, and which documents were withdrawn."""

import contextlib
import hashlib
import itertools
import threading
from collections import Counter, deque
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from worker.model import Cluster, Event, Removal, Story
from worker.store.connection.connect import Connection
from worker.store.keys import Keys

_BATCH = 50
_READ_BYTES = 8 * 2**20  # how far back one reading goes: about 50 ms of work
_WINDOWS = 2000  # a page that is further behind starts afresh
_ITEMS_OF_A_TYPE = 15  # so that many of one type cannot push out the others
_KEYWORDS = 3


class _Summary(Struct, frozen=True):
    """An update without its assignments, which are most of it."""

    type: str
    time: str
    epoch: str = ""
    clusters: list[Cluster] = []
    removed: list[Removal] = []
    events: list[Event] = []
    stories: list[Story] = []
    story_events: list[Event] = []


class TickerItem(Struct, frozen=True, omit_defaults=True):
    """An event, with the name that its story or topic had then."""

    type: str
    time: str
    story: str = ""
    headline: str = ""
    representative: str = ""  # the document whose title the headline is
    topic: str = ""
    keywords: list[str] = []


class _Entry(NamedTuple):
    id: str
    json: bytes

    @property
    def position(self) -> str:
        """After a failover, another history can reach the same id, and only the content shows that."""
        return f"{self.id}.{hashlib.sha256(self.json).hexdigest()[:16]}"


def _newest_first(connection: Connection, keys: Keys) -> Iterator[_Entry]:
    until, count, read = "+", 1, 0  # most often the newest is known already
    redis: Any = connection.primary(keys)
    with connection.explained():
        while read < _READ_BYTES and (found := redis.xrevrange(keys.updates, until, "-", count)):
            for id_, fields in found:
                yield (entry := _Entry(id_.decode(), fields.get(b"json", b"")))
                until, read = f"({entry.id}", read + len(entry.json)
            count = min(_BATCH, 2 * count)


def _items(update: _Summary) -> Iterator[TickerItem]:
    stories = {each.id: each for each in update.stories}
    for event in update.story_events:
        if event.to and (story := stories.get(event.to[-1])):
            yield TickerItem(event.type, update.time, story.id, story.headline, story.representative)
    topics = {each.id: each for each in update.clusters}
    for event in update.events:
        if event.to and (topic := topics.get(event.to[-1])):
            yield TickerItem(event.type, update.time, topic=topic.id, keywords=topic.keywords[:_KEYWORDS])


def _without(withdrawn: set[str], items: list[TickerItem], update: _Summary) -> list[TickerItem]:
    """Any old keyword may be a withdrawn document's, unless the update that withdrew it still has it."""
    safe = {word for topic in update.clusters for word in topic.keywords}
    kept = (replace(each, keywords=[word for word in each.keywords if word in safe]) for each in items)
    return [each for each in kept if each.keywords or (each.story and each.representative not in withdrawn)]


class Journal:
    """Follows one feed's updates, as far as pages ask. Safe to share between threads."""

    def __init__(self, feed: str) -> None:
        self._keys = Keys(feed)
        self._last: _Entry | None = None
        self._epoch = ""
        self._windows: deque[tuple[str, set[str]]] = deque(maxlen=_WINDOWS)  # positions, and ids withdrawn
        self._items: list[TickerItem] = []  # newest first
        self._lock = threading.Lock()

    def since(self, connection: Connection, position: str) -> dict[str, Any]:
        """What a page that has seen the window at `position` must know.

        `continued` is false if the feed's history no longer leads on from there, as in a new epoch.
        `ticker` is None if it is unchanged.
        """
        with self._lock:
            self._catch_up(connection)
            latest = self._windows[-1][0] if self._windows else ""
            known = list(itertools.dropwhile(lambda window: window[0] != position, self._windows))
            return {
                "position": latest,
                "continued": bool(known) or not position,
                "withdrawn": [id_ for _, ids in known[1:] for id_ in ids],
                "ticker": None if position == latest else self._items,
            }

    def _catch_up(self, connection: Connection) -> None:
        unread = []
        for entry in _newest_first(connection, self._keys):
            if entry == self._last:
                break
            unread.append(entry)
        else:
            self._last = None
            self._forget()
        for entry in reversed(unread):
            self._last = entry
            with contextlib.suppress(msgspec.DecodeError, UnicodeDecodeError):  # it must not hide the rest
                update = msgspec.json.decode(entry.json, type=_Summary)
                if update.type == "window":
                    self._record(entry.position, update)

    def _forget(self) -> None:
        self._windows.clear()
        self._items = []

    def _record(self, position: str, update: _Summary) -> None:
        if update.epoch != self._epoch:
            self._epoch = update.epoch
            self._forget()
        withdrawn = {each.id for each in update.removed if each.reason == "withdrawn"}
        self._windows.append((position, withdrawn))
        earlier = _without(withdrawn, self._items, update) if withdrawn else self._items
        self._items = []
        counts: Counter[str] = Counter()
        for item in [*_items(update), *earlier]:
            counts[item.type] += 1
            if counts[item.type] <= _ITEMS_OF_A_TYPE:
                self._items.append(item)
