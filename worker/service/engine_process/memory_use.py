"""How much memory a process has, and how much its container has left.

Kubernetes on cgroup v2 kills a whole container when it runs out, the worker with it. The document to blame
would then never be found, so a clustering process has to be stopped first.
"""

import ctypes
import mmap
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

_RESERVE = 0.1  # of the container: for what is allocated between two looks, and for the programs' own pages
_UNTOUCHED_BYTES = 128 * 2**20  # threads' stacks and BLAS's buffers are reserved, but hardly used


def resident_bytes(pid: int) -> int:
    """0 if the process has just died, or this is not Linux."""
    try:
        return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * mmap.PAGESIZE
    except OSError:
        return 0


def release_free_memory() -> None:
    """Gives back what glibc's allocator keeps for later. Other allocators have no such call."""
    with suppress(AttributeError):
        ctypes.CDLL(None).malloc_trim(0)


@dataclass(frozen=True)
class Container:
    """The cgroup v2 that a container sees as its root."""

    folder: Path = Path("/sys/fs/cgroup")

    def room_bytes(self) -> int | None:
        """What may still be allocated, which is negative when it is too late. None with no limit."""
        try:
            limit = int((self.folder / "memory.max").read_text())
            used = dict(line.split() for line in (self.folder / "memory.stat").read_text().splitlines())
        except (OSError, ValueError):
            return None
        return int(limit * (1 - _RESERVE)) - int(used["anon"]) - int(used["shmem"])  # the rest is cache

    def confine_this_process(self) -> None:
        """Makes an allocation fail that would fill the container faster than anyone could notice."""
        if (room := self.room_bytes()) is not None:
            import resource  # Windows has none

            data = int(Path("/proc/self/statm").read_text().split()[5]) * mmap.PAGESIZE
            soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
            if soft == resource.RLIM_INFINITY:
                resource.setrlimit(resource.RLIMIT_DATA, (data + max(room, 0) + _UNTOUCHED_BYTES, hard))
