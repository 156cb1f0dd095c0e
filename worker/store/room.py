"""How much of its past a feed keeps, and what it gives up on a server that is short of memory."""

import math
import time
from dataclasses import dataclass, field

from worker.store.archive.writer import ArchiveLimits
from worker.store.connection.pinned_socket import PinnedSocket
from worker.store.connection.safety import memory_use
from worker.window.changes import Checkpoint

_LEAST_REMEMBERED = 300_000  # expired ids, however small the archive is
_MEASURE_SECONDS = 2.0
_NEARLY_FULL = 0.95
# History may take this share of maxmemory. Expired documents may keep as much, whoever has filled the rest.
_SHARE = 1 / 8
_LEAST_HISTORY_BYTES = 2**20
_DOCUMENT_BYTES = 1000  # for an expired one: the engine's record, the archive's and the ledger's
_MOST_GIVEN_UP = 5000  # at a time, which is as many as the archive drops in one commit


@dataclass(frozen=True)
class Retention:
    """How much of the past Redis keeps."""

    updates: int = 100_000
    update_bytes: int = 40 * 2**20  # a night of a national wire, at about 6 kB a window
    archive: ArchiveLimits = field(default_factory=ArchiveLimits)
    rejection_bytes: int = 512 * 2**20

    def remembered(self, checkpoint: Checkpoint) -> int:
        """How many of the newest expired documents the ledger knows."""
        most = max(_LEAST_REMEMBERED, self.archive.documents)
        return min(most, checkpoint.expired - checkpoint.forgotten)


class Room:
    """Follows the server's use of memory. Without INFO, or without maxmemory, nothing is given up."""

    def __init__(self, socket: PinnedSocket, retention: Retention) -> None:
        self.history_bytes = retention.update_bytes
        self._socket = socket
        self._retention = retention
        self._used = self._limit = 0
        self._measured = -math.inf

    def measure(self) -> bool:
        """Looks at the server now and then. True if it has a limit on memory, and was just looked at."""
        if time.monotonic() - self._measured < _MEASURE_SECONDS:
            return False
        self._measured = time.monotonic()
        self._used, self._limit = memory_use(self._socket.info("memory") or {})
        share = max(self._limit * _SHARE, _LEAST_HISTORY_BYTES) if self._limit else math.inf
        self.history_bytes = int(min(self._retention.update_bytes, share))
        return self._limit > 0

    def surplus(self, checkpoint: Checkpoint, window: int) -> int:
        """How many expired documents must go now. A window's worth always stays.

        Their memory is freed by the next window, so no more go until there has been one.
        """
        if self._used < _NEARLY_FULL * self._limit or checkpoint.window_seq == checkpoint.forgotten_seq:
            return 0
        remembered = self._retention.remembered(checkpoint)
        least = max(window, int(self._limit * _SHARE / _DOCUMENT_BYTES))
        return max(0, min(remembered - least, remembered // 4, _MOST_GIVEN_UP))
