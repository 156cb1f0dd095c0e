"""One way to reach a feed's primary, whether Redis is standalone, behind Sentinel, or a Cluster.

A feed's keys share a slot, so a plain client on the right server is all that any topology needs. Nothing is
retried here: when the primary moves, a command fails, and the next one finds the new primary.
"""

import contextlib
import time
from collections.abc import Iterator, Sequence
from typing import Any, Self

import redis
from redis.crc import key_slot
from redis.exceptions import AskError, ClusterDownError, ReadOnlyError, RedisClusterException, TryAgainError

from worker.errors import StoreError
from worker.store.keys import INPUT_PATTERN, Keys, feed_of
from worker.store.url import Address, parse, redacted

__all__ = ["REDIS_ERRORS", "Command", "Connection", "Line", "NotReplicated", "connect", "redacted"]

REDIS_ERRORS = (redis.RedisError, RedisClusterException, OSError)

Command = Sequence[str | bytes | int]

_WAIT_MILLISECONDS = 1000
# A primary that has just been replaced looks like one whose replica has just left, so a replica is still
# waited for this long after it was last seen.
_REPLICA_MEMORY_SECONDS = 10
_REPLICA_LAG_SECONDS = 5
_MOVING = (AskError, ClusterDownError, ReadOnlyError, TryAgainError)  # MovedError is an AskError


class NotReplicated(redis.ConnectionError):
    """The primary took a write that a replica did not confirm, so a failover may undo it."""


class Connection:
    """Safe to share between threads. Replies are bytes, in redis-py's RESP2 shapes."""

    def __init__(self, url: str) -> None:
        self.name = redacted(url)
        self._target = parse(url)
        self._topology = self._target.topology
        self._known = list(self._target.addresses)
        self._clients: dict[str, redis.Redis] = {}
        self._addresses: dict[str, Address | None] = {}
        self._replicas: dict[Address | None, dict[int, float]] = {}  # when each count was last seen

    def primary(self, keys: Keys) -> redis.Redis:
        """A client for this feed's keys. While they move to another server it raises ConnectionError."""
        if keys.feed not in self._clients:
            pool = redis.ConnectionPool(self._socket_class(keys), **self._target.options)
            self._clients.setdefault(keys.feed, redis.Redis(connection_pool=pool))
        return self._clients[keys.feed]

    def write(self, keys: Keys, commands: Sequence[Command]) -> list[Any]:
        """Pipelines the commands, then waits for the replicas on the same socket. Replies are raw.

        After any error, NotReplicated included, each command may or may not have taken effect.
        """
        with self._borrowed(keys) as line:
            replies = line.ask(*commands)
            line.wait_for_replicas()
            return replies

    def ask(self, keys: Keys, *commands: Command, errors: bool = False) -> list[Any]:
        """`Line.ask`, on any free socket to the feed's primary."""
        with self._borrowed(keys) as line:
            return line.ask(*commands, errors=errors)

    def line(self, keys: Keys) -> "Line":
        """A socket of the caller's own to this feed's primary."""
        socket = self._socket_class(keys)(**self._target.options)
        socket.connect()
        return Line(self, keys, socket)

    def locate(self, keys: Keys) -> Address | None:
        """Asks where the feed's primary is now, and drops idle sockets to an earlier one."""
        address = self._known[0] if self._known else None
        if self._topology == "sentinel":
            found = self._ask_any("SENTINEL", "GET-MASTER-ADDR-BY-NAME", self._target.service)
            address = (found[0].decode(), int(found[1]))
        elif self._topology == "cluster":
            slot = key_slot(keys.input.encode())
            address = next((owner for slots, owner in self._slots() if slot in slots), None)
            if address is None:
                raise redis.ConnectionError(f"no server of the Cluster has slot {slot}")
        if self._addresses.get(keys.feed, address) != address:
            self.primary(keys).connection_pool.disconnect(inuse_connections=False)
        self._addresses[keys.feed] = address
        return address

    def feeds(self) -> list[str]:
        """The names of the feeds that have an input stream."""
        servers: set[Address | None] = (
            {owner for _, owner in self._slots()} if self._topology == "cluster" else {self.locate(Keys("_"))}
        )
        found: set[str | None] = set()
        for address in servers:
            with self._server(address, self._target.options) as client:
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

    @contextlib.contextmanager
    def _borrowed(self, keys: Keys) -> Iterator["Line"]:
        pool = self.primary(keys).connection_pool
        socket = pool.get_connection()
        try:
            yield Line(self, keys, socket)
        finally:
            pool.release(socket)

    def _greet(self) -> None:
        """Checks that Redis answers, and notices a plain URL that names one server of a Cluster."""
        if self._topology is None and self._known:
            with contextlib.suppress(redis.ResponseError), self._server(self._known[0]) as client:
                _raw(client, "CLUSTER", "SLOTS")
                self._topology = "cluster"
        if self._topology == "cluster":
            self._slots()
        else:
            with self._server(self.locate(Keys("_"))) as client:
                client.ping()

    def _server(self, address: Address | None, options: dict[str, Any] | None = None) -> redis.Redis:
        place: dict[str, Any] = {"host": address[0], "port": address[1]} if address else {}
        pool = redis.ConnectionPool(self._target.socket_class, **(options or self._target.options), **place)
        return redis.Redis.from_pool(pool)

    def _ask_any(self, *command: str) -> Any:
        """The first answer from a Sentinel or a Cluster's server. That one is asked first next time."""
        options = self._target.sentinel_options if self._topology == "sentinel" else None
        failure: Exception = redis.ConnectionError(f"nothing is known to {' '.join(command)}")
        for address in list(self._known):
            try:
                with self._server(address, options) as client:
                    answer = _raw(client, *command)
            except REDIS_ERRORS as error:
                failure = error
                continue
            if answer:
                self._known = list(dict.fromkeys([address, *self._known]))
                return answer
        raise failure

    def _slots(self) -> list[tuple[range, Address]]:
        answer = self._ask_any("CLUSTER", "SLOTS")
        asked = self._known[0]
        ranges, members = [], []
        for first, last, *servers in answer:
            addresses = [((host or b"").decode() or asked[0], port) for host, port, *_ in servers]
            ranges.append((range(first, last + 1), addresses[0]))
            members += addresses
        self._known = list(dict.fromkeys([asked, *self._target.addresses, *members]))
        return ranges

    def _socket_class(self, keys: Keys) -> type[Any]:
        locate = self.locate

        class Routed(self._target.socket_class):  # type: ignore[name-defined,misc]
            address: Address | None = None

            def _connect(self) -> Any:
                self.address = locate(keys)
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

        return Routed


class Line:
    """One socket, with raw replies. It never reconnects, so all that it sees belongs to one history."""

    def __init__(self, connection: Connection, keys: Keys, socket: Any) -> None:
        self.address: Address | None = socket.address
        self._connection = connection
        self._keys = keys
        self._socket = socket

    def ask(self, *commands: Command, errors: bool = False) -> list[Any]:
        """Pipelines the commands. The first error reply is raised, unless `errors` asks for them in place."""
        if not self._socket.is_connected or self._connection._addresses[self._keys.feed] != self.address:
            self.close()
            raise redis.ConnectionError("the connection has closed, or the feed has a new primary")
        self._socket.send_packed_command(self._socket.pack_commands(commands))
        replies = []
        for _ in commands:
            try:
                replies.append(self._socket.read_response())
            except redis.ResponseError as error:
                replies.append(error)
        for reply in () if errors else replies:
            if isinstance(reply, redis.ResponseError):
                raise reply
        return replies

    def info(self, *sections: str) -> dict[str, str] | None:
        """None where INFO is denied or renamed."""
        (text,) = self.ask(("INFO", *sections), errors=True)
        if isinstance(text, redis.ResponseError):
            return None
        lines = text.decode(errors="replace").splitlines()
        return dict(line.split(":", 1) for line in lines if ":" in line)

    def wait_for_replicas(self) -> None:
        """Returns once every replica has what this socket wrote."""
        wanted = self._replica_count()
        if wanted and (confirmed := self.ask(("WAIT", wanted, _WAIT_MILLISECONDS))[0]) < wanted:
            self._connection.locate(self._keys)
            raise NotReplicated(f"only {confirmed} of {wanted} replicas confirmed a write")

    def close(self) -> None:
        self._socket.disconnect()

    def _replica_count(self) -> int:
        now = time.monotonic()
        seen = dict(self._connection._replicas.get(self.address, {}))
        if not seen or now - max(seen.values()) > 1:
            seen[self._count_replicas()] = now
            self._connection._replicas[self.address] = seen
        return max(count for count, when in seen.items() if now - when < _REPLICA_MEMORY_SECONDS)

    def _count_replicas(self) -> int:
        info = self.info("replication")
        if info is None:  # asking for more replicas than there can be counts those that answer
            (answered,) = self.ask(("WAIT", 1000, 10), errors=True)
            return answered if isinstance(answered, int) else 0
        replicas = [
            dict(pair.split("=", 1) for pair in info[f"slave{number}"].split(","))
            for number in range(int(info["connected_slaves"]))
            if f"slave{number}" in info
        ]
        return sum(
            each["state"] == "online" and int(each.get("lag", 0)) <= _REPLICA_LAG_SECONDS for each in replicas
        )


def _raw(client: redis.Redis, *command: str) -> Any:
    """In separate words, a command has none of redis-py's reply parsers but the first word's."""
    client.response_callbacks.pop(command[0], None)
    return client.execute_command(*command)  # type: ignore[no-untyped-call]


def connect(url: str) -> Connection:
    """Raises SettingsError for a malformed URL, and StoreError if Redis does not answer."""
    connection = Connection(url)
    with connection.explained():
        connection._greet()
    return connection
