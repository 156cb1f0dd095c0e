"""Streams at the default window and step: lasting ids, breaking news, provisional clusters and reprints."""

import random
from collections import Counter
from itertools import pairwise
from statistics import mean

from sklearn.metrics import adjusted_rand_score

from tests.benchmarks.report import print_table
from tests.support.data import ami, corpus, documents
from tests.support.replay import clusters_of, replay
from tests.support.reprints import reprint_scores
from worker.engine.batch import cluster_documents
from worker.settings import ClusterSettings

WINDOW, STEP = 2000, 200
FULL = WINDOW // STEP - 1  # the first full window
REPORTS = 60


def _survivors(windows):
    for before, after in pairwise(map(clusters_of, windows)):
        yield [(before[each], after[each]) for each in after if each in before]


def _agreement(windows):
    return mean(
        adjusted_rand_score([str(old) for old, _ in pairs], [str(new) for _, new in pairs])
        for pairs in _survivors(windows)
    )


def stream_figures(rows, afresh_every=1):
    stream = documents(rows)
    by_id = {each.id: each for each in stream}
    steps = list(replay(stream))[FULL:]
    windows = [window for _, window in steps]
    compared = windows[::afresh_every]
    afresh = [
        cluster_documents([by_id[each.id] for each in window.documents], ClusterSettings())
        for window in compared
    ]
    ours, theirs = ([ami(rows, window) for window in each] for each in (compared, afresh))
    kept = [mean(old == new for old, new in pairs) for pairs in _survivors(windows)]
    confirmed = []
    for provisional, window in steps:
        final = clusters_of(window)
        confirmed += [final[each.id] == each.cluster for each in provisional if each.cluster]
    events = Counter(event.type for window in windows[1:] for event in window.events)
    last = -max(1, len(ours) // 10)
    counts = [len(window.clusters) for window in windows]
    return {
        "full windows": len(windows),
        "keep their cluster id, mean": mean(kept),
        "the same, in the worst step": min(kept),
        "ARI between windows": _agreement(windows),
        "the same, clustering afresh": _agreement(afresh),
        "mean AMI": mean(ours),
        "mean AMI, clustering afresh": mean(theirs),
        "AMI in the last tenth": mean(ours[last:]),
        "the same, afresh": mean(theirs[last:]),
        "provisional clusters confirmed": mean(confirmed),
        "arrivals with no provisional cluster": 1 - len(confirmed) / sum(len(each) for each, _ in steps),
        "clusters": f"{min(counts)} to {max(counts)}",
        **{kind: events[kind] for kind in ("created", "split", "merged", "closed", "surging")},
    }


def breaking_story(event, start):
    """Mixes an event's reports into one step of zh-sohu, and follows them until they have expired."""
    reports = [row | {"id": f"event-{row['id']}"} for row in corpus("zh-events") if row["label"] == event][
        :REPORTS
    ]
    rows = corpus("zh-sohu")[: start + WINDOW + 2 * STEP]
    mixed = rows[start : start + STEP - len(reports)] + reports
    random.Random(0).shuffle(mixed)
    stream = documents(rows[:start] + mixed + rows[start + STEP - len(reports) :])
    windows = [window for _, window in replay(stream)][start // STEP :]
    second = clusters_of(windows[1])
    story, found = Counter(second[row["id"]] for row in reports).most_common(1)[0]
    told = [
        f"{event.type} {number}"
        for number, window in enumerate(windows, 1)
        for event in window.events
        if story in event.from_ + event.to
    ]
    return found / len(reports), found / Counter(second.values())[story], ", ".join(told)


def in_time_order(name):
    return sorted(corpus(name), key=lambda row: row.get("published", ""))


def main():
    streams = {name: stream_figures(in_time_order(name)) for name in ("zh-sohu", "zhtw-leads", "en-stories")}
    print_table(
        ("", *streams),
        ((figure, *(each[figure] for each in streams.values())) for figure in streams["zh-sohu"]),
    )

    events = [
        event
        for event, count in Counter(row["label"] for row in corpus("zh-events")).items()
        if count >= REPORTS
    ]
    table = ((event, *breaking_story(event, WINDOW + number * STEP)) for number, event in enumerate(events))
    print_table((f"{REPORTS} reports of", "in their cluster", "purity", "events, and their windows"), table)

    print_table(
        ("edited copies from", "recall", "precision", "with the corpus's own reprints"),
        ((name, *reprint_scores(name)) for name in ("zh-wire", "zh-sohu", "en-bbc")),
    )
