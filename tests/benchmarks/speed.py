"""Each interface beside the stock pipeline, on the same documents in the same run."""

import threading
import time
from importlib.util import find_spec
from statistics import median, quantiles

from sklearn.metrics import adjusted_mutual_info_score

import worker
from tests.benchmarks import peers
from tests.benchmarks.live import live, peak_megabytes
from tests.benchmarks.report import median_seconds, print_table, timed
from tests.benchmarks.scale import spliced
from tests.support.data import SCORED_WINDOW, ami, classes, corpus, data_path, documents
from tests.support.programs import wirecluster
from worker.settings import ClusterSettings
from worker.stories.registry import REMEMBERED

WINDOW, STEP = 2000, 200
ARRIVALS_PER_SECOND, ARRIVALS = 100, 2000


def _row(work, ours, theirs):
    return work, ours, theirs, f"{theirs / ours:.1f}x"


def one_window(stock):
    rows = corpus("zh-wire", SCORED_WINDOW)
    texts, labels = peers.texts_of(rows), [row["label"] for row in rows]
    articles, settings = documents(rows), ClusterSettings(classes(rows))
    window = worker.cluster(articles, settings)
    ours = median_seconds(lambda: worker.cluster(articles, settings), 5)
    runs = {"stock pipeline": timed(stock, texts, classes(rows))}
    if find_spec("bertopic"):
        runs["BERTopic"] = timed(peers.bertopic(texts[-150:]), texts)
    table = [("wirecluster", ami(rows, window), ours, "")]
    for name, (seconds, found) in runs.items():
        table.append((name, adjusted_mutual_info_score(labels, found), seconds, f"{seconds / ours:.1f}x"))
    print_table(("zh-wire's scored window, from Python", "AMI", "seconds", "against ours"), table)


def through_redis(stock, name):
    """Three fresh workers, each sent a whole window at once and then three steps."""
    rows = corpus(name, WINDOW + 3 * STEP)
    bursts, steps = [], []
    for _ in range(3):
        with live() as feed:
            feed.start().ready()
            bursts.append(feed.publish(rows[:WINDOW]))
            steps += [feed.publish(rows[start : start + STEP]) for start in range(WINDOW, len(rows), STEP)]
    first, last = (
        timed(stock, peers.texts_of(each), classes(rows))[0] for each in (rows[:WINDOW], rows[-WINDOW:])
    )
    return first, [
        _row(f"2,000 new articles of {name}", median(bursts), first),
        _row(f"a step of 200 of {name}", median(steps), last),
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


def arrivals():
    """Once the stories remember all that they can."""
    rows = corpus("zh-sohu", WINDOW + ARRIVALS)
    sent, delays = {}, []

    def trickle():
        started = time.perf_counter()
        for number, row in enumerate(rows[WINDOW:]):
            time.sleep(max(0, started + number / ARRIVALS_PER_SECOND - time.perf_counter()))
            sent[row["id"]] = time.perf_counter()
            feed.send([row])

    with live() as feed:
        running = feed.start().ready()
        older = spliced(REMEMBERED)
        for start in range(0, len(older), 10_000):
            feed.publish(older[start : start + 10_000])
        feed.publish(rows[:WINDOW])
        threading.Thread(target=trickle).start()
        for update in feed.updates():
            if update.type == "arrival":
                delays += [1000 * (time.perf_counter() - sent[each.id]) for each in update.assignments]
            if len(delays) == ARRIVALS:
                break
        print(f"From XADD to the arrival update, at {ARRIVALS_PER_SECOND} documents a second:", end=" ")
        print(f"median {median(delays):.1f} ms, 99th percentile {quantiles(delays, n=100)[98]:.1f} ms")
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
