"""Stories: their speed, their scores in a window and a stream, how soon they are found, and what breaks."""

import functools
import json
import logging
import random
from collections import Counter, defaultdict
from statistics import mean
from unittest import mock

import jieba

from tests.benchmarks import refit
from tests.benchmarks.lessons import lessons
from tests.benchmarks.peers import texts_of
from tests.benchmarks.report import median_seconds, print_table, timed
from tests.support.data import STORY_CORPORA, STORY_WINDOW, corpus, data_path, dated_documents, in_time_order
from tests.support.replay import NOW, replay
from worker.engine.batch import cluster_documents
from worker.engine.engine import Engine
from worker.engine.protocol import Received, Remembered
from worker.evaluation.story_scores import b_cubed
from worker.numeric.kernels import all_cores
from worker.settings import ClusterSettings
from worker.stories.registry import REMEMBERED, Incoming, Stories
from worker.text.texts import review_documents


def _f1(rows, story_of):
    return b_cubed([row["label"] for row in rows], [story_of[row["id"]] for row in rows])


def _stories_of(window):
    return {each.id: each.story for each in window.documents}


def _window_f1(rows, encoder=None):
    return _f1(rows, _stories_of(cluster_documents(dated_documents(rows), ClusterSettings(encoder=encoder))))


def _followed(steps):
    """Each document's story at the end, as a subscriber who follows the merges has it."""
    story_of, heirs = {}, {}
    for _, window in steps:
        story_of |= _stories_of(window)
        heirs |= {
            old: each.to[0] for each in window.story_events if each.type == "merged" for old in each.from_[1:]
        }
    for id_ in story_of:
        while story_of[id_] in heirs:
            story_of[id_] = heirs[story_of[id_]]
    return story_of


def scored_windows():
    peers, table = json.loads(data_path("corpora/story-peers.json").read_text()), []
    studies = list(map(refit.study, lessons()))
    for name in STORY_CORPORA:
        rows = in_time_order(name)[:STORY_WINDOW]
        unseen = refit.taught([each for each in studies if each.lesson.corpus != name])
        with mock.patch("worker.stories.cabinet.fitted_judge", return_value=unseen):
            left_out = _window_f1(rows)
        streamed = _f1(rows, _followed(replay(dated_documents(rows))))
        table.append((name, _window_f1(rows), streamed, left_out, max(peers[name].values())))
    table.append(("mean", *map(mean, list(zip(*table, strict=True))[1:])))
    print_table(("B-cubed F1", "as one window", "in steps of 200", "left out of the fit", "best peer"), table)


def with_encoder(encoder):
    windows = {name: in_time_order(name)[:700] for name in STORY_CORPORA}
    table = [(name, _window_f1(rows), _window_f1(rows, encoder)) for name, rows in windows.items()]
    table.append(("mean", *map(mean, list(zip(*table, strict=True))[1:])))
    print_table(("B-cubed F1 of the first 700", "by words", "with the encoder"), table)


def _wire(lap=0):
    return [row | {"id": f"wire{lap}{row['id']}"} for row in in_time_order("zh-portals")]


def long_stream():
    """The wire is repeated to reach four documents for each labelled one, and takes that one's time."""
    labelled, wire = in_time_order("zh-timelines"), [row for lap in range(3) for row in _wire(lap)]
    rows = []
    for number, row in enumerate(labelled):
        rows += [row, *(each | {"published": row["published"]} for each in wire[4 * number : 4 * number + 4])]
    score = _f1(labelled, _followed(replay(dated_documents(rows), window=500, step=100)))
    print(f"All of zh-timelines, mixed one to four into zh-portals, at a window of 500: F1 {score:.3f}\n")


def against_afresh():
    """Every other window of a replay, beside the same documents grouped from nothing."""
    rows, table = in_time_order("zh-timelines"), []
    for restarts in (False, True):
        engine, records, pairs = Engine(ClusterSettings()), {}, []
        new = {each.id: Received(each, NOW) for each in dated_documents(rows)}
        for end in range(200, len(rows), 200):
            window, keys = rows[max(0, end - 2000) : end], list(new)[max(0, end - 2000) : end]
            engine.read({key: new[key] for key in keys})
            engine.assign(keys[-200:])
            outcome = engine.recluster(keys, NOW)
            records = {name: each for name, each in (records | outcome.records).items() if each}
            if end >= 2000 and end % 400 == 0:
                pairs.append((_f1(window, _stories_of(outcome.window)), _window_f1(window)))
            if restarts and end % 1000 == 0:
                engine = Engine(ClusterSettings())
                engine.restore(Remembered(outcome.memory, records, outcome.window.documents))
        name = "with a takeover every 1,000" if restarts else "on one worker"
        table.append((name, *map(mean, zip(*pairs, strict=True)), *pairs[-1]))
    print_table(("zh-timelines replayed", "mean F1", "afresh", "last window", "afresh"), table)


def third_report():
    """The first ten reports of each of 60 events are spread over about four hours of the wire."""
    rng, by_event, wire = random.Random(0), defaultdict(list), _wire()
    for row in in_time_order("zh-timelines"):
        by_event[row["label"]].append(row)
    events = rng.sample([rows[:10] for rows in by_event.values() if len(rows) >= 10], 60)
    placed = list(enumerate(wire))
    for rows in events:
        start = rng.randrange(2000, len(wire) - 250)
        places = sorted(rng.sample(range(start, start + 250), len(rows)))
        placed += [
            (at, row | {"published": wire[at]["published"]}) for at, row in zip(places, rows, strict=True)
        ]
    thirds, found, story_of = {rows[2]["id"]: rows[:3] for rows in events}, 0, {}
    for _, window in replay(
        dated_documents([row for _, row in sorted(placed, key=lambda each: each[0])]), step=10
    ):
        story_of = _stories_of(window)
        for rows in [thirds.pop(id_) for id_ in list(thirds) if id_ in story_of]:
            found += len({story_of[row["id"]] for row in rows}) < 3
    print(
        f"Events of ten reports, of which two share a story by the third report: {found} of {len(events)}\n"
    )


def to_read():
    """What an editor would see. It is printed to be read, since no label says what is right."""
    for name, day in (("zh-portals", "2023-08-02"), ("zhtw-leads", "2026-07-28")):
        rows = [row for row in in_time_order(name) if row["published"][:10] <= day]
        days = Counter()
        for _, window in replay(dated_documents(rows), step=50):
            broken = {each.to[0] for each in window.story_events if each.type == "breaking"}
            for story in (each for each in window.stories if each.id in broken):
                days[story.last_published[:10]] += 1
                if name == "zh-portals":
                    print(f"breaking {story.last_published} {story.size:4} {story.headline[:40]}")
        print(f"\n{name}: {days.total()} breaking, at most {max(days.values())} a day. The hottest on {day}:")
        for story in window.stories[:30]:
            titles = [each.title[:18] for each in window.documents if each.story == story.id]
            print(f"{story.size:4} {story.headline[:36]} | {' / '.join(titles[:: -(-len(titles) // 4)])}")
        print()


@all_cores()
def _stories_alone(documents):
    texts, stories, keys = (
        review_documents(documents, ClusterSettings()),
        Stories(),
        [each.id for each in documents],
    )
    stories.count(texts.terms)
    incoming = [Incoming(each.id, each, NOW, text) for each, text in zip(documents, texts.terms, strict=True)]
    clippings, _ = stories.regroup(keys, texts, incoming, [], NOW, REMEMBERED)
    return stories.describe({each.story: None for each in clippings}, NOW)


def speed():
    from tests.benchmarks.story_peers import louvain, single_pass  # igraph comes with the bench extra

    jieba.setLogLevel(logging.WARNING)
    jieba.initialize()
    table = []
    for size in (2000, 20_000):
        rows = [*_wire(), *corpus("zh-sohu")][:size]
        ours = median_seconds(functools.partial(_stories_alone, dated_documents(rows)), 3)
        theirs = [timed(peer, texts_of(rows))[0] for peer in (single_pass, louvain)]
        table.append((f"{size:,}", ours, *theirs, f"{min(theirs) / ours:.1f}x"))
    print_table(("seconds, text included", "ours", "single pass", "Louvain", "against the faster"), table)


def main():
    for part in (speed, scored_windows, long_stream, against_afresh, third_report, to_read):
        part()
