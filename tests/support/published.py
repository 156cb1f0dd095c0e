"""A feed's public keys, written by hand, for tests of its subscribers."""

import time
from datetime import UTC, datetime

import msgspec
from msgspec.structs import replace

from worker.model import (
    Assignment,
    Cluster,
    Metrics,
    Placement,
    Removal,
    Snapshot,
    Story,
    Update,
    Window,
    iso_time,
)
from worker.store.keys import Keys


def window(topics, events=()):
    """`topics` maps a topic's id, or None, to its titles. A title is also its document's id."""
    clusters, documents = [], []
    for place, (id_, titles) in enumerate(topics.items()):
        if id_:
            keywords = titles[0].split()[:3]
            first_seen = "2027-01-01T00:00:00Z"
            clusters.append(Cluster(id_, len(titles), keywords, titles[0], titles[:1], first_seen, 0, 0))
        for number, title in enumerate(titles):
            x, y = 40.0 * place + 4 * (number % 3), 25.0 * (place % 2) + 4 * (number // 3)
            documents.append(Placement(title, title, id_, 0.9, x, y, None))
    metrics = Metrics(len(documents), len(clusters), 0.1, {}, 0.0, 0.0, 0.0, 1.0)
    return Window(clusters, documents, list(events), metrics)


def with_stories(made, breaking=()):
    """The window with the stories that its documents name, hottest first. Each document adds one to heat."""
    members = {}
    for each in sorted(made.documents, key=lambda each: each.time):
        members.setdefault(each.story, []).append(each)
    stories = [
        Story(
            id=id_,
            cluster=documents[0].cluster,
            size=len(documents),
            headline=documents[0].title,
            keywords=documents[0].title.split()[:2],
            first=documents[0].id,
            latest=documents[-1].id,
            first_published=documents[0].time,
            last_published=documents[-1].time,
            sources=list(dict.fromkeys(each.source for each in documents if each.source)),
            heat=float(len(documents)),
            breaking=id_ in breaking,
            heat_at=iso_time(time.time() // 86400 * 86400),
            representative=documents[0].id,
        )
        for id_, documents in members.items()
        if len(documents) > 1
    ]
    return replace(made, stories=sorted(stories, key=lambda each: -each.heat))


class Publisher:
    def __init__(self, client, feed="news", epoch=""):
        self.client = client
        self.keys = Keys(feed)
        self.epoch = epoch
        self.seq = 0
        self.clock = int(time.time() * 1000)

    def _update(self, pipeline, when=None, **fields):
        self.seq += 1
        when = (when or datetime.now(UTC)).isoformat().replace("+00:00", "Z")
        update = Update(feed=self.keys.feed, seq=self.seq, time=when, epoch=self.epoch, **fields)
        pipeline.xadd(self.keys.updates, {"json": msgspec.json.encode(update)}, id=f"{self.clock}-{self.seq}")
        return update

    def arrival(self, id_, cluster=None):
        return self._update(self.client, type="arrival", assignments=[Assignment(id_, cluster, 0.5)])

    def window(self, window, when=None, withdrawn=(), changed=None):
        """`changed` is the part of the window that the update carries, if that is not all of it."""
        changed = changed or window
        with self.client.pipeline() as pipeline:
            update = self._update(
                pipeline,
                when,
                type="window",
                clusters=window.clusters,
                assignments=[
                    Assignment(each.id, each.cluster, each.confidence, story=each.story)
                    for each in changed.documents
                ],
                removed=[Removal(id_, "withdrawn") for id_ in withdrawn],
                events=window.events,
                stories=changed.stories,
                story_events=window.story_events,
            )
            snapshot = Snapshot(
                feed=update.feed,
                seq=update.seq,
                time=update.time,
                update_id=f"{self.clock}-{self.seq}",
                clusters=window.clusters,
                documents=window.documents,
                metrics=window.metrics,
                stories=window.stories,
                epoch=self.epoch,
            )
            pipeline.set(self.keys.snapshot, msgspec.json.encode(snapshot))
            pipeline.xadd(self.keys.input, {"title": "x"})
            pipeline.execute()
        return update
