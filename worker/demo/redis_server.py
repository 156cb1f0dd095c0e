"""A private Redis or Valkey server on a loopback port, for the demo and the tests."""

import socket
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from worker.errors import StoreError

_START_SECONDS = 30


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port: int = probe.getsockname()[1]
        return port


class PrivateServer:
    """Keeps its data in `folder`, with AOF on, so it can be killed and started again on the same port."""

    def __init__(self, program: str, folder: Path, arguments: Sequence[str] = ()) -> None:
        self.program = program
        self.folder = folder
        self.arguments = list(arguments)
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        log = self.folder / "server.log"
        command = [self.program, "--bind", "127.0.0.1", "--port", str(self.port), "--dir", str(self.folder)]
        command += ["--appendonly", "yes", "--save", "", *self.arguments]
        with log.open("wb") as output:
            # Its own session, so that Ctrl-C reaches the worker first and the last commit has a server.
            self.process = subprocess.Popen(command, stdout=output, stderr=output, start_new_session=True)
        deadline = time.monotonic() + _START_SECONDS
        while b"Ready to accept connections" not in log.read_bytes():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                raise StoreError(f"{self.program} did not start: {log.read_text(errors='replace')[-300:]}")
            time.sleep(0.01)

    def kill(self) -> None:
        if self.process is not None:
            self.process.kill()
            self.process.wait()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
