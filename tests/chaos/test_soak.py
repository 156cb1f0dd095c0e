"""Half a million documents whose vocabulary never stops growing."""

import os
import statistics
from collections import defaultdict

import pytest

from tests.support.checker import Checker, key
from tests.support.endless import send
from tests.support.workers import REAL

pytestmark = [pytest.mark.chaos, pytest.mark.timeout(3600)]

# The last bound to be reached is that of the remembered ids, at 300,000.
DOCUMENTS = int(os.environ.get("WIRECLUSTER_TEST_SOAK", 500_000))
WINDOW = 2000
ARCHIVED = 20_000


def test_memory_is_flat_once_every_bound_is_reached(server, client, workers, report):
    bounds = ["--history", 100, "--archive-documents", ARCHIVED]
    worker = workers.start(server.url, "--step", WINDOW, "--max-wait", 600, *bounds, engine=REAL).ready()
    checker, topics, closed, samples = Checker(), set(), set(), defaultdict(list)
    for first in range(0, DOCUMENTS, WINDOW):
        send(client, range(first, first + WINDOW))
        while len(checker.entered) < first + WINDOW:
            client.xread({key("updates"): checker.after}, count=1, block=4000)
            assert worker.process.poll() is None
            checker.follow(client)
        checker.history.clear()  # or each merge would cost the checker the whole past
        now = {each["id"] for each in checker.last_window["clusters"]}
        assert not now & closed, "a topic's id was used twice"
        closed |= topics - now
        topics = now
        info = client.info("memory")
        samples["worker MiB"].append(sum(each.memory_full_info().pss for each in worker.family()) / 2**20)
        samples["Redis MiB"].append((info["used_memory"] - info["mem_not_counted_for_evict"]) / 2**20)
        samples["archived documents"].append(client.hlen(key("archive:documents")))
        samples["archived story ids"].append(client.hlen(key("archive:stories")))

    assert set(checker.entered.values()) == set(checker.announced.values()) == {1}
    assert worker.logs("the clustering process") == []
    assert 0.9 * ARCHIVED < samples["archived documents"][-1] <= ARCHIVED
    growth = {}
    for name, series in samples.items():
        tenth = len(series) // 10
        tenths = [statistics.mean(series[at : at + tenth]) for at in range(0, 10 * tenth, tenth)]
        report(f"{name}, by tenth: " + " ".join(f"{each:.5g}" for each in tenths))
        growth[name] = tenths[9] / tenths[7]
    assert max(growth.values()) <= 1.05, growth
