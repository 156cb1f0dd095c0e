"""Work on several cores. Kernels release the GIL, so plain threads do, and they are safe to fork."""

import functools
import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from worker.numeric.kernels import THREADS

Result = TypeVar("Result")


@functools.cache
def _helpers() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(THREADS, "kernels")


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_helpers.cache_clear)


def together(jobs: Sequence[Callable[[], Result]]) -> list[Result]:
    """Runs the jobs on all cores. The caller takes its share, so it never waits for a thread to wake."""
    results: dict[int, Result] = {}
    waiting = iter(range(len(jobs)))

    def work() -> None:
        for number in waiting:
            results[number] = jobs[number]()

    helpers = [_helpers().submit(work) for _ in range(min(THREADS, len(jobs)) - 1)]
    work()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    return [results[number] for number in range(len(jobs))]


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
