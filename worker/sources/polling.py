"""Keeps polling URLs and watching folders. Each source is told the time, and says when it is next due."""

import contextlib
import hashlib
import os
import signal
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from worker.sources.files import files_in
from worker.sources.reader import Reader, Readings, id_scope, is_url, shown
from worker.sources.seen import Outlet, mark, now, send_new

SETTLE_SECONDS = 2.0
MAX_BACKOFF_SECONDS = 3600.0
_MAX_RETRY_AFTER_SECONDS = 86400.0

FileStamp = tuple[int, int, int]  # size, and the times of the last write and the last change


@dataclass(frozen=True)
class Polling:
    """What all the polled sources share."""

    every_seconds: float
    reader: Reader
    outlet: Outlet
    on_read: Callable[[str, int], None]  # told a source's name, and how many new documents it had

    def send(self, origin: str, name: str, found: Readings, *, anew: bool = False) -> None:
        self.on_read(name, send_new(self.outlet, origin, (document for document, _ in found), anew=anew))


class PolledUrl:
    """A feed on the web, fetched on a schedule that backs off while it fails."""

    def __init__(self, url: str, polling: Polling, scope: str = "") -> None:
        self.due = 0.0
        self._scope = scope
        self._url = url
        self._polling = polling
        self._conditions: dict[str, str] = {}
        self._digest = b""
        self._delay = polling.every_seconds

    def poll(self, clock: Callable[[], float]) -> None:
        from worker.sources.web import FetchError, fetch

        polling = self._polling
        try:
            page = fetch(self._url, self._conditions)
        except FetchError as error:
            self._delay = max(polling.every_seconds, min(2 * self._delay, MAX_BACKOFF_SECONDS))
            wait = max(self._delay, min(error.retry_seconds, _MAX_RETRY_AFTER_SECONDS))
            self.due = clock() + wait
            polling.reader.report.problem(shown(self._url), f"{error}; trying again in {wait:g} s")
            return
        self._delay = polling.every_seconds
        self.due = clock() + self._delay
        if page is None:
            return
        if (digest := hashlib.blake2b(page.body).digest()) != self._digest:
            found = polling.reader.response(self._url, page, self._scope)
            polling.send(self._url, shown(self._url), found)
        self._conditions, self._digest = page.conditions, digest


def _is_open_for_writing(path: Path) -> bool:
    """Linux refuses a read lease on such a file. It tells only the owner, and only of local writers."""
    if sys.platform != "linux":
        return False
    import fcntl

    try:
        with path.open("rb") as file:
            # If a writer comes during the lease, the default signal would end this process.
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def _marks(path: Path) -> tuple[bytes, bytes]:
    """A mark of the file that a renaming keeps, and one of its content that dropping it anew keeps."""
    try:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").digest()
            return mark(os.fstat(file.fileno()).st_mtime_ns, digest), mark("at", str(path.resolve()), digest)
    except OSError:
        return mark("unreadable"), mark("unreadable")  # the reader will say why


class WatchedPath:
    """A drop folder, or one file. A file is read once it has stood still, and again if it changes."""

    def __init__(self, path: Path, polling: Polling) -> None:
        self.due = 0.0
        self._path = path
        self._polling = polling
        # Each file's state, and since when it has had it; None once it has been read in that state.
        self._files: dict[Path, tuple[FileStamp, float | None]] = {}
        self._faults: set[str] = set()

    def poll(self, clock: Callable[[], float]) -> None:
        faults: list[OSError] = []
        paths = [self._path] if self._path.is_file() else list(files_in(self._path, faults.append))
        for fault in faults:
            if fault.filename not in self._faults:
                self._polling.reader.report.problem(fault.filename, fault)
        self._faults = {fault.filename for fault in faults}

        before, self._files = self._files, {}
        for path in paths:
            with contextlib.suppress(FileNotFoundError):  # moved since the listing
                status = path.stat()
                state = (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
                unchanged = path in before and before[path][0] == state
                self._files[path] = before[path] if unchanged else (state, clock())
                since = self._files[path][1]
                if unchanged and since is not None and clock() - since >= SETTLE_SECONDS:
                    self._read(path, state)
        waiting = any(since is not None for _, since in self._files.values())
        every = self._polling.every_seconds
        self.due = clock() + (min(every, SETTLE_SECONDS) if waiting else every)

    def _read(self, path: Path, state: FileStamp) -> None:
        if _is_open_for_writing(path):
            return
        polling = self._polling
        problems = polling.reader.report.problems
        marks = _marks(path)
        same_file, same_content = polling.outlet.recall(marks)
        if not same_file:
            found = polling.reader.file(path, named=path == self._path)
            polling.send(os.path.realpath(path), str(path), found, anew=bool(same_content))
        # A file with a problem is read again after a restart, when the options may have been put right.
        if polling.reader.report.problems == problems:
            polling.outlet.deliver([], dict.fromkeys(marks, now()))
        self._files[path] = (state, None)


def poll(sources: Sequence[str], polling: Polling) -> NoReturn:
    polled: list[PolledUrl | WatchedPath] = [
        PolledUrl(source, polling, id_scope(source, sources))
        if is_url(source)
        else WatchedPath(Path(source), polling)
        for source in sources
    ]
    while True:
        source = min(polled, key=lambda each: each.due)
        time.sleep(max(0, source.due - time.monotonic()))
        source.poll(time.monotonic)
