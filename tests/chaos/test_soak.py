"""A million documents whose vocabulary never stops growing."""

import random
import statistics
from collections import defaultdict

import pytest

from tests.support.checker import Checker, key
from tests.support.endless import document
from tests.support.workers import REAL

pytestmark = [pytest.mark.chaos, pytest.mark.timeout(3600)]

DOCUMENTS = 1_000_000
WINDOW = 2000


def test_memory_stays_flat(server, client, workers, report):
    # The history is short enough to be full by the second tenth.
    worker = workers.start(
        server.url, "--step", WINDOW, "--max-wait", 600, "--history", 100, engine=REAL
    ).ready()
    chance, checker, clusters, closed = random.Random(6), Checker(), set(), set()
    samples = defaultdict(list)
    for first in range(0, DOCUMENTS, WINDOW):
        pipeline = client.pipeline(transaction=False)
        for number in range(first, first + WINDOW):
            pipeline.xadd(key("in"), document(number, chance))
        pipeline.execute()
        while len(checker.entered) < first + WINDOW:
            assert (
                client.xread({key("updates"): checker.after}, count=1, block=4000)
                or worker.process.poll() is None
            )
            checker.follow(client)
        now = {each["id"] for each in checker.last_window["clusters"]}
        assert not now & closed, "a cluster id was used twice"
        closed |= clusters - now
        clusters = now
        family, info = worker.family(), client.info("memory")
        samples["worker MiB"].append(sum(each.memory_info().rss for each in family) / 2**20)
        samples["Redis MiB"].append((info["used_memory"] - info["mem_not_counted_for_evict"]) / 2**20)

    assert set(checker.entered.values()) == set(checker.announced.values()) == {1}
    ratios = {}
    for name, series in samples.items():
        tenth = len(series) // 10
        tenths = [statistics.mean(series[at : at + tenth]) for at in range(0, len(series), tenth)]
        report(f"{name}, by tenth: " + " ".join(f"{each:.4g}" for each in tenths))
        ratios[name] = tenths[-1] / tenths[1]
    assert max(ratios.values()) <= 1.1, ratios
