"""Adds documents to a feed's input, each once, however often a batch has to be sent."""

import contextlib
import itertools
import logging
import secrets
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import redis

from worker.errors import StoreError
from worker.model import Document
from worker.store.connection.connect import REDIS_ERRORS, Command, Connection
from worker.store.keys import Keys
from worker.wires.entry import entry_from_document

PATIENCE_SECONDS = 60.0  # longer than a Sentinel or Cluster failover takes
MAX_MARKS = 1_000_000

_BATCH_WORDS = 3900  # ElastiCache Serverless refuses a request of 4,000
_BATCH_BYTES = 2**20  # keeps the script to a few milliseconds, during which Redis serves nobody else
_LINGER_SECONDS = 0.02
_MAX_SENDERS = 100_000  # a sender that ends well takes its receipt away, so few stay
_PASSING = ("OOM", "NOREPLICAS", "MASTERDOWN", "BUSY ")

_log = logging.getLogger("wirecluster")

_SCRIPT = f"""#!lua
-- KEYS: the input stream; each sender's receipt, which is the number of its last batch; the pollers' marks.
-- ARGV: the sender; the batch's number; the count of marks; each mark's score and name; each entry's length
-- and content. Receipts have no expiry, or a full server might evict one, and a batch be added twice.
local receipt = redis.call('ZMSCORE', KEYS[2], ARGV[1])[1] or 0
-- There is no rollback, so whatever could fail after the first XADD is tried before it.
redis.call('ZREMRANGEBYRANK', KEYS[2], 0, {-_MAX_SENDERS - 1})
redis.call('ZADD', KEYS[2], -1, ARGV[1]) -- even a repeat must write something, for WAIT to wait for
redis.call('ZADD', KEYS[2], receipt, ARGV[1])
if tonumber(receipt) >= tonumber(ARGV[2]) then return 0 end
local entries = 4 + 2 * ARGV[3]
if entries > 4 then redis.call('ZREMRANGEBYRANK', KEYS[3], 0, {-MAX_MARKS - 1}) end
local at = entries
while at <= #ARGV do
  local last = at + ARGV[at]
  redis.call('XADD', KEYS[1], '*', unpack(ARGV, at + 1, last))
  at = last + 1
end
redis.call('ZADD', KEYS[2], ARGV[2], ARGV[1])
for mark = 4, entries - 1, 2 do redis.call('ZADD', KEYS[3], ARGV[mark], ARGV[mark + 1]) end
return 1
"""


def _is_passing(error: Exception) -> bool:
    if isinstance(error, redis.AuthenticationError):
        return False
    if isinstance(error, redis.ResponseError):
        return isinstance(error, redis.OutOfMemoryError) or str(error).startswith(_PASSING)
    return True


def _words(document: Document) -> Command:
    """A document's entry as the script takes it: the number of words, and then the words."""
    entry = entry_from_document(document)
    return [2 * len(entry), *itertools.chain.from_iterable(entry.items())]


class Producer:
    """Sends to one feed, and retries. `sent` counts the documents that Redis and its replicas confirmed."""

    def __init__(
        self,
        connection: Connection,
        keys: Keys,
        patience_seconds: float = PATIENCE_SECONDS,
        notify: Callable[[str], None] = _log.warning,
    ) -> None:
        self.sent = 0
        self._connection = connection
        self._keys = keys
        self._patience_seconds = patience_seconds
        self._notify = notify
        self._name = secrets.token_hex(12)
        self._batch = 0  # the last one's number, which is also its time in ms, so that old receipts go first
        self._retried = False

    def send(self, documents: Iterable[Document]) -> None:
        """Sends in batches. If `documents` is slow, like a pipe, what it gave does not wait for more."""
        pending: list[Command] = []
        lock, finished = threading.Lock(), threading.Event()
        failures: list[StoreError] = []
        words = size = 0

        def flush() -> None:
            nonlocal words, size
            batch = pending.copy()
            pending.clear()  # first, so that an interrupted batch is not sent again under a new number
            words = size = 0
            if batch and not failures:
                try:
                    self._add(batch, {})
                except StoreError as error:
                    failures.append(error)

        def flush_leftovers() -> None:
            batch = self._batch
            while not finished.wait(_LINGER_SECONDS):
                with lock:
                    if batch == self._batch:
                        flush()
                    batch = self._batch

        timer = threading.Thread(target=flush_leftovers, daemon=True)
        timer.start()
        try:
            for document in documents:
                with lock:
                    pending.append(_words(document))
                    words += len(pending[-1])
                    size += 3 * len(document.text)
                    if words >= _BATCH_WORDS or size >= _BATCH_BYTES:
                        flush()
                if failures:
                    break
        finally:
            finished.set()
            with lock:
                flush()
        if failures:
            raise failures[0]
        if self._batch and not self._retried:  # so no copy of a batch can still be on its way
            with contextlib.suppress(*REDIS_ERRORS):  # later senders push it out anyway
                self._connection.primary(self._keys).zrem(self._keys.senders, self._name)

    def deliver(self, documents: Sequence[Document], marks: Mapping[bytes, int]) -> None:
        """Adds the documents and records the marks, as one step."""
        self._add(list(map(_words, documents)), marks)

    def recall(self, names: Sequence[bytes]) -> list[int]:
        """Each mark's score, or 0."""
        return [int(float(score or 0)) for score in self._ask(("ZMSCORE", self._keys.seen, *names))]

    def _add(self, entries: Sequence[Command], marks: Mapping[bytes, int]) -> None:
        keys, self._batch = self._keys, max(self._batch + 1, time.time_ns() // 10**6)
        command: list[str | bytes | int] = ["EVAL", _SCRIPT, 3, keys.input, keys.senders, keys.seen]
        command += (self._name, self._batch, len(marks))
        for name, score in marks.items():
            command += (score, name)
        command += itertools.chain.from_iterable(entries)
        self._ask(command, len(entries))
        self.sent += len(entries)

    def _ask(self, command: Command, documents: int = 0) -> Any:
        deadline = time.monotonic() + self._patience_seconds
        attempt = 0
        while True:
            try:
                return self._connection.write(self._keys, [command])[0]
            except REDIS_ERRORS as error:
                self._retried = True
                if not _is_passing(error) or time.monotonic() > deadline:
                    doubt = f", and perhaps {documents:,} more" if documents and _is_passing(error) else ""
                    raise StoreError(
                        f"cannot write to Redis at {self._connection.name}: {error} "
                        f"(documents sent: {self.sent:,}{doubt})"
                    ) from error
                if attempt == 2:
                    self._notify(f"cannot write to Redis at {self._connection.name}: {error}; retrying")
            attempt += 1
            time.sleep(min(0.05 * attempt**2, 1))
