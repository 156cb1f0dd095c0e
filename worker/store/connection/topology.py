"""Finds a feed's primary, whether Redis is standalone, behind Sentinel, or a Cluster."""

import contextlib
from typing import Any

import redis
from redis.crc import key_slot
from redis.exceptions import RedisClusterException

from worker.store.connection.url import Address, Target
from worker.store.keys import Keys

REDIS_ERRORS = (redis.RedisError, RedisClusterException, OSError)


class Topology:
    """Knows where the servers are. An address of None is the Unix socket."""

    def __init__(self, target: Target) -> None:
        self._target = target
        self._kind = target.topology
        self._known = list(target.addresses)
        self._located: dict[str, Address | None] = {}

    def greet(self) -> None:
        """Checks that Redis answers, and notices a plain URL that names one server of a Cluster."""
        if self._kind is None and self._known:
            with contextlib.suppress(redis.ResponseError):
                self._slots()
                self._kind = "cluster"
        primaries = self.primaries()
        if self._kind != "cluster":  # where one primary that is down stops only its own feeds
            with self.client(primaries.pop()) as client:
                client.ping()

    def locate(self, keys: Keys) -> Address | None:
        """Asks where the feed's primary is now."""
        if self._kind == "cluster":
            slot = key_slot(keys.input.encode())
            address = next((owner for slots, owner in self._slots() if slot in slots), None)
            if address is None:
                raise redis.ConnectionError(f"no server of the Cluster has slot {slot}")
        else:
            (address,) = self.primaries()
        self._located[keys.feed] = address
        return address

    def moved(self, keys: Keys, address: Address | None) -> bool:
        """Whether any thread has since found the feed's primary somewhere else."""
        return self._located[keys.feed] != address

    def primaries(self) -> set[Address | None]:
        if self._kind == "cluster":
            return {owner for _, owner in self._slots()}
        if self._kind == "sentinel":
            _, (host, port) = self._ask_any("SENTINEL", "GET-MASTER-ADDR-BY-NAME", self._target.service)
            return {(host.decode(), int(port))}
        return {self._known[0] if self._known else None}

    def consult_sentinels(self, keys: Keys) -> int:
        """Locates the primary again, since one that Sentinel has replaced goes on answering.

        Returns how many replicas the Sentinels count, which includes one that is being promoted.
        """
        if self._kind != "sentinel":
            return 0
        replicas = []
        with contextlib.suppress(*REDIS_ERRORS):
            _, answer = self._ask_any("SENTINEL", "REPLICAS", self._target.service)
            replicas = [dict(zip(each[::2], each[1::2], strict=True)) for each in answer]
            self.locate(keys)
        return sum(
            each[b"master-link-status"] == b"ok" and b"s_down" not in each[b"flags"] for each in replicas
        )

    def client(self, address: Address | None, options: dict[str, Any] | None = None) -> redis.Redis:
        """For one server, whatever it holds."""
        place: dict[str, Any] = {"host": address[0], "port": address[1]} if address else {}
        pool = redis.ConnectionPool(self._target.socket_class, **(options or self._target.options), **place)
        return redis.Redis.from_pool(pool)

    def _ask_any(self, *command: str) -> tuple[Address, Any]:
        """The first Sentinel or Cluster server to answer, which is then asked first, and its raw answer."""
        options = self._target.sentinel_options if self._kind == "sentinel" else None
        failure: Exception = redis.ConnectionError(f"no Sentinel knows {self._target.service!r}")
        for address in list(self._known):
            try:
                with self.client(address, options) as client:
                    answer = client.execute_command(*command)
            except REDIS_ERRORS as error:
                failure = error
                continue
            if answer is not None:
                self._known = list(dict.fromkeys([address, *self._known]))
                return address, answer
        raise failure

    def _slots(self) -> list[tuple[range, Address]]:
        asked, answer = self._ask_any("CLUSTER", "SLOTS")
        ranges, members = [], []
        for first, last, *servers in answer:
            addresses = [((host or b"").decode() or asked[0], port) for host, port, *_ in servers]
            ranges.append((range(first, last + 1), addresses[0]))
            members += addresses
        self._known = list(dict.fromkeys([asked, *self._target.addresses, *members]))
        return ranges
