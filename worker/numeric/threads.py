"""Work on several cores. Kernels release the GIL, so plain threads do, and they are safe to fork."""

import functools
import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from worker.numeric.kernels import THREADS

Result = TypeVar("Result")
Other = TypeVar("Other")


@functools.cache
def _helpers() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(THREADS - 1, "kernels")


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_helpers.cache_clear)


def _hand_over(job: Callable[[], Result]) -> Future[Result]:
    """With one core nobody takes it, and it waits to be canceled."""
    return _helpers().submit(job) if THREADS > 1 else Future()


def beside(other: Callable[[], Other], own: Callable[[], Result]) -> tuple[Other, Result]:
    """Runs `own` in this thread, and `other` on another core, or else after it."""
    jobs: list[Callable[[], Any]] = [other, own]
    first, second = together(jobs)
    return first, second


def together(jobs: Iterable[Callable[[], Result]]) -> list[Result]:
    """Runs the jobs on all cores."""
    return list(in_turn(jobs))


def in_turn(jobs: Iterable[Callable[[], Result]]) -> Iterator[Result]:
    """The jobs' results. Other cores work on while `jobs` makes the later ones, and while results are used.

    Rather than wait for a result, the caller runs the last job that nobody has begun.
    """
    handed: deque[tuple[Callable[[], Result], Future[Result]]] = deque()
    last: list[Callable[[], Result]] = []
    for job in jobs:
        handed += ((each, _hand_over(each)) for each in last)
        last = [job]
    own = [job() for job in last]
    while handed:
        if not handed[0][1].done() and handed[-1][1].cancel():
            own.append(handed.pop()[0]())
        else:
            yield handed.popleft()[1].result()
    while own:
        yield own.pop()


def row_jobs(
    function: Callable[..., Result], count: int, *arguments: Any, least: int = 256
) -> list[Callable[[], Result]]:
    """Calls of `function(first, last, *arguments)` that cover `count` rows, at `least` so many in each.

    The ranges do not depend on the number of cores, so neither does a sum over them.
    """
    parts = max(1, min(count // least, 8))
    edges = [count * part // parts for part in range(parts + 1)]
    return [functools.partial(function, *edges[part : part + 2], *arguments) for part in range(parts)]


def over_rows(function: Callable[..., Result], count: int, *arguments: Any, least: int = 256) -> list[Result]:
    """Runs `row_jobs` together. Each call must write only its own rows."""
    return together(row_jobs(function, count, *arguments, least=least))
