"""The clustering process: the only place where document text meets native code."""

import gc
import os
import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NoReturn

import msgspec

from worker.engine.protocol import Clusterer
from worker.errors import WireclusterError
from worker.service.engine_process import messages
from worker.service.engine_process.abridging import Abridger
from worker.service.engine_process.memory_use import Container, release_free_memory
from worker.service.engine_process.messages import Done, Failed, Ready

# Small feeds come in numbers, and their spare memory adds up. A large one would only have to fetch it again.
_SMALL_WINDOW = 1000
_BATCH_SECONDS = 0.25  # that reads may take together, at the last one's pace
_SWITCH_SECONDS = 0.0001  # during a window, an arrival waits so long for the GIL after each of its kernels
_COLLECTION_OBJECTS = 20_000  # an engine makes few cycles, and each search for them holds up arrivals


class _Responder:
    """Reads and assigns on one thread and reclusters on another, so that arrivals never wait for a window."""

    engine: Clusterer

    def __init__(self, pipe: Connection) -> None:
        self._pipe = pipe
        self._abridger = Abridger()
        self._requests: deque[messages.Request] = deque()
        self._pace = 0.0  # documents a second, in the last read
        self._sending = threading.Lock()
        self._quick = ThreadPoolExecutor(1)
        self._slow = ThreadPoolExecutor(1)

    def serve(self, start: Callable[[], Clusterer], container: Container) -> None:
        started = self._slow.submit(self._guarded, self._start, start, container)  # requests queue behind it
        self._quick.submit(started.result)
        decode = msgspec.json.Decoder(messages.Request).decode
        with suppress(EOFError, OSError):
            while True:
                self._requests.append(decode(self._pipe.recv_bytes()))
                self._quick.submit(self._guarded, self._answer)

    def _start(self, start: Callable[[], Clusterer], container: Container) -> None:
        try:
            self.engine = start()
            container.confine_this_process()
        except WireclusterError as error:
            self._die(Failed(str(error), exit_code=error.exit_code))
        except Exception as error:
            self._die(Failed(f"clustering cannot start: {error!r} {_place(error)}", exit_code=1))
        gc.freeze()
        gc.set_threshold(_COLLECTION_OBJECTS)
        self._send(Ready())

    def _answer(self) -> None:
        """Answers the next request, unless `_read` has taken it along with an earlier one."""
        if not self._requests:
            return
        request = self._requests.popleft()
        if isinstance(request, messages.Read):
            self._read(request)
            return
        if isinstance(request, messages.Forget):
            self.engine.forget(request.keys)
        elif isinstance(request, messages.Restore):
            self.engine.restore(request.remembered)
        self._send(Done())
        if isinstance(request, messages.Recluster):
            self._slow.submit(self._guarded, self._recluster, request)

    def _read(self, first: messages.Read) -> None:
        """Takes the reads that wait behind it too, since a large batch costs less for each document."""
        reads, documents, started = [first], dict(first.documents), time.perf_counter()
        while self._requests and isinstance(more := self._requests[0], messages.Read):
            if len(documents) + len(more.documents) > self._pace * _BATCH_SECONDS:
                break
            self._requests.popleft()
            reads.append(more)
            documents |= more.documents
        self.engine.read(documents)
        keys = list(dict.fromkeys(key for each in reads for key in each.assign))
        assignments = self.engine.assign(keys) if keys else []
        self._pace = len(documents) / (time.perf_counter() - started)
        for reply in (Done(assignments), *[Done()] * (len(reads) - 1)):
            self._send(reply)

    def _recluster(self, request: messages.Recluster) -> None:
        outcome = self.engine.recluster(request.keys, request.now, request.withdrawn, request.room)
        self._send(self._abridger.abridge(outcome))
        if len(request.keys) < _SMALL_WINDOW:
            release_free_memory()

    def _guarded(self, work: Callable[..., None], *arguments: object) -> None:
        try:
            work(*arguments)
        except BaseException as error:  # a Rust panic is no Exception
            # Not its message, which might quote a document.
            self._die(Failed(f"{type(error).__name__} {_place(error)}", isinstance(error, MemoryError)))

    def _send(self, reply: messages.Reply) -> None:
        message = msgspec.json.encode(reply)
        with self._sending:
            self._pipe.send_bytes(message)

    def _die(self, reply: Failed) -> None:
        with suppress(OSError):
            self._send(reply)
        os._exit(1)


def _place(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)[-4:]
    return "at " + " > ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames)


def main(pipe: Connection, start: Callable[[], Clusterer], container: Container) -> NoReturn:
    """Answers with the warm engine that `start` gives, until the worker closes the pipe or dies."""
    try:
        with suppress(
            OSError
        ):  # if the kernel must kill for memory, let it not be the process with the leases
            Path("/proc/self/oom_score_adj").write_text("1000")
        sys.setswitchinterval(_SWITCH_SECONDS)
        _Responder(pipe).serve(start, container)
    finally:
        os._exit(0)  # a fork must never return into the template's loop
