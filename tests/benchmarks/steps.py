"""What a large window costs once it is full: a step of 200, and one document a second."""

import time
from statistics import median

from tests.benchmarks.live import live
from tests.benchmarks.report import print_table
from tests.support.data import corpus

STEP, STEPS, TRICKLE = 200, 9, 120


def _articles():
    """Two portals' articles, since neither has enough for the large window."""
    return [row | {"id": f"{name}{row['id']}"} for name in ("zh-sohu", "zh-portals") for row in corpus(name)]


def _spent(running, feed):
    """The CPU seconds of all the worker's processes, and the bytes that Redis has received."""
    times = [each.cpu_times() for each in running.family()]
    return sum(each.user + each.system for each in times), feed.client.info("stats")["total_net_input_bytes"]


def _costs(window):
    """Every size of window ends with the same articles, and gets the same new ones."""
    rows = _articles()
    start = len(rows) - STEP * STEPS - TRICKLE
    with live() as feed:
        running = feed.start("--window", window).ready()
        feed.publish(rows[start - window : start])
        steps = [feed.publish(rows[at : at + STEP]) for at in range(start, len(rows) - TRICKLE, STEP)]
        (cpu, written), started = _spent(running, feed), time.monotonic()
        for row in rows[-TRICKLE:]:
            feed.send([row])
            time.sleep(1)
        (more_cpu, more_written), seconds = _spent(running, feed), time.monotonic() - started
    hourly = (more_written - written) / seconds * 3600 / 1e9
    return f"{window:,}", median(steps), max(steps), f"{(more_cpu - cpu) / seconds:.1%}", hourly


def main():
    small, large = _costs(2000), _costs(20_000)
    headings = ("window", "a step of 200, median", "slowest", "one a second: of a core", "GB an hour")
    print_table(headings, (small, large))
    print(f"A step into the large window takes {large[1] / small[1]:.1f} times as long.")
