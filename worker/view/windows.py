"""A feed's last few windows, kept so that an open page need only be sent what has changed."""

import functools
import hashlib
import threading
from typing import Any

from worker.model import Snapshot
from worker.store.connection.connect import Connection
from worker.store.keys import Keys
from worker.store.subscriber import Subscriber
from worker.text.matching import Query, fold
from worker.view.compact import changes, searched_texts, tables

_KEPT = 3  # a page that is further behind is sent the whole window
_HEAD_BYTES = 600  # enough of a snapshot to hold its feed, seq, time and update id


def _version(json: bytes) -> str:
    return hashlib.sha256(json[:_HEAD_BYTES]).hexdigest()[:16]


def window_version(connection: Connection, keys: Keys) -> str:
    """Changes whenever the snapshot does, and costs the same for a window of any size."""
    with connection.explained():
        return _version(connection.ask(keys, ("GETRANGE", keys.snapshot, 0, _HEAD_BYTES - 1))[0])


class _KeptWindow:
    def __init__(self, snapshot: Snapshot, json: bytes) -> None:
        self.version = _version(json if snapshot.seq else b"")
        self.time = snapshot.time if snapshot.seq else None
        self.tables = tables(snapshot)

    @functools.cached_property
    def folded(self) -> str:
        return "\n".join(map(fold, searched_texts(self.tables["documents"])))


class RecentWindows:
    """Safe to share between threads."""

    def __init__(self, feed: str) -> None:
        self._keys = Keys(feed)
        self._kept: list[_KeptWindow] = []  # oldest first
        self._lock = threading.Lock()

    def since(self, connection: Connection, base: str) -> dict[str, Any]:
        """The latest window, as changes to the version `base` if that is still kept, and else whole."""
        old = next((each.tables for each in self._kept if each.version == base), {})
        new = self._latest(connection)
        return {
            "version": new.version,
            "time": new.time,
            "whole": not old,
            "tables": changes(old, new.tables),
        }

    def matching(self, connection: Connection, query: Query) -> list[str]:
        """The ids of the latest window's documents that match."""
        latest = self._latest(connection)
        return [latest.tables["documents"]["id"][line] for line in query.lines(latest.folded)]

    def _latest(self, connection: Connection) -> _KeptWindow:
        with self._lock:
            if not self._kept or self._kept[-1].version != window_version(connection, self._keys):
                message = Subscriber(connection, self._keys.feed).snapshot()
                assert isinstance(message.record, Snapshot)
                self._kept = [*self._kept, _KeptWindow(message.record, message.json)][-_KEPT:]
            return self._kept[-1]
