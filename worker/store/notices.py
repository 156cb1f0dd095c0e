"""What `notify` keeps in Redis: one hash, which holds no URL and no word of any document.

| field                        | value                                         |
| `place:<webhook>:<rule>`     | the id of the last update that was dealt with |
| `settled:<webhook>:<notice>` | a Mark: the notice needs no more posting      |
| `shown:<webhook>:<document>` | a Mark, with the notices that showed it       |
"""

import time
from collections.abc import Sequence
from typing import Any

import msgspec

from worker.store.connection.connect import Connection
from worker.store.keys import Keys
from worker.store.long_commands import in_parts

_KEPT_SECONDS = 30 * 86400  # how long after a notice a withdrawal is still followed up
_BATCH = 1000


class Mark(msgspec.Struct, frozen=True, omit_defaults=True):
    time: float = 0.0
    notices: list[str] = []  # each is noted before it is posted, so a crash cannot hide one
    withdrawals: int = 0  # that have been followed up


class NoticeLog:
    """Every method raises StoreError when Redis fails, and may be called again."""

    def __init__(self, connection: Connection, keys: Keys, webhook: str, rule: str) -> None:
        """`webhook` and `rule` are digests. All of a webhook's rules share the record of what it was sent."""
        self._redis: Any = connection.primary(keys)
        self._explained = connection.explained
        self._key, self._place = keys.notify, f"place:{webhook}:{rule}"
        self._settled, self._shown = f"settled:{webhook}:", f"shown:{webhook}:"

    def place(self) -> str | None:
        with self._explained():
            place = self._redis.hget(self._key, self._place)
        return place.decode() if place else None

    def move_to(self, position: str) -> None:
        with self._explained():
            self._redis.hset(self._key, self._place, position)

    def is_settled(self, notice: str) -> bool:
        with self._explained():
            return bool(self._redis.hget(self._key, self._settled + notice))

    def settle(self, notice: str) -> None:
        self._write(self._settled + notice, Mark(time.time()))

    def shown(self, documents: Sequence[str]) -> list[Mark]:
        """Each document's mark, which is empty if no notice has shown it."""
        parts = in_parts("HMGET", self._key, [self._shown + id_ for id_ in documents])
        with self._explained():
            values = [value for part in parts for value in self._redis.execute_command(*part)]
        return [msgspec.json.decode(value or b"{}", type=Mark) for value in values]

    def show(self, document: str, notices: list[str], withdrawals: int) -> None:
        self._write(self._shown + document, Mark(time.time(), notices, withdrawals))

    def prune(self) -> None:
        """Forgets what any webhook was sent long ago, so that the hash stays bounded."""
        oldest = time.time() - _KEPT_SECONDS
        with self._explained():
            for field, value in self._redis.hscan_iter(self._key, count=_BATCH):
                if not field.startswith(b"place:") and msgspec.json.decode(value, type=Mark).time < oldest:
                    self._redis.hdel(self._key, field)

    def _write(self, field: str, mark: Mark) -> None:
        with self._explained():
            self._redis.hset(self._key, field, msgspec.json.encode(mark))
