"""Streams at the default window and step: lasting ids, breaking news, provisional clusters and reprints."""

import random
from collections import Counter
from itertools import islice, pairwise
from statistics import mean

from sklearn.metrics import adjusted_rand_score

from tests.benchmarks.report import print_table
from tests.support.data import ami, corpus, documents, in_time_order
from tests.support.replay import NOW, clusters_of, replay
from worker.engine.batch import cluster_documents
from worker.engine.engine import Engine
from worker.engine.protocol import Received, Remembered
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


def windows_from(stream, start, step, remembered=None):
    """The windows of an engine that starts with the documents before `start`, and all that it has stored."""
    engine, keys, records = Engine(ClusterSettings()), [], {}
    engine.restore(remembered or Remembered())
    for end in range(start, len(stream) + 1, step):
        new = stream[end - step : end] if keys else stream[max(0, end - WINDOW) : end]
        engine.read({each.id: Received(each, NOW + end) for each in new})
        keys += [each.id for each in new]
        engine.forget(keys[:-WINDOW])
        del keys[:-WINDOW]
        outcome = engine.recluster(keys, now=NOW + end)
        records = {key: record for key, record in (records | outcome.records).items() if record}
        yield outcome.window, Remembered(outcome.memory, records, outcome.window.documents)


def taken_over(stream, first, windows):
    """So many windows from an engine that takes over from one that ran from `first` for a window's length."""
    _, remembered = list(windows_from(stream[first - WINDOW : first + WINDOW], WINDOW, STEP))[-1]
    later = windows_from(stream, first + WINDOW + STEP, STEP, remembered)
    return [window for window, _ in islice(later, windows)]


def passed_ids(rows, windows):
    """The ids that held mostly one label's documents, and then mostly another's and hardly any of those."""
    label_of, first, passed = {row["id"]: row["label"] for row in rows}, {}, set()
    for window in windows:
        held = Counter((each.cluster, label_of[each.id]) for each in window.documents)
        sizes = {cluster.id: cluster.size for cluster in window.clusters}
        for (topic, label), count in held.items():
            if (
                topic
                and count >= max(5, sizes[topic] / 2)
                and held[topic, first.setdefault(topic, label)] < count / 10
            ):
                passed.add(topic)
    return passed


def one_at_a_time(rows, start, end):
    """Each of these rows makes a window of its own, after a full window of those before."""
    windows = [window for window, _ in windows_from(documents(rows[:end]), start, 1)]
    events = Counter(event.type for window in windows[1:] for event in window.events)
    headlines = [{cluster.id: cluster.headline for cluster in window.clusters} for window in windows]
    changes = Counter(
        topic for old, new in pairwise(headlines) for topic in new if old.get(topic, new[topic]) != new[topic]
    )
    return {
        "windows": len(windows) - 1,
        "splits and merges": events["split"] + events["merged"],
        "most changes of one headline": max(changes.values(), default=0),
        "ids that pass to another label": len(passed_ids(rows, windows)),
    }


def day_of(rows, day):
    places = [place for place, row in enumerate(rows) if day in row["published"]]
    return places[0], places[-1] + 1


def _afresh(stream, windows):
    by_id = {each.id: each for each in stream}
    return [
        cluster_documents([by_id[each.id] for each in window.documents], ClusterSettings())
        for window in windows
    ]


def stream_figures(rows, afresh_every=1):
    stream = documents(rows)
    steps = list(replay(stream))[FULL:]
    windows = [window for _, window in steps]
    compared = windows[::-afresh_every][::-1]
    afresh, resumed = _afresh(stream, compared), taken_over(stream, WINDOW, 12)[::afresh_every]
    ours, theirs = ([ami(rows, window) for window in each] for each in (compared, afresh))
    kept = [mean(old == new for old, new in pairs) for pairs in _survivors(windows)]
    confirmed = []
    for provisional, window in steps:
        final = clusters_of(window)
        confirmed += [final[each.id] == each.cluster for each in provisional if each.cluster]
    events = Counter(event.type for window in windows[1:] for event in window.events)
    last = -max(1, round(len(ours) / 10))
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
        "AMI after a takeover": mean(ami(rows, window) for window in resumed),
        "the same windows, afresh": mean(ami(rows, window) for window in _afresh(stream, resumed)),
        "ids that pass to another label": len(passed_ids(rows, windows)),
        "provisional clusters confirmed": mean(confirmed),
        "arrivals with no provisional cluster": 1 - len(confirmed) / sum(len(each) for each, _ in steps),
        "clusters": f"{min(counts)} to {max(counts)}",
        **{kind: events[kind] for kind in ("created", "split", "merged", "closed", "surging")},
    }


def new_subject(event, start):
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
    topic, found = Counter(second[row["id"]] for row in reports).most_common(1)[0]
    told = [
        f"{event.type} {number}"
        for number, window in enumerate(windows, 1)
        for event in window.events
        if topic in event.from_ + event.to
    ]
    return found / len(reports), found / Counter(second.values())[topic], ", ".join(told)


def _print_columns(columns):
    figures = next(iter(columns.values()))
    print_table(
        ("", *columns), ((figure, *(each[figure] for each in columns.values())) for figure in figures)
    )


def main():
    names = ("zh-sohu", "zhtw-leads", "en-stories")
    _print_columns({name: stream_figures(in_time_order(name)) for name in names})
    leads, headlines = in_time_order("zhtw-leads"), in_time_order("en-stories")
    _print_columns(
        {
            "zhtw-leads, 20 July, one a window": one_at_a_time(leads, *day_of(leads, "07-20")),
            "en-stories, one a window": one_at_a_time(headlines, WINDOW, WINDOW + 600),
        }
    )

    events = [
        event
        for event, count in Counter(row["label"] for row in corpus("zh-events")).items()
        if count >= REPORTS
    ]
    table = ((event, *new_subject(event, WINDOW + number * STEP)) for number, event in enumerate(events))
    print_table((f"{REPORTS} reports of", "in their cluster", "purity", "events, and their windows"), table)
