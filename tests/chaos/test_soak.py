"""A million documents whose vocabulary never stops growing."""

import json
import random
import statistics
from collections import defaultdict

import pytest

from tests.support.checker import Checker, key
from tests.support.workers import REAL

pytestmark = [pytest.mark.chaos, pytest.mark.timeout(3600)]

DOCUMENTS = 1_000_000
WINDOW = 2000
ELAPSED = "elapsed seconds a window"
_LETTERS = str.maketrans("0123456789", "bcdfghklmp")


def word(number):
    return "w" + f"{number:09}".translate(_LETTERS)


def document(number, chance):
    """One of twelve running stories, each replaced by a new one in turn, and two words never seen before."""
    lane = chance.randrange(12)
    story = (number + lane * 1000) // 12_000 * 12 + lane
    words = [word(story * 100 + chance.randrange(25)) for _ in range(12)]
    words += [word(10**8 + 2 * number + extra) for extra in range(2)]
    return {"id": f"d{number:07}", "title": " ".join(words[:4]), "text": " ".join(words[4:])}


def test_memory_and_speed_stay_flat(server, client, workers, report):
    # The history is short enough to be full by the second tenth.
    worker = workers.start(
        server.url, "--step", WINDOW, "--max-wait", 600, "--history", 100, engine=REAL
    ).ready()
    chance, checker, clusters, closed = random.Random(6), Checker(), set(), set()
    samples, spent = defaultdict(list), sum(sum(each.cpu_times()[:2]) for each in worker.family())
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
        metrics = json.loads(client.xrevrange(key("metrics"), count=1)[0][1][b"json"])
        family, info = worker.family(), client.info("memory")
        before, spent = spent, sum(sum(each.cpu_times()[:2]) for each in family)
        samples["worker MiB"].append(sum(each.memory_info().rss for each in family) / 2**20)
        samples["Redis MiB"].append((info["used_memory"] - info["mem_not_counted_for_evict"]) / 2**20)
        samples["CPU seconds a window"].append(spent - before)
        samples[ELAPSED].append(metrics["seconds"])

    assert set(checker.entered.values()) == set(checker.announced.values()) == {1}
    ratios = {}
    for name, series in samples.items():
        tenth = len(series) // 10
        tenths = [statistics.mean(series[at : at + tenth]) for at in range(0, len(series), tenth)]
        report(f"{name}, by tenth: " + " ".join(f"{each:.4g}" for each in tenths))
        ratios[name] = tenths[-1] / tenths[1]
    del ratios[ELAPSED]  # it follows whatever else the machine is doing
    assert max(ratios.values()) <= 1.1, ratios
