"""The loop that joins a feed's input, state, clustering process and commits, from one load to one error."""

import threading
import time
from contextlib import ExitStack

import redis
import structlog

from worker.engine.protocol import Received
from worker.model import Document
from worker.service.context import WorkerContext
from worker.service.engine_process.handle import WATCH_SECONDS, EngineProcess
from worker.service.engine_process.messages import Clustered
from worker.service.input_thread import InputThread, parse
from worker.store.connection.connect import NotReplicated
from worker.store.input import Batch, Input
from worker.store.keys import Keys
from worker.store.state import StateStore
from worker.window.changes import Changes, Fields, Rejection
from worker.window.feed_state import FeedState
from worker.wires.entry import entry_from_document
from worker.wires.refusal import Refusal

_LOGGED_REJECTIONS = 10  # for each commit; the rejected stream has them all


class FeedLoop:
    """Loads a feed and works on it. An error leaves the checkpoint in doubt, so it is never resumed."""

    def __init__(self, context: WorkerContext, keys: Keys, resources: ExitStack) -> None:
        self.doubtful: tuple[str, Changes] | None = None  # a commit that got no reply, with its id
        self.windows = 0
        self.commits = 0
        self._context = context
        self._options = options = context.options
        self._keys = keys
        self._resources = resources
        self._log = structlog.get_logger().bind(feed=keys.feed)
        self._line = context.connection.line(keys)
        resources.callback(self._line.close)
        self.state = StateStore(self._line, keys, context.token, options.history)
        saved = self.state.load(self._reread)
        self.feed = FeedState(keys.feed, options.rule, options.fingerprint(), saved, time.time())
        self._unread: int | None = None  # not known before the first read
        self._last_position: int | None = None  # where a drain stops reading
        if saved.snapshot and saved.checkpoint.published_at:
            context.monitor.show(keys.feed, saved.snapshot.metrics, saved.checkpoint.published_at)
        else:
            context.monitor.clusters.labels(keys.feed).set(0)

    def run(self, engine: EngineProcess, stop: threading.Event) -> None:
        """Returns when told to stop, or when a drain is complete."""
        feed, wake = self.feed, engine.wake
        self.commit()  # proves the lease and the checkpoint before any work is spent
        if engine.ready:
            engine.finish(stop)
        engine.restore(feed.remembered())
        self._send(engine, feed.live())
        reader = self._open_reader(wake)
        while not stop.is_set():
            wake.clear()
            if result := reader.poll():
                if result[0].replaced:
                    reader = self._restart_input(reader, wake)
                else:
                    self._take(engine, *result)
            now = time.time()
            self._send(engine, feed.live(feed.release(now)))
            for reply in engine.poll():
                if isinstance(reply, Clustered):
                    feed.publish(reply.outcome.window, reply.outcome.memory, time.time())
                else:
                    feed.announce(reply.assignments, time.time())

            # The next window and the next read start before the commit, and overlap it.
            self._start_window(engine, reader, now)
            if not feed.full() and not self._read_enough():
                reader.ask()
            if feed.has_output() or (feed.has_changes() and not engine.pending):
                self.commit()
            if self._read_enough() and feed.settled() and not engine.busy:
                break
            wake.wait(min(feed.next_time(engine.ready) - time.time(), WATCH_SECONDS if engine.busy else 1.0))
        self.commit()

    def commit(self, new_input: bool = False) -> None:
        changes, started = self.feed.changes(), time.perf_counter()
        try:
            self.state.commit(changes, new_input)
        except NotReplicated as error:
            # If the primary has been replaced, the next use of the socket says so.
            self._context.monitor.unreplicated.labels(self._keys.feed).inc()
            self._log.warning("a failover now could undo the last commit", cause=str(error))
        except Exception:
            self.doubtful = (self.state.commit_id, changes)
            raise
        self.commits += 1
        if changes.snapshot:
            self.windows += 1
            self._context.monitor.stages.labels(self._keys.feed, "commit").observe(
                time.perf_counter() - started
            )
        self.report(changes)

    def report(self, changes: Changes) -> None:
        monitor, name = self._context.monitor, self._keys.feed
        monitor.committed(name, changes.tally, time.time())
        monitor.embargoed.labels(name).set(changes.checkpoint.embargoed)
        monitor.backlog.labels(name).set(changes.checkpoint.waiting + (self._unread or 0))
        for rejection in changes.rejections[:_LOGGED_REJECTIONS]:
            self._log.warning("rejected", entry=rejection.entry, kind=rejection.kind)
        if len(changes.rejections) > _LOGGED_REJECTIONS:
            self._log.warning("rejected more", entries=len(changes.rejections) - _LOGGED_REJECTIONS)
        if changes.tally.lost:
            self._log.error("input was lost: someone else trimmed or deleted it", entries=changes.tally.lost)
        if snapshot := changes.snapshot:
            facts = snapshot.metrics
            self._log.info(
                "published",
                seq=snapshot.seq,
                documents=facts.documents,
                clusters=facts.clusters,
                seconds=round(facts.seconds, 3),
            )

    def expel(self, document: Document, reason: str) -> None:
        record = self.feed.row(document.id)
        content = self.state.original(record) or [
            word for pair in entry_from_document(document).items() for word in pair
        ]
        self.feed.expel(document.id, Rejection(record.entry, "poison", reason, content), time.time())

    def _reread(self, fields: Fields) -> Document | None:
        document = parse(fields, self._options.timezone)
        return document if isinstance(document, Document) else None

    def _open_reader(self, wake: threading.Event) -> InputThread:
        line, checkpoint = self._context.connection.line(self._keys), self.feed.checkpoint
        reader = InputThread(
            Input(line, self._keys, checkpoint.cursor, checkpoint.position), self._options.timezone, wake
        )
        self._resources.callback(reader.close)
        if line.address != self._line.address:
            raise redis.ConnectionError("the feed has a new primary")
        return reader

    def _restart_input(self, reader: InputThread, wake: threading.Event) -> InputThread:
        reader.close()
        self.feed.rewind()
        self.commit(new_input=True)
        self._log.warning("the input stream was deleted or replaced: reading it from its start")
        self._unread, self._last_position = None, None
        return self._open_reader(wake)

    def _take(self, engine: EngineProcess, batch: Batch, parsed: list[Document | Refusal]) -> None:
        feed, now, fresh = self.feed, time.time(), []
        feed.skip(batch.lost, 0)
        for (entry, fields), document in zip(batch.entries, parsed, strict=True):
            if isinstance(document, Refusal):
                feed.refuse(Rejection(entry, document.kind, str(document), fields))
            elif feed.take(entry, document, fields, now):
                fresh.append(document.id)
        self._send(engine, feed.live(fresh))
        feed.skip(0, batch.removed)
        self._unread = batch.unread
        if self._options.drain and self._last_position is None:
            self._last_position = feed.checkpoint.position + batch.unread
        if not batch.entries:
            self.state.verify()

    def _send(self, engine: EngineProcess, documents: dict[str, Received]) -> None:
        """Has the engine read what it has not, and assign what subscribers have not seen."""
        assign = {digest for digest, each in documents.items() if each.document.id not in self.feed.shown}
        wanted = assign | (documents.keys() - engine.known)
        engine.read({digest: each for digest, each in documents.items() if digest in wanted}, assign)

    def _start_window(self, engine: EngineProcess, reader: InputThread, now: float) -> None:
        # A window could not start before the engine has read its documents, so waiting for that is free,
        # and lets the rest of a burst in.
        feed, more_coming = self.feed, self._unread != 0 or reader.holding or engine.pending > 0
        draining = self._read_enough() and not feed.settled() and not engine.reclustering
        if engine.ready and (feed.due(now, more_coming) or draining):
            digests = feed.begin_window(now)
            engine.keep_only([*digests, *feed.waiting()])
            engine.recluster(digests, now)

    def _read_enough(self) -> bool:
        """A drain ends with what the stream had when it began, however fast more arrives."""
        return self._last_position is not None and self.feed.checkpoint.position >= self._last_position
