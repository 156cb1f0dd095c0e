"""How soon a standby takes over, and whether a window's cost grows as a feed ages."""

import statistics
import time

from tests.benchmarks.live import live
from tests.benchmarks.report import print_table
from tests.support.endless import document

WINDOW = 2000


def takeovers():
    arguments = ("--max-wait", 0)
    with live() as feed:
        owner = feed.start(*arguments).ready()
        feed.publish([document(number) for number in range(WINDOW)])
        for number, ending in enumerate(("kill", "stop"), WINDOW):
            standby = feed.start(*arguments).ready()
            started = time.perf_counter()
            getattr(owner, ending)()
            feed.publish([document(number)])
            yield ending, time.perf_counter() - started
            owner = standby


def cpu_seconds(windows):
    """Of the worker and its children, for each window of new documents."""
    with live() as feed:
        worker = feed.start("--step", WINDOW, "--max-wait", 600).ready()

        def spent():
            return sum(sum(each.cpu_times()[:2]) for each in worker.family())

        for first in range(0, windows * WINDOW, WINDOW):
            before = spent()
            feed.publish([document(number) for number in range(first, first + WINDOW)])
            yield spent() - before


def main(windows=100):
    print_table(
        ("the owner's end, with a lease of 10 s", "seconds to the standby's first window"), takeovers()
    )
    series, fifth = list(cpu_seconds(windows)), windows // 5
    print_table(
        ("documents so far", "CPU seconds a window"),
        [
            (end * WINDOW, statistics.mean(series[end - fifth : end]))
            for end in range(fifth, windows + 1, fifth)
        ],
    )
