"""How time and memory grow with the window."""

import random

import msgspec

import worker
from tests.benchmarks.live import KEYS, live, peak_megabytes
from tests.benchmarks.report import median_seconds, print_table
from tests.support.data import ami, corpus, documents
from worker.model import Snapshot
from worker.settings import MAX_WINDOW


def spliced(count):
    """Distinct articles, as many as are wanted: each is the openings of two real ones with the same label."""
    rng, by_label = random.Random(0), {}
    rows = corpus("zh-sohu")
    for row in rows:
        by_label.setdefault(row["label"], []).append(row["text"][:450])
    labels = [rng.choice(rows)["label"] for _ in range(count)]
    return [
        {"id": str(i), "label": label, "text": "\n".join(rng.sample(by_label[label], 2))}
        for i, label in enumerate(labels)
    ]


def through_redis(rows):
    with live() as feed:
        for start in range(0, len(rows), 10_000):
            feed.send(rows[start : start + 10_000])
        running = feed.start("--window", len(rows), "--step", len(rows), "--max-wait", 600)
        next(update for update in feed.updates() if update.type == "window")
        snapshot = msgspec.json.decode(feed.client.get(KEYS.snapshot), type=Snapshot)
        metrics = snapshot.metrics
        return (
            f"{metrics.documents:,}",
            metrics.seconds,
            metrics.clusters,
            ami(rows, snapshot),
            peak_megabytes(running),
        )


def main():
    rows = corpus("zh-sohu")
    small, large = documents(rows[:1750]), documents(rows)
    worker.cluster(small)
    little, much = (
        median_seconds(lambda: worker.cluster(small), 5),
        median_seconds(lambda: worker.cluster(large), 3),
    )
    print(f"1,750 documents take {little:.3f} s and {len(large):,} take {much:.2f} s: {much / little:.1f}x\n")
    print_table(
        ("one window through Redis", "seconds", "clusters", "AMI", "peak MB"),
        map(through_redis, (rows, spliced(MAX_WINDOW))),
    )
