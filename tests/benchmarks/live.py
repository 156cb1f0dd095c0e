"""A real server and a real worker, watched as a subscriber would."""

import contextlib
import tempfile
import time
from pathlib import Path

import msgspec
import redis

from tests.support.programs import server_program
from tests.support.workers import REAL, Workers
from worker.demo.redis_server import PrivateServer
from worker.model import Update
from worker.store.keys import Keys

KEYS = Keys("news")
_FIELDS = ("id", "title", "text", "published")


class Live:
    def __init__(self, url, workers):
        self.url, self.workers = url, workers
        self.client = redis.Redis.from_url(url, protocol=2, socket_timeout=300)
        self._cursor = "0"

    def start(self, *arguments):
        return self.workers.start(self.url, *arguments, engine=REAL)

    def send(self, rows):
        with self.client.pipeline(transaction=False) as pipeline:
            for row in rows:
                pipeline.xadd(KEYS.input, {name: row[name] for name in _FIELDS if row.get(name)})
            pipeline.execute()

    def updates(self):
        while True:
            for _, entries in self.client.xread({KEYS.updates: self._cursor}, count=1, block=240_000):
                self._cursor, fields = entries[0]
                yield msgspec.json.decode(fields[b"json"], type=Update)

    def publish(self, rows):
        """The seconds from the first XADD until a subscriber has read the window with the last document."""
        started = time.perf_counter()
        self.send(rows)
        for update in self.updates():
            if update.type == "window" and any(each.id == rows[-1]["id"] for each in update.assignments):
                return time.perf_counter() - started
        raise AssertionError("the updates never end")


@contextlib.contextmanager
def live():
    with (
        tempfile.TemporaryDirectory() as folder,
        PrivateServer(server_program(), Path(folder)) as server,
        contextlib.ExitStack() as stack,
    ):
        workers = Workers(Path(folder)).__enter__()
        stack.callback(_close_quietly, workers)
        yield Live(server.url, workers)


def _close_quietly(workers):
    with contextlib.redirect_stdout(None):  # the workers' logs
        workers.__exit__()


def peak_megabytes(worker):
    """Each of its processes' highest resident size, added up. Shared pages count more than once."""
    peaks = (
        Path(f"/proc/{each.pid}/status").read_text().split("VmHWM:")[1].split()[0] for each in worker.family()
    )
    return sum(map(int, peaks)) // 1024
