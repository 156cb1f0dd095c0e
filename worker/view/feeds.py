"""The server's way to Redis, which need not be up when the server starts."""

import threading

from worker.store.connection.connect import Connection, connect
from worker.store.connection.url import parse
from worker.store.keys import Keys

MAX_OPEN_FEEDS = 100  # each has its own sockets to Redis, and a request can name any


class Feeds:
    """Safe to share between threads. Raises SettingsError for a malformed URL or name."""

    def __init__(self, url: str, default: str) -> None:
        parse(url)
        self.default = Keys(default).feed
        self._url = url
        self._connection: Connection | None = None
        self._opened: set[str] = set()
        self._lock = threading.Lock()

    def connection(self, feed: str) -> Connection:
        """Raises StoreError until Redis has answered once."""
        with self._lock:
            if feed not in self._opened and len(self._opened) >= MAX_OPEN_FEEDS:
                self.close()
            self._opened.add(Keys(feed).feed)
            connection = self._connection
        if connection is None:  # outside the lock, so that requests do not queue for a server that is away
            connection = self._connection = connect(self._url)
        return connection

    def names(self) -> list[str]:
        connection = self.connection(self.default)
        with connection.explained():
            return connection.feeds()

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection, self._opened = None, set()
