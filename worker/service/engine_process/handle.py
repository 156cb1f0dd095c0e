"""The worker's handle on a clustering process, which may crash, hang or swell at any time."""

import queue
import signal
import threading
import time
from collections import deque
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection

import msgspec

from worker.engine.protocol import Received, Remembered
from worker.errors import WireclusterError
from worker.service.engine_process import messages
from worker.service.engine_process.abridging import Abridger
from worker.service.engine_process.memory_use import resident_bytes
from worker.service.engine_process.messages import Clustered, Done, Failed, Ready
from worker.service.engine_process.template import Template
from worker.service.worker_options import WorkerOptions

WATCH_SECONDS = 0.1  # how often a busy process's time and memory are looked at
_READ_DOCUMENTS = 250
_READ_CHARACTERS = 2_000_000
_DOCUMENTS_PER_TIMEOUT = 10_000


class EngineFailure(Exception):
    """The process is of no more use. `cause` is crash, timeout or memory."""

    def __init__(self, cause: str, detail: str) -> None:
        super().__init__(detail)
        self.cause = cause


class Stopped(Exception):
    """The feed was told to stop while it waited for its clustering process."""


class EngineProcess:
    """Sends requests to one clustering process, and watches its time and memory.

    Requests never block. `wake` is set whenever `poll` has something new.
    """

    def __init__(self, options: WorkerOptions, template: Template) -> None:
        self.wake = threading.Event()
        self.ready = False
        self.timeout_seconds = options.timeout_seconds
        self.known: set[str] = set()  # the keys that it has been sent
        self.pending = 0  # requests that are not Done
        self.reclustering = False
        self._options = options
        self._template = template
        self._requests: queue.SimpleQueue[messages.Request | None] = queue.SimpleQueue()
        self._replies: deque[messages.Reply] = deque()
        self._begins: deque[int | None] = deque()  # for each pending request, the size of its window if any
        self._quick_deadline = self._slow_deadline = float("inf")
        self._measured = 0.0
        self._pid: int | None = None
        self._closed = False
        threading.Thread(target=self._run, daemon=True).start()

    @property
    def busy(self) -> bool:
        return bool(self.pending or self.reclustering or not self.ready)

    def read(self, documents: Mapping[str, Received], assign: Collection[str]) -> None:
        """In small requests, so that each has the whole time limit and the first answer comes early."""
        self.known.update(documents)
        for part in _parts(documents):
            self._send(messages.Read(part, [key for key in part if key in assign]))

    def keep_only(self, keys: Collection[str]) -> None:
        if unwanted := self.known.difference(keys):
            self.known -= unwanted
            self._send(messages.Forget(list(unwanted)))

    def restore(self, remembered: Remembered) -> None:
        self._send(messages.Restore(remembered))

    def recluster(
        self, keys: list[str], now: float, withdrawn: Sequence[str] = (), room: int | None = None
    ) -> None:
        self.reclustering = True
        self._send(messages.Recluster(keys, now, list(withdrawn), room), len(keys))

    def poll(self) -> Iterator[Done | Clustered]:
        """The replies so far, in order. Raises EngineFailure, or WireclusterError if it could not start."""
        now, limit = time.monotonic(), self.timeout_seconds
        while self._replies:
            reply = self._replies.popleft()
            if isinstance(reply, Failed):
                raise _failure(reply)
            if isinstance(reply, Clustered):
                self.reclustering, self._slow_deadline = False, float("inf")
            else:
                self._quick_deadline = now + limit
            if isinstance(reply, Done):
                self.pending -= 1
                if (size := self._begins.popleft()) is not None:
                    self._slow_deadline = now + limit * max(1, size / _DOCUMENTS_PER_TIMEOUT)
            if not isinstance(reply, Ready):
                yield reply
        if self.ready and not self._replies:  # compiling kernels takes as long as it takes
            if now > self._slow_deadline or (self.pending and now > self._quick_deadline):
                raise EngineFailure("timeout", f"no answer within the time limit (--timeout {limit:g})")
            self._check_memory(now)

    def close(self) -> None:
        self._closed = True
        self._requests.put(None)
        if self._pid is not None:
            self._template.end(self._pid)

    def _send(self, request: messages.Request, window_size: int | None = None) -> None:
        if not self.pending:
            self._quick_deadline = time.monotonic() + self.timeout_seconds
        self.pending += 1
        self._begins.append(window_size)
        self._requests.put(request)

    def _check_memory(self, now: float) -> None:
        if self._pid is None or now - self._measured < WATCH_SECONDS:
            return
        self._measured, limit = now, self._options.memory_limit_bytes()
        if resident_bytes(self._pid) > limit:
            raise EngineFailure("memory", f"more memory than the limit (--max-memory {limit >> 20})")
        overfull = (self._template.container.room_bytes() or 0) < 0
        if overfull and self._pid == max(self._template.forks.copy(), key=resident_bytes, default=0):
            raise EngineFailure("memory", "the largest process of a container that is nearly out of memory")

    def _run(self) -> None:
        """Starts the process, then receives from it until it ends."""
        try:
            pipe, far_end = Pipe()
            with far_end:
                self._pid = self._template.fork(far_end)
        except (OSError, EOFError) as error:
            self._receive(Failed(f"cannot start the clustering process: {error!r}"))
            return
        sender = threading.Thread(target=self._write, args=(pipe,), daemon=True)
        sender.start()
        decode, abridger = msgspec.json.Decoder(messages.Reply).decode, Abridger()
        try:
            while not self._closed:
                reply = decode(pipe.recv_bytes())
                self._receive(abridger.complete(reply) if isinstance(reply, Clustered) else reply)
        except msgspec.DecodeError as error:
            self._receive(Failed(f"an unusable result: {error}"))
        except (EOFError, OSError):
            code = self._template.end(self._pid) or 0
            ending = f"signal {-code} ({signal.strsignal(-code)})" if code < 0 else f"exit code {code}"
            self._receive(Failed(ending, out_of_memory=code == -signal.SIGKILL))
        self.close()
        sender.join()
        pipe.close()

    def _write(self, pipe: Connection) -> None:
        with suppress(OSError):  # the receiver reports the death
            while (request := self._requests.get()) is not None:
                pipe.send_bytes(msgspec.json.encode(request))

    def _receive(self, reply: messages.Reply) -> None:
        self._replies.append(reply)
        self.ready |= isinstance(reply, Ready)
        self.wake.set()


def _failure(reply: Failed) -> Exception:
    if reply.exit_code is None:
        return EngineFailure("memory" if reply.out_of_memory else "crash", reply.message)
    error = WireclusterError(reply.message)
    error.exit_code = reply.exit_code
    return error


def _parts(documents: Mapping[str, Received]) -> Iterator[dict[str, Received]]:
    part: dict[str, Received] = {}
    characters = 0
    for key, each in documents.items():
        part[key] = each
        characters += len(each.document.title) + len(each.document.text)
        if len(part) >= _READ_DOCUMENTS or characters >= _READ_CHARACTERS:
            yield part
            part, characters = {}, 0
    if part:
        yield part
