"""A process that warms one engine up, and forks each feed's clustering process from it.

The forks share its libraries, dictionary and kernels, and start in a moment. It never sees a document.
"""

import gc
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import replace
from multiprocessing import Pipe, reduction
from multiprocessing.connection import Connection

from worker.engine.protocol import Clusterer
from worker.service.engine_process import child
from worker.service.engine_process.memory_use import Container
from worker.service.engine_process.messages import EngineFactory
from worker.settings import ClusterSettings

_FORK = 0  # as a request; any other is the id of a fork to end
_ONE_HEAP = {"MALLOC_ARENA_MAX": "1"}  # glibc would give each thread its own: 4 MB more for each small feed


class Template:
    """The worker's handle on the template process. Any thread may use it."""

    def __init__(self, factory: EngineFactory, settings: ClusterSettings, container: Container) -> None:
        self.container = container
        self.forks: set[int] = set()
        self._lock = threading.Lock()
        self._control, far_end = Pipe()
        # Sent to a whole group, these signals are the worker's to answer. Children inherit the mask.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM})
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(far_end.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=2,
                pass_fds=[far_end.fileno()],
                env=_ONE_HEAP | os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            )
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            far_end.close()
        self._control.send((factory, settings, container))

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def fork(self, pipe: Connection) -> int:
        """The id of a new process that answers on `pipe`. Waits until the template is warm."""
        with self._lock:
            self._control.send(_FORK)
            reduction.send_handle(self._control, pipe.fileno(), self._process.pid)
            pid: int | OSError = self._control.recv()
            if isinstance(pid, OSError):
                raise pid
            self.forks.add(pid)
            return pid

    def end(self, pid: int) -> int | None:
        """Kills a fork, and gives its exit code. None if it was ended before, or the template has died."""
        with self._lock:
            if pid not in self.forks:
                return None
            self.forks.remove(pid)
            with suppress(OSError, EOFError):
                self._control.send(pid)
                return int(self._control.recv())
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
            return None

    def close(self) -> None:
        self._process.kill()
        self._process.wait()


def real_engine(settings: ClusterSettings) -> Clusterer:
    from worker.engine.engine import Engine  # only here, so that the worker itself loads no native code

    return Engine(settings)


def _warmed(factory: EngineFactory, settings: ClusterSettings) -> Clusterer:
    engine = factory(settings)
    engine.warm_up()
    return engine


def _serve(control: Connection) -> None:
    """Answers a Template until the worker dies, and then takes the forks along."""
    factory, settings, container = control.recv()
    engine = None
    if sys.platform == "linux":  # macOS's BLAS does not outlive a fork, and nor does an encoder's GPU
        with suppress(Exception):  # each fork then tries for itself, and says what went wrong
            engine = _warmed(factory, replace(settings, encoder=None))

    def start() -> Clusterer:
        return _warmed(factory, settings) if engine is None or settings.encoder else engine

    gc.collect()
    gc.freeze()  # or each fork's collector would write to the shared pages, and so copy them
    forks: set[int] = set()
    with suppress(EOFError, OSError):
        while True:
            if (pid := control.recv()) != _FORK:
                forks.remove(pid)
                os.kill(pid, signal.SIGKILL)  # not yet reaped, so the id is still its own
                control.send(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
                continue
            with Connection(reduction.recv_handle(control)) as pipe:
                try:
                    pid = os.fork()
                except OSError as error:
                    control.send(error)
                    continue
                if not pid:
                    control.close()
                    child.main(pipe, start, container)
            forks.add(pid)
            control.send(pid)
    for pid in forks:
        os.kill(pid, signal.SIGKILL)


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])))
