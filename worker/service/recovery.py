"""Works on one owned feed until told to stop, starting afresh from Redis after every failure."""

import threading
import time
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial

import structlog

from worker.engine.protocol import Received
from worker.errors import StoreError, WireclusterError
from worker.model import Document
from worker.service.context import WorkerContext
from worker.service.engine_process.handle import EngineFailure, EngineProcess, Stopped
from worker.service.engine_process.poison import find_poison
from worker.service.feed_loop import FeedLoop
from worker.store.connection.connect import REDIS_ERRORS
from worker.store.keys import Keys
from worker.window.accounts import digest
from worker.window.changes import Changes

DRAIN_PATIENCE_SECONDS = 60  # a drain is a finite job, so unlike the service it gives up
_FIRST_PAUSE_SECONDS = 0.05
_REDIS_PAUSE_SECONDS = 1.0
_ENGINE_PAUSE_SECONDS = 30.0
_WORDS = {"crash": "crashed", "timeout": "hung", "memory": "ran out of memory"}


class OwnedFeed:
    """Runs one FeedLoop after another, on a thread of its own."""

    def __init__(
        self, context: WorkerContext, keys: Keys, engine: EngineProcess, ended: threading.Event
    ) -> None:
        self.engine = engine
        self.stopping = threading.Event()
        self.finished = False
        self.drained = False
        self.error: WireclusterError | None = None  # one that no retry can mend
        self._context = context
        self._keys = keys
        self._ended = ended
        self._log = structlog.get_logger().bind(feed=keys.feed)
        self._doubtful: tuple[str, Changes] | None = None
        self._engine_failures = 0  # since the last window
        self._failure: EngineFailure | None = None  # one whose cause must be looked for
        self._failed_warm = False
        self._pause = 0.0
        self._failing_since: float | None = None
        threading.Thread(target=self._run, daemon=True).start()

    def stop(self) -> None:
        self.stopping.set()
        self.engine.wake.set()

    def _run(self) -> None:
        try:
            while not self.drained and not self.stopping.wait(self._pause):
                self._attempt()
        except WireclusterError as error:
            self.error = error
        finally:
            self.engine.close()
            self.finished = True
            self._ended.set()

    def _attempt(self) -> None:
        """Loads the feed, and either runs it or looks for the cause of the engine's failures."""
        loop = None
        try:
            with ExitStack() as resources:
                loop = FeedLoop(self._context, self._keys, resources, self.stopping)
                doubtful, self._doubtful = self._doubtful, None
                loop.open(doubtful)
                try:
                    if self._failure is None:
                        loop.run(self.engine)
                    else:
                        self._search(loop, self._failure)
                except EngineFailure as failure:
                    self._note_failure(loop, failure)
                except Stopped:
                    pass
                loop.close()
                self.drained = loop.drained
        except WireclusterError:
            raise
        except Exception as error:
            if loop is not None:
                self._doubtful = loop.doubtful
                if loop.commits > 1:
                    self._pause, self._failing_since = 0.0, None
            self._retry_later(error)

    def _retry_later(self, error: Exception) -> None:
        if isinstance(error, REDIS_ERRORS):
            self._context.monitor.redis_errors.labels(self._keys.feed).inc()
            self._log.warning("Redis failed: starting again from its checkpoint", cause=str(error))
        else:
            self._log.error("unexpected failure: starting again from the checkpoint", exc_info=error)
        self._failing_since = self._failing_since or time.monotonic()
        self._pause = min(_REDIS_PAUSE_SECONDS, max(_FIRST_PAUSE_SECONDS, 2 * self._pause))
        if self._context.options.drain and time.monotonic() - self._failing_since > DRAIN_PATIENCE_SECONDS:
            raise StoreError(f"cannot drain {self._keys.feed}: {error}")

    def _note_failure(self, loop: FeedLoop, failure: EngineFailure) -> None:
        """One failure may be chance, such as a kill from outside. The second in a row starts a search."""
        self._context.monitor.failures.labels(self._keys.feed, failure.cause).inc()
        self._log.warning(f"the clustering process {_WORDS[failure.cause]}", cause=str(failure))
        self._failed_warm = self.engine.ready
        self._replace_engine()
        self._engine_failures = 1 if loop.windows else self._engine_failures + 1
        self._failure = failure if self._engine_failures > 1 else None
        self._pause = 0.0

    def _search(self, loop: FeedLoop, failure: EngineFailure) -> None:
        """Expels the documents that are to blame. If none is, pauses for longer each time."""
        loop.wait(self.engine)
        guilty = find_poison(loop.suspects(), partial(self._trial, loop)) if self._failed_warm else []
        for document, cause in guilty:
            loop.expel(document, f"clustering {_WORDS[cause.cause]} on this document: {cause}")
        self._failure = None
        if guilty:
            self._engine_failures = 1
        elif self._engine_failures > 2:
            if self._context.options.drain and self._engine_failures > 4:
                raise WireclusterError(f"clustering {self._keys.feed} keeps failing: {failure}")
            self._log.error(
                "clustering keeps failing, and no document is to blame: see --timeout and --max-memory"
            )
            loop.wait(self.engine, min(_ENGINE_PAUSE_SECONDS, self._engine_failures - 2))

    def _trial(self, loop: FeedLoop, documents: Sequence[Document], hasty: bool) -> EngineFailure | None:
        received = {digest(document): Received(document, time.time()) for document in documents}
        engine, limit = self.engine, self._context.options.timeout_seconds
        engine.timeout_seconds = max(limit / 10, min(limit, 1.0)) if hasty else limit
        try:
            engine.keep_only(())
            engine.restore(loop.remembered)
            engine.read(received, received)
            engine.recluster(list(received), time.time())
            loop.wait(engine)
        except EngineFailure as failure:
            self._replace_engine()
            return failure
        finally:
            engine.timeout_seconds = limit
        engine.keep_only(())  # a trial's documents have the wrong times
        return None

    def _replace_engine(self) -> None:
        self.engine.close()
        self.engine = self._context.start_engine()
