"""One way to reach a feed's keys in any topology.

They share a slot, so a plain client on the right server is all that is needed. Nothing is retried here: when
the primary moves, a command fails, and the next one finds the new primary.
"""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any, Self

import redis
from redis.exceptions import AskError, ClusterDownError, ReadOnlyError, TryAgainError

from worker.errors import StoreError
from worker.store.connection.explain import Command, explain
from worker.store.connection.pinned_socket import NotReplicated, PinnedSocket
from worker.store.connection.topology import REDIS_ERRORS, Topology
from worker.store.connection.url import Address, parse, redacted
from worker.store.keys import INPUT_PATTERN, Keys, feed_of

__all__ = [
    "REDIS_ERRORS",
    "Command",
    "Connection",
    "NotReplicated",
    "PinnedSocket",
    "connect",
    "redacted",
]

_MOVING = (AskError, ClusterDownError, ReadOnlyError, TryAgainError)  # MovedError is an AskError


class _Client(redis.Redis):
    def execute_command(self, *command: Any, **options: Any) -> Any:
        try:
            return super().execute_command(*command, **options)  # type: ignore[no-untyped-call]
        except redis.ResponseError as error:
            explain(error, command)
            raise


class Connection:
    """Lends sockets to each feed's primary, from any thread. Replies are bytes, in RESP2's shapes."""

    def __init__(self, url: str) -> None:
        self.name = redacted(url)
        self._target = parse(url)
        self.topology = Topology(self._target)
        self._clients: dict[str, redis.Redis] = {}
        self._replica_counts: dict[Address | None, dict[int, float]] = {}

    def primary(self, keys: Keys) -> redis.Redis:
        """A client for this feed's keys. While they move to another server it raises ConnectionError."""
        if keys.feed not in self._clients:
            pool = redis.ConnectionPool(self._socket_class(keys), **self._target.options)
            self._clients.setdefault(keys.feed, _Client(connection_pool=pool))
        return self._clients[keys.feed]

    def write(self, keys: Keys, commands: Sequence[Command]) -> list[Any]:
        """Pipelines the commands, then waits for the replicas on the same socket. Replies are raw.

        After any error, NotReplicated included, each command may or may not have taken effect.
        """
        with self.borrowed(keys) as socket:
            replies = socket.ask(*commands)
            socket.wait_for_replicas()
            return replies

    def ask(self, keys: Keys, *commands: Command, errors: bool = False) -> list[Any]:
        """`PinnedSocket.ask`, on any free socket to the feed's primary."""
        with self.borrowed(keys) as socket:
            return socket.ask(*commands, errors=errors)

    @contextlib.contextmanager
    def borrowed(self, keys: Keys) -> Iterator[PinnedSocket]:
        """Any free socket to this feed's primary."""
        pool = self.primary(keys).connection_pool
        socket = pool.get_connection()
        try:
            yield self._pin(keys, socket)
        finally:
            pool.release(socket)

    def pinned_socket(self, keys: Keys) -> PinnedSocket:
        """A socket of the caller's own to this feed's primary."""
        socket = self.primary(keys).connection_pool.connection_class(**self._target.options)
        socket.connect()
        return self._pin(keys, socket)

    def feeds(self) -> list[str]:
        """The names of the feeds that have an input stream."""
        found: set[str | None] = set()
        for address in self.topology.primaries():
            with self.topology.client(address) as client:
                found.update(map(feed_of, client.scan_iter(INPUT_PATTERN, count=10_000)))
        return sorted(name for name in found if name)

    @contextlib.contextmanager
    def explained(self) -> Iterator[None]:
        """Turns any failure of Redis into a StoreError of one line."""
        try:
            yield
        except REDIS_ERRORS as error:
            raise StoreError(f"cannot use Redis at {self.name}: {error}") from error

    def close(self) -> None:
        for client in list(self._clients.values()):
            client.connection_pool.disconnect()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _pin(self, keys: Keys, socket: Any) -> PinnedSocket:
        return PinnedSocket(self.topology, keys, socket, self._replica_counts.setdefault(socket.address, {}))

    def _socket_class(self, keys: Keys) -> type[Any]:
        topology = self.topology

        class RoutedSocket(self._target.socket_class):  # type: ignore[name-defined,misc]
            address: Address | None = None

            def connect(self) -> None:
                """The pool calls this each time that it lends the socket."""
                if self.is_connected and topology.moved(keys, self.address):
                    self.disconnect()
                super().connect()

            def _connect(self) -> Any:
                self.address = topology.locate(keys)
                if self.address is not None:
                    self.host, self.port = self.address
                return super()._connect()

            def read_response(self, *arguments: Any, **keywords: Any) -> Any:
                try:
                    return super().read_response(*arguments, **keywords)
                except redis.ResponseError as error:
                    if not isinstance(error, _MOVING) and not str(error).startswith("UNBLOCKED"):
                        raise
                    self.disconnect()
                    raise redis.ConnectionError(
                        f"this server is not the feed's primary, or the feed is moving: {error}"
                    ) from error

        return RoutedSocket


def connect(url: str) -> Connection:
    """Raises SettingsError for a malformed URL, and StoreError if Redis does not answer."""
    connection = Connection(url)
    with connection.explained():
        connection.topology.greet()
    return connection
