"""One socket to a feed's primary, and waiting there for the replicas."""

import time
from typing import Any

import redis

from worker.store.connection.explain import Command, explain
from worker.store.connection.topology import Topology
from worker.store.keys import Keys

_PIECE = 2**20
_WAIT_MILLISECONDS = 1000
_RECOUNT_SECONDS = 1
# A primary that has just been replaced looks like one whose replica has just left, so a replica is still
# waited for this long after it was last seen.
_REPLICA_MEMORY_SECONDS = 10
_REPLICA_LAG_SECONDS = 5


class NotReplicated(redis.ConnectionError):
    """The primary took a write that a replica did not confirm, so a failover may undo it."""


class PinnedSocket:
    """Sends commands, and gives raw replies. It never reconnects, so all that it sees is of one history."""

    def __init__(self, topology: Topology, keys: Keys, socket: Any, counts: dict[int, float]) -> None:
        """`counts` says when each number of replicas was last seen, and is shared by a server's sockets."""
        self.address = socket.address
        self._topology = topology
        self._keys = keys
        self._socket = socket
        self._counts = counts

    def ask(self, *commands: Command, errors: bool = False) -> list[Any]:
        """Pipelines the commands. The first error reply is raised, unless `errors` asks for them in place."""
        if not self._socket.is_connected or self._topology.moved(self._keys, self.address):
            self.close()
            raise redis.ConnectionError("the connection has closed, or the feed has a new primary")
        # In pieces, since the timeout is for a whole piece and a large window's commit is tens of MB.
        packed = [memoryview(each) for each in self._socket.pack_commands(commands)]
        pieces = [each[at : at + _PIECE] for each in packed for at in range(0, len(each), _PIECE)]
        self._socket.send_packed_command(pieces)
        replies = [self._reply(command) for command in commands]
        for reply in replies:
            if isinstance(reply, redis.ResponseError) and not errors:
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
        """Returns once every replica has what this socket wrote, or at once where there is no WAIT."""
        wanted = self._replicas_wanted()
        confirmed = self.wait(wanted, _WAIT_MILLISECONDS) if wanted else None
        if confirmed is not None and confirmed < wanted:
            self._topology.locate(self._keys)
            raise NotReplicated(f"only {confirmed} of {wanted} replicas confirmed a write")

    def wait(self, replicas: int, milliseconds: int) -> int | None:
        """How many replicas confirmed. None where WAIT is missing or denied, in whatever words."""
        (reply,) = self.ask(("WAIT", replicas, milliseconds), errors=True)
        if isinstance(reply, int):
            return reply
        if str(reply).startswith(
            ("BUSY", "WAIT cannot be used with replica")
        ):  # it has WAIT, but not just now
            raise redis.ConnectionError(str(reply))
        return None

    def close(self) -> None:
        self._socket.disconnect()

    def _reply(self, command: Command) -> Any:
        try:
            return self._socket.read_response()
        except redis.ResponseError as error:
            explain(error, command)
            return error

    def _replicas_wanted(self) -> int:
        now = time.monotonic()
        age = now - max(self._counts.copy().values(), default=float("-inf"))
        if age > _RECOUNT_SECONDS:
            # Having looked away, we may have come back just after the replica was promoted.
            expected = self._topology.consult_sentinels(self._keys) if age > 3 * _RECOUNT_SECONDS else 0
            self._counts[max(expected, self._count_replicas())] = now
        return max(
            count for count, when in self._counts.copy().items() if now - when < _REPLICA_MEMORY_SECONDS
        )

    def _count_replicas(self) -> int:
        info = self.info("replication")
        if info is None:  # asking for more replicas than there can be counts those that answer
            return self.wait(1000, 10) or 0
        replicas = [
            dict(pair.split("=", 1) for pair in text.split(",") if "=" in pair)
            for name, text in info.items()
            if name.removeprefix("slave").isdecimal()
        ]
        return sum(
            each.get("state") == "online" and int(each.get("lag", 0)) <= _REPLICA_LAG_SECONDS
            for each in replicas
        )
