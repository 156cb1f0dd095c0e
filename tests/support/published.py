"""A feed's public keys, written by hand, for tests of its subscribers."""

import time
from datetime import UTC, datetime

import msgspec

from worker.model import Assignment, Cluster, Metrics, Placement, Snapshot, Update, Window
from worker.store.keys import Keys


def window(stories, events=()):
    """`stories` maps a cluster id, or None, to its titles. A title is also its document's id."""
    clusters, documents = [], []
    for place, (id_, titles) in enumerate(stories.items()):
        if id_:
            keywords = titles[0].split()[:3]
            first_seen = "2027-01-01T00:00:00Z"
            clusters.append(Cluster(id_, len(titles), keywords, titles[0], titles[:1], first_seen, 0, 0))
        for number, title in enumerate(titles):
            x, y = 40.0 * place + 4 * (number % 3), 25.0 * (place % 2) + 4 * (number // 3)
            documents.append(Placement(title, title, id_, 0.9, x, y, None))
    metrics = Metrics(len(documents), len(clusters), 0.1, {}, 0.0, 0.0, 0.0, 1.0)
    return Window(clusters, documents, list(events), metrics)


class Publisher:
    def __init__(self, client, feed="news"):
        self.client = client
        self.keys = Keys(feed)
        self.seq = 0
        self.clock = int(time.time() * 1000)

    def _update(self, pipeline, when=None, **fields):
        self.seq += 1
        when = (when or datetime.now(UTC)).isoformat().replace("+00:00", "Z")
        update = Update(feed=self.keys.feed, seq=self.seq, time=when, **fields)
        pipeline.xadd(self.keys.updates, {"json": msgspec.json.encode(update)}, id=f"{self.clock}-{self.seq}")
        return update

    def arrival(self, id_, cluster=None):
        return self._update(self.client, type="arrival", assignments=[Assignment(id_, cluster, 0.5)])

    def window(self, window, when=None):
        with self.client.pipeline() as pipeline:
            assignments = [Assignment(each.id, each.cluster, each.confidence) for each in window.documents]
            update = self._update(
                pipeline,
                when,
                type="window",
                clusters=window.clusters,
                assignments=assignments,
                events=window.events,
            )
            snapshot = Snapshot(
                feed=update.feed,
                seq=update.seq,
                time=update.time,
                update_id=f"{self.clock}-{self.seq}",
                clusters=window.clusters,
                documents=window.documents,
                metrics=window.metrics,
            )
            pipeline.set(self.keys.snapshot, msgspec.json.encode(snapshot))
            pipeline.xadd(self.keys.input, {"title": "x"})
            pipeline.execute()
        return update
