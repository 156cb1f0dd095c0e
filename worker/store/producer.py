"""Adds documents to a feed's input, each once, however often a batch has to be sent."""

import contextlib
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

_BATCH_DOCUMENTS = 500
_BATCH_BYTES = 2**20  # keeps the script to a few milliseconds, during which Redis serves nobody else
_LINGER_SECONDS = 0.02
_RECEIPT_MILLISECONDS = 86_400_000  # a poller can outwait an outage this long, and still double nothing
_PASSING = ("OOM", "NOREPLICAS", "MASTERDOWN", "BUSY ")

_log = logging.getLogger("wirecluster")

_SCRIPT = f"""#!lua
-- KEYS: the input stream; this sender's receipt, the number of its last batch; the pollers' marks.
-- ARGV: the batch's number; the count of marks; each mark's score and name; each entry's length and content.
if tonumber(redis.call('GET', KEYS[2]) or 0) >= tonumber(ARGV[1]) then
  return redis.call('PEXPIRE', KEYS[2], {_RECEIPT_MILLISECONDS}) -- WAIT needs a write to wait for
end
local entries = 3 + 2 * ARGV[2]
-- There is no rollback, so whatever could fail after the first XADD is tried before it.
redis.call('SET', KEYS[2], ARGV[1] - 1, 'PX', {_RECEIPT_MILLISECONDS})
if entries > 3 then redis.call('ZREMRANGEBYRANK', KEYS[3], 0, {-MAX_MARKS - 1}) end
local at = entries
while at <= #ARGV do
  local last = at + ARGV[at]
  redis.call('XADD', KEYS[1], '*', unpack(ARGV, at + 1, last))
  at = last + 1
end
redis.call('SET', KEYS[2], ARGV[1], 'PX', {_RECEIPT_MILLISECONDS})
for mark = 3, entries - 1, 2 do redis.call('ZADD', KEYS[3], ARGV[mark], ARGV[mark + 1]) end
return 1
"""


def _is_passing(error: Exception) -> bool:
    if isinstance(error, redis.AuthenticationError):
        return False
    if isinstance(error, redis.ResponseError):
        return isinstance(error, redis.OutOfMemoryError) or str(error).startswith(_PASSING)
    return True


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
        self._receipt = f"{keys.prefix}sender:{secrets.token_hex(12)}"
        self._marks = f"{keys.prefix}seen:1"  # the number is that of the marks' format
        self._batches = 0
        self._retried = False

    def send(self, documents: Iterable[Document]) -> None:
        """Sends in batches. If `documents` is slow, like a pipe, what it gave does not wait for more."""
        pending: list[Document] = []
        lock, finished = threading.Lock(), threading.Event()
        failures: list[StoreError] = []
        size = 0

        def flush() -> None:
            nonlocal size
            batch = pending.copy()
            pending.clear()  # first, so that an interrupted batch is not sent again under a new number
            size = 0
            if batch and not failures:
                try:
                    self.deliver(batch, {})
                except StoreError as error:
                    failures.append(error)

        def flush_leftovers() -> None:
            batches = self._batches
            while not finished.wait(_LINGER_SECONDS):
                with lock:
                    if batches == self._batches:
                        flush()
                    batches = self._batches

        timer = threading.Thread(target=flush_leftovers, daemon=True)
        timer.start()
        try:
            for document in documents:
                with lock:
                    pending.append(document)
                    size += 3 * len(document.text)
                    if len(pending) >= _BATCH_DOCUMENTS or size >= _BATCH_BYTES:
                        flush()
                if failures:
                    break
        finally:
            finished.set()
            with lock:
                flush()
        if failures:
            raise failures[0]
        if self._batches and not self._retried:  # so no copy of a batch can still be on its way
            with contextlib.suppress(*REDIS_ERRORS):  # it expires anyway
                self._connection.primary(self._keys).delete(self._receipt)

    def deliver(self, documents: Sequence[Document], marks: Mapping[bytes, int]) -> None:
        """Adds the documents and records the marks, as one step."""
        self._batches += 1
        command: list[str | bytes | int] = ["EVAL", _SCRIPT, 3, self._keys.input, self._receipt, self._marks]
        command += (self._batches, len(marks))
        for name, score in marks.items():
            command += (score, name)
        for entry in map(entry_from_document, documents):
            command.append(2 * len(entry))
            for pair in entry.items():
                command += pair
        self._ask(command, len(documents))
        self.sent += len(documents)

    def recall(self, names: Sequence[bytes]) -> list[int]:
        """Each mark's score, or 0."""
        return [int(float(score or 0)) for score in self._ask(("ZMSCORE", self._marks, *names))]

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
