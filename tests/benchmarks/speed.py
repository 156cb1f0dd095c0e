"""Each interface beside the stock pipeline, on the same documents in the same run."""

import functools
import threading
import time
from importlib.util import find_spec
from itertools import islice
from statistics import median, quantiles

from msgspec.structs import asdict
from sklearn.metrics import adjusted_mutual_info_score

import worker
from tests.benchmarks import memory, peers
from tests.benchmarks.live import live, peak_megabytes
from tests.benchmarks.report import median_seconds, print_table, timed
from tests.support.data import SCORED_WINDOW, ami, classes, corpus, data_path, documents
from tests.support.programs import wirecluster
from worker.settings import ClusterSettings
from worker.stories.registry import REMEMBERED

WINDOW, STEP = 2000, 200
ARRIVALS = {100: 2000, 10: 800}  # for each rate a second, the documents that are sent


def _row(work, ours, theirs):
    return work, ours, theirs, f"{theirs / ours:.1f}x"


def one_window(stock):
    """Ours is timed before and after each peer, since a machine's speed drifts."""
    rows = corpus("zh-wire", SCORED_WINDOW)
    texts, labels = peers.texts_of(rows), [row["label"] for row in rows]
    run = functools.partial(worker.cluster, documents(rows), ClusterSettings(classes(rows)))
    rivals = {"stock pipeline": functools.partial(stock, texts, classes(rows))}
    if find_spec("bertopic"):
        rivals["BERTopic"] = functools.partial(peers.bertopic(texts[-150:]), texts)
    score, table = ami(rows, run()), []
    for name, rival in rivals.items():
        before = [timed(run)[0] for _ in range(5)]
        seconds, found = timed(rival)
        ours = median([*before, *(timed(run)[0] for _ in range(5))])
        table.append((*_row(name, ours, seconds), score, adjusted_mutual_info_score(labels, found)))
    print_table(("zh-wire from Python, beside", "our seconds", "theirs", "ratio", "our AMI", "theirs"), table)


def through_redis(stock, name):
    """Six fresh workers are each sent a whole window and then three steps. The peer runs after each."""
    rows = corpus(name, WINDOW + 3 * STEP)
    bursts, steps, theirs = [], [], []
    for start in range(0, 3 * STEP, STEP // 2):
        with live() as feed:
            feed.start().ready()
            bursts.append(feed.publish(rows[:WINDOW]))
            steps += [feed.publish(rows[at : at + STEP]) for at in range(WINDOW, len(rows), STEP)]
        theirs.append(timed(stock, peers.texts_of(rows[start : start + WINDOW]), classes(rows))[0])
    return median(theirs), [
        _row(f"2,000 new articles of {name}", median(bursts), median(theirs)),
        _row(f"a step of 200 of {name}", median(steps), median(theirs)),
    ]


def draining(stock_seconds):
    """The stock pipeline is taken at its rate on a window of 2,000."""
    rows = corpus("zh-sohu")
    running, started = [], []
    for _ in range(3):
        with live() as feed:
            feed.start().ready()
            running.append(feed.publish(rows))
        with live() as feed:
            feed.send(rows)
            seconds, code = timed(lambda: feed.start("--drain").wait())
            assert code == 0
            started.append(seconds)
    theirs = stock_seconds * len(rows) / WINDOW
    return [
        _row("all of zh-sohu, sent to a running worker", median(running), theirs),
        _row("the same by `run --drain`, start-up included", median(started), theirs),
    ]


def _delays(feed, rows, rate):
    """The milliseconds from each row's XADD to its arrival update, at so many a second."""
    sent, delays = {}, []

    def trickle():
        started = time.perf_counter()
        for number, row in enumerate(rows):
            time.sleep(max(0, started + number / rate - time.perf_counter()))
            sent[row["id"]] = time.perf_counter()
            feed.send([row])

    threading.Thread(target=trickle).start()
    for update in feed.updates():
        if update.type == "arrival":
            delays += [1000 * (time.perf_counter() - sent[each.id]) for each in update.assignments]
        if len(delays) == len(rows):
            break
    return rate, len(rows), median(delays), quantiles(delays, n=100)[98]


def arrivals():
    """Once the stories remember all that they can, of the wire that `memory` makes."""
    rows, older = iter(corpus("zh-sohu")), list(map(asdict, memory.documents(REMEMBERED)))
    with live() as feed:
        running = feed.start().ready()
        for start in range(0, len(older), 10_000):
            feed.publish(older[start : start + 10_000])
        feed.publish(list(islice(rows, WINDOW)))
        table = [_delays(feed, list(islice(rows, count)), rate) for rate, count in ARRIVALS.items()]
        print_table(("arrivals a second", "documents", "median ms", "99th percentile"), table)
        print(f"Peak memory of all the worker's processes: {peak_megabytes(running)} MB\n")


def commands():
    with live() as feed:
        redis = ("--redis", feed.url)
        lines = {
            "--help": ["--help"],
            "feed, one document": ["feed", "-", *redis],
            "status": ["status", *redis],
            "watch --help": ["watch", "--help"],
            "cluster, one document": ["cluster", "-"],
            "cluster, all of zh-wire": ["cluster", data_path("corpora/zh-wire.jsonl.gz")],
        }
        runs = {
            name: lambda line=line: wirecluster(*line, input='{"text": "央行降准"}', check=True)
            for name, line in lines.items()
        }
        print_table(("command", "seconds"), ((name, median_seconds(run, 5)) for name, run in runs.items()))


def main():
    stock = peers.stock()
    one_window(stock)
    _, wire = through_redis(stock, "zh-wire")
    stock_seconds, sohu = through_redis(stock, "zh-sohu")
    print_table(("through Redis", "seconds", "stock", "ratio"), [*wire, *sohu, *draining(stock_seconds)])
    arrivals()
    commands()
