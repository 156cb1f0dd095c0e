"""A private server and a worker in a temporary folder. Nothing of them outlives this process."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx

from worker.demo.install import ensure_server
from worker.demo.redis_server import PrivateServer, free_port
from worker.errors import WireclusterError
from worker.settings import ClusterSettings
from worker.store.connection.connect import connect
from worker.store.keys import Keys
from worker.store.progress import progress

FEED = "news"
_MAX_WAIT_SECONDS = 1.5
_STOP_SECONDS = 5
_POLL_SECONDS = 0.05
# Reads from a pipe that only our death closes, which covers even kill -9.
_UNDERTAKER = 'read -r _; kill -s KILL -- "$1" "-$2"; sleep 1; rm -rf "$3"'


def _clustering_arguments(settings: ClusterSettings, folder: Path) -> list[str]:
    arguments = [f"--clusters={settings.clusters or 'auto'}", f"--segmenter={settings.segmenter}"]
    for name, words in (("dictionary", settings.dictionary), ("stop-words", settings.stop_words)):
        (folder / name).write_text("\n".join(words), encoding="utf-8")
        arguments.append(f"--{name}={folder / name}")
    return [*arguments, f"--encoder={settings.encoder}"] if settings.encoder else arguments


class Stack:
    """The worker is the real `wirecluster run`, in a process group of its own."""

    def __init__(self, url: str, folder: Path, window: int, clustering: ClusterSettings) -> None:
        self.url = url
        self._log = folder / "worker.log"
        address = f"127.0.0.1:{free_port()}"
        self.metrics = f"http://{address}"
        # -P, or a worker.py in the user's folder would be run instead.
        command = [sys.executable, "-P", "-m", "worker", "run", f"--redis={url}", f"--feed={FEED}"]
        command += [f"--metrics={address}", f"--window={window}", f"--max-wait={_MAX_WAIT_SECONDS}"]
        command += _clustering_arguments(clustering, folder)
        # The user's variables are meant for a real deployment.
        environment = {name: text for name, text in os.environ.items() if not name.startswith("WIRECLUSTER_")}
        with self._log.open("wb") as log:
            self.worker = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=environment,
                start_new_session=True,
            )

    def wait_for(self, condition: Callable[[], object]) -> None:
        """Raises, with the worker's last words, if it ends first."""
        while not condition():
            if (code := self.worker.poll()) is not None:
                last = self._log.read_text(errors="replace").strip().rpartition("\n")[2]
                raise WireclusterError(
                    f"the worker ended with code {code}: {last.removeprefix('wirecluster: ')}"
                )
            time.sleep(_POLL_SECONDS)

    def wait_until_ready(self, on_slow: Callable[[], None], slow_seconds: float = 5) -> None:
        with httpx.Client(trust_env=False) as client:

            def ready() -> bool:
                with suppress(httpx.TransportError):
                    return client.get(f"{self.metrics}/readyz").is_success
                return False

            deadline = time.monotonic() + slow_seconds
            self.wait_for(lambda: ready() or time.monotonic() > deadline)
            if not ready():
                on_slow()
                self.wait_for(ready)

    def wait_until_published(self, sent: int) -> tuple[int, int, int]:
        """The last update's `seq`, and how many entries were rejected and are under embargo."""
        keys = Keys(FEED)
        with connect(self.url) as connection, connection.explained():

            def published() -> bool:
                checkpoint = progress(connection, keys).checkpoint
                return checkpoint.position >= sent and checkpoint.settled

            self.wait_for(published)
            found = progress(connection, keys)
        return found.checkpoint.seq, found.rejected, found.checkpoint.embargoed

    def stop(self) -> None:
        self.worker.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.worker.wait(_STOP_SECONDS)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.worker.pid, signal.SIGKILL)
        self.worker.wait()


@contextmanager
def running(window: int, clustering: ClusterSettings) -> Iterator[Stack]:
    program = ensure_server()
    with ExitStack() as resources:
        folder = Path(resources.enter_context(tempfile.TemporaryDirectory(prefix="wirecluster-demo-")))
        server = resources.enter_context(PrivateServer(program, folder))
        assert server.process is not None
        stack = Stack(server.url, folder, window, clustering)
        resources.callback(stack.stop)
        undertaker = subprocess.Popen(
            ["/bin/sh", "-c", _UNDERTAKER, "sh", str(server.process.pid), str(stack.worker.pid), folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        try:
            yield stack
        finally:
            resources.close()  # if a second Ctrl-C cuts this short, the undertaker finishes it
            with undertaker:
                undertaker.kill()
