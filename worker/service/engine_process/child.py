"""The clustering process: the only place where document text meets native code."""

import gc
import multiprocessing
import os
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

import msgspec

from worker.engine.protocol import Clusterer
from worker.errors import WireclusterError
from worker.service.engine_process import messages
from worker.service.engine_process.messages import Clustered, Done, EngineFactory, Failed, Ready
from worker.settings import ClusterSettings


class _Responder:
    """Reads and assigns on one thread and reclusters on another, so that arrivals never wait for a window."""

    engine: Clusterer

    def __init__(self, pipe: Connection) -> None:
        self._pipe = pipe
        self._sending = threading.Lock()
        self._quick = ThreadPoolExecutor(1)
        self._slow = ThreadPoolExecutor(1)

    def serve(self, factory: EngineFactory, settings: ClusterSettings) -> None:
        # Kernels warm up on the thread that will run them, while requests queue behind.
        started = self._slow.submit(self._guarded, self._start, factory, settings)
        self._quick.submit(started.result)
        decode = msgspec.json.Decoder(messages.Request).decode
        with suppress(EOFError, OSError):
            while True:
                self._quick.submit(self._guarded, self._answer, decode(self._pipe.recv_bytes()))

    def _start(self, factory: EngineFactory, settings: ClusterSettings) -> None:
        try:
            self.engine = factory(settings)
            self.engine.warm_up()
        except WireclusterError as error:
            self._die(Failed(str(error), exit_code=error.exit_code))
        except Exception as error:
            self._die(Failed(f"clustering cannot start: {error!r} {_place(error)}", exit_code=1))
        gc.freeze()
        self._send(Ready())

    def _answer(self, request: messages.Request) -> None:
        assignments = []
        if isinstance(request, messages.Read):
            self.engine.read(request.documents)
            assignments = self.engine.assign(request.assign) if request.assign else []
        elif isinstance(request, messages.Forget):
            self.engine.forget(request.keys)
        elif isinstance(request, messages.Restore):
            self.engine.restore(request.remembered)
        self._send(Done(assignments))
        if isinstance(request, messages.Recluster):
            self._slow.submit(self._guarded, self._recluster, request)

    def _recluster(self, request: messages.Recluster) -> None:
        self._send(Clustered(self.engine.recluster(request.keys, request.now, request.withdrawn)))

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


def real_engine(settings: ClusterSettings) -> Clusterer:
    from worker.engine.engine import Engine  # only here, so that the worker itself loads no native code

    return Engine(settings)


def _place(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)[-4:]
    return "at " + " > ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames)


def main(pipe: Connection, factory: EngineFactory, settings: ClusterSettings) -> None:
    """Ends when the worker closes the pipe or dies."""
    # Nothing forks here, but under any other method numba's lock is a named semaphore, which a kill leaks.
    multiprocessing.set_start_method("fork", force=True)
    with suppress(OSError):  # if the kernel must kill for memory, let it not be the process with the leases
        Path("/proc/self/oom_score_adj").write_text("1000")
    os.dup2(2, 1)
    sys.setswitchinterval(0.001)
    _Responder(pipe).serve(factory, settings)
    os._exit(0)
