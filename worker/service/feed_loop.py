"""The loop that joins a feed's input, state, clustering process and commits, from one load to one error."""

import threading
import time
from collections import deque
from contextlib import ExitStack

import redis
import structlog

from worker.model import Document
from worker.service.context import WorkerContext
from worker.service.engine_process.handle import WATCH_SECONDS, EngineProcess, Stopped
from worker.service.engine_process.messages import Clustered
from worker.service.input_thread import InputThread, read_entry
from worker.store.connection.connect import NotReplicated
from worker.store.input import Input
from worker.store.keys import Keys
from worker.store.state import StateStore
from worker.window.changes import Changes, Fields, Rejection
from worker.window.feed_state import FeedState
from worker.window.schedule import Now
from worker.wires.entry import entry_from_document

_LOGGED_REJECTIONS = 10  # for each commit; the rejected stream has them all


def _now() -> Now:
    return Now(time.time(), time.monotonic())


class FeedLoop:
    """Loads a feed and works on it. An error leaves the checkpoint in doubt, so it is never resumed.

    Call `open`; then either `run`, or `wait` and `expel` while the engine is on trial; then `close`.
    """

    def __init__(
        self, context: WorkerContext, keys: Keys, resources: ExitStack, stop: threading.Event
    ) -> None:
        self.doubtful: tuple[str, Changes] | None = None  # a commit that got no reply, with its id
        self.drained = False
        self.windows = 0
        self.commits = 0
        self._context = context
        self._options = options = context.options
        self._keys = keys
        self._resources = resources
        self._stop = stop
        self._log = structlog.get_logger().bind(feed=keys.feed)
        self._socket = context.connection.pinned_socket(keys)
        resources.callback(self._socket.close)
        self._store = StateStore(self._socket, keys, context.token, options.retention)
        saved = self._store.load(self._reread)
        self._feed = FeedState(keys.feed, options.rule, options.fingerprint(), saved, _now())
        self.remembered = self._feed.remembered(saved)
        self._wake = threading.Event()
        self._unread: int | None = None  # not known before the first read
        self._last_position: int | None = None  # where a drain stops reading
        if saved.snapshot and saved.checkpoint.published_at:
            context.monitor.show(keys.feed, saved.snapshot, saved.checkpoint.published_at)
        else:
            context.monitor.clusters.labels(keys.feed).set(0)

    def open(self, doubtful: tuple[str, Changes] | None) -> None:
        """Counts an earlier loop's last commit if it did happen, proves the lease, and starts to read."""
        if doubtful and doubtful[0] == self._store.commit_id:
            self._report(doubtful[1])
        self.commit()
        self._input = self._open_input()

    def run(self, engine: EngineProcess) -> None:
        """Clusters and publishes until told to stop, or until a drain is complete."""
        feed, self._wake = self._feed, engine.wake
        if engine.ready:
            self.wait(engine)
        engine.restore(self.remembered)
        del self.remembered
        while not self._stop.is_set():
            self._wake.clear()
            self._take_input()
            for reply in engine.poll():
                if isinstance(reply, Clustered):
                    feed.publish(reply.outcome, _now())
                else:
                    feed.announce(reply.assignments, _now())
            # The next window and the next read start before the commit, and overlap it.
            self._send_documents(engine)
            self._start_window(engine)
            self._ask_for_input()
            if feed.has_output() or (feed.has_changes() and not engine.pending):
                self.commit()
            if self._read_enough() and feed.settled() and not engine.busy:
                self.drained = True
                return
            self._wake.wait(
                min(feed.seconds_to_wait(_now(), engine.ready), WATCH_SECONDS if engine.busy else 1)
            )

    def wait(self, engine: EngineProcess, seconds: float = 0.0) -> None:
        """Waits so long, and until the engine is idle. Its replies are dropped, but withdrawals go out."""
        end, self._wake = time.monotonic() + seconds, engine.wake
        while True:
            self._wake.clear()
            deque(engine.poll(), maxlen=0)
            if not engine.busy and time.monotonic() >= end:
                return
            if self._stop.is_set():
                raise Stopped
            self._take_input()
            self._ask_for_input()
            if self._feed.has_changes():
                self.commit()
            self._wake.wait(WATCH_SECONDS)

    def close(self) -> None:
        """Leaves nothing untold that can be told without a window."""
        self._feed.flush(_now())
        self.commit()

    def suspects(self) -> list[Document]:
        """The documents of the last window and of the next."""
        return self._feed.oldest(2 * self._options.rule.size)

    def expel(self, document: Document, reason: str) -> None:
        """Rejects a document as poison, unless it has been corrected or withdrawn meanwhile."""
        row = self._feed.row_of(document)
        if row is not None:
            fields = entry_from_document(document).items()
            content = self._store.original(row) or [word for pair in fields for word in pair]
            self._feed.expel(document.id, Rejection(row.entry, "poison", reason, content), _now())

    def commit(self, new_input: bool = False) -> None:
        changes, started = self._feed.changes(), time.perf_counter()
        monitor, name = self._context.monitor, self._keys.feed
        try:
            self._store.commit(changes, new_input)
        except NotReplicated as error:
            # If the primary has been replaced, the next use of the socket says so.
            monitor.unreplicated.labels(name).inc()
            self._log.warning("a failover now could undo the last commit", cause=str(error))
        except Exception:
            self.doubtful = (self._store.commit_id, changes)
            raise
        self.commits += 1
        if changes.tally.windows:
            self.windows += 1
            monitor.stages.labels(name, "commit").observe(time.perf_counter() - started)
        self._report(changes)

    def _report(self, changes: Changes) -> None:
        monitor, name, log = self._context.monitor, self._keys.feed, self._log
        checkpoint, tally = changes.checkpoint, changes.tally
        monitor.committed(name, tally, time.time())
        monitor.embargoed.labels(name).set(checkpoint.embargoed)
        monitor.held.labels(name).set(checkpoint.held)
        monitor.backlog.labels(name).set(checkpoint.waiting + (self._unread or 0))
        for rejection in changes.rejections[:_LOGGED_REJECTIONS]:
            log.warning("rejected", entry=rejection.entry, kind=rejection.kind)
        if len(changes.rejections) > _LOGGED_REJECTIONS:
            log.warning("rejected more", entries=len(changes.rejections) - _LOGGED_REJECTIONS)
        if tally.held:
            log.warning("held until further notice: see `wirecluster status`", documents=tally.held)
        if tally.kept_out:
            log.warning("kept out: sent again after being canceled", documents=tally.kept_out)
        if tally.lost:
            log.error("input was lost: someone else trimmed or deleted it", entries=tally.lost)
        if tally.lost_rejections:
            log.error(
                "the oldest rejected entries were lost: there are too many", entries=tally.lost_rejections
            )
        for facts in (window.metrics for window in tally.windows):
            counts = {"documents": facts.documents, "clusters": facts.clusters}
            log.info("published", seq=checkpoint.window_seq, **counts, seconds=round(facts.seconds, 3))

    def _reread(self, fields: Fields) -> Document | None:
        reading = read_entry("", fields, self._options.timezone)
        return reading.document if reading.document and reading.document.has_text else None

    def _open_input(self) -> InputThread:
        socket, checkpoint = self._context.connection.pinned_socket(self._keys), self._feed.checkpoint
        source = Input(socket, self._keys, checkpoint.cursor, checkpoint.position)
        thread = InputThread(source, self._options.timezone, lambda: self._wake.set())
        self._resources.callback(thread.close)
        if socket.address != self._socket.address:
            raise redis.ConnectionError("the feed has a new primary")
        return thread

    def _ask_for_input(self) -> None:
        if self._feed.wants_input(_now()) and not self._read_enough():
            self._input.ask()

    def _take_input(self) -> None:
        """Applies any batch that has been read, and the time."""
        feed, result = self._feed, self._input.poll()
        if result and result[0].replaced:
            self._restart_input()
        elif result:
            batch, readings = result
            feed.recall(self._store.recall(feed.strangers(readings)))
            feed.take(readings, batch.lost, batch.removed, _now())
            self._unread = batch.unread
            if self._options.drain and self._last_position is None:
                self._last_position = feed.checkpoint.position + batch.unread
            if not readings:
                self._store.verify()
            self._make_room()
        feed.pass_time(_now())

    def _make_room(self) -> None:
        """Frees memory on a small server. A backlog frees its own, so no document is given up for one."""
        room, options = self._store.room, self._options
        history_bytes = room.history_bytes
        if not room.measure():
            return
        if room.history_bytes < history_bytes:
            self.commit()
            return
        checkpoint = self._feed.checkpoint
        if not self._unread and (surplus := room.surplus(checkpoint, options.rule.size)):
            self._feed.remember_only(options.retention.remembered(checkpoint) - surplus, _now())
            self._log.error(
                "Redis is nearly full, so the oldest documents are forgotten: raise its maxmemory",
                documents=surplus,
            )

    def _restart_input(self) -> None:
        self._input.close()
        self._feed.rewind()
        self.commit(new_input=True)
        self._log.warning("the input stream was deleted or replaced: reading it from its start")
        self._unread, self._last_position = None, None
        self._input = self._open_input()

    def _send_documents(self, engine: EngineProcess) -> None:
        """Has the engine read what it has not, and assign what subscribers have not seen."""
        documents = self._feed.unread()
        assign = {digest for digest, each in documents.items() if not self._feed.is_public(each.document.id)}
        wanted = assign | {digest for digest in documents if digest not in engine.known}
        engine.read({digest: each for digest, each in documents.items() if digest in wanted}, assign)

    def _start_window(self, engine: EngineProcess) -> None:
        # A window could not start before the engine has read its documents, so waiting for that is free,
        # and lets the rest of a burst in.
        feed, now = self._feed, _now()
        more_coming = self._unread != 0 or self._input.holding or engine.pending > 0
        draining = self._read_enough() and not feed.settled() and not engine.reclustering
        if engine.ready and (feed.due(now, more_coming) or draining):
            digests, withdrawn = feed.begin_window(now)
            engine.keep_only([*digests, *feed.waiting()])
            engine.recluster(digests, now.wall, withdrawn, feed.checkpoint.room)

    def _read_enough(self) -> bool:
        """A drain ends with what the stream had when it began, however fast more arrives."""
        return self._last_position is not None and self._feed.checkpoint.position >= self._last_position
