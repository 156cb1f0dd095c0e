"""Measures an owned feed in Redis itself, so that its gauges stay true while the feed's loop is stuck."""

import math
import time

import structlog

from worker.service.context import WorkerContext
from worker.store.archive.size import archive_size
from worker.store.connection.safety import fullness
from worker.store.keys import Keys
from worker.store.progress import progress, waiting_since

_ARCHIVE_SECONDS = 10  # Redis has to sample the archive to size it
_REMINDER_SECONDS = 60


class Survey:
    """Lasts as long as the worker owns the feed."""

    def __init__(self, context: WorkerContext, keys: Keys) -> None:
        self._connection = context.connection
        self._monitor = context.monitor
        self._keys = keys
        self._refusals: int | None = None  # Redis's count at the last look
        self._sized = self._reminded = -math.inf

    def measure(self, now: float) -> None:
        """`now` is monotonic."""
        connection, monitor, keys = self._connection, self._monitor, self._keys
        self._watch_memory(now)
        found = progress(connection, keys)
        monitor.backlog.labels(keys.feed).set(found.backlog)
        monitor.waiting_since.labels(keys.feed).set(waiting_since(connection, keys, found, time.time()) or 0)
        if now - self._sized > _ARCHIVE_SECONDS:
            self._sized, size = now, archive_size(connection, keys)
            monitor.archived_documents.labels(keys.feed).set(size.documents)
            monitor.archived_stories.labels(keys.feed).set(size.stories)
            monitor.archive_bytes.labels(keys.feed).set(size.bytes or 0)

    def _watch_memory(self, now: float) -> None:
        """Commits may run on a full server, so only its own counts show that senders are being refused."""
        feed = self._keys.feed
        share, refusals = fullness(self._connection, self._keys)
        refused = 0 if self._refusals is None else max(0, refusals - self._refusals)
        self._refusals = refusals
        self._monitor.redis_memory.labels(feed).set(share)
        self._monitor.refusals.labels(feed).inc(refused)
        if (refused or (refusals and share >= 1)) and now - self._reminded > _REMINDER_SECONDS:
            self._reminded = now
            structlog.get_logger().error(
                "Redis is full, and refuses documents and withdrawals: "
                "raise its maxmemory, or lower --window, --history-mb or --archive-documents",
                feed=feed,
            )
