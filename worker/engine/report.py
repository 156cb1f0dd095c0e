"""A clustered window as the records that subscribers see."""

import time
from collections import Counter
from collections.abc import Sequence

import numpy as np

from worker.model import Cluster, Document, Metrics, Placement, Window
from worker.text.analyser import Terms
from worker.topics.pipeline import Clustering
from worker.topics.tracking import Tracked


def report(
    documents: Sequence[Document],
    terms: Sequence[Terms],
    clustering: Clustering,
    tracked: Tracked,
    before: Sequence[Placement | None],
    started: float,
    reading_seconds: float,
) -> Window:
    placements = _placements(documents, terms, clustering, tracked)
    clusters = _clusters(placements, clustering, tracked)
    moved = [old.cluster != new.cluster for old, new in zip(before, placements, strict=True) if old]
    n = max(len(placements), 1)
    seconds = time.perf_counter() - started
    stages = {
        "text": reading_seconds,
        **clustering.stages,
        "stories": seconds - sum(clustering.stages.values()),
    }
    metrics = Metrics(
        documents=len(placements),
        clusters=len(clusters),
        seconds=round(seconds + reading_seconds, 5),
        stages={stage: round(spent, 5) for stage, spent in stages.items()},
        churn=round(sum(moved) / max(len(moved), 1), 4),
        unassigned=round(int((clustering.labels < 0).sum()) / n, 4),
        duplicates=round(int((clustering.originals != np.arange(len(placements))).sum()) / n, 4),
        quality=round(clustering.quality, 4),
    )
    return Window(clusters, placements, tracked.events, metrics)


def _placements(
    documents: Sequence[Document], terms: Sequence[Terms], clustering: Clustering, tracked: Tracked
) -> list[Placement]:
    ids = [*(story.id for story in tracked.memory.stories), None]
    confidences = clustering.confidence.astype(np.float64).round(3).tolist()
    xs, ys = tracked.points.T.astype(np.float64).round(4).tolist()
    rows = zip(
        documents,
        terms,
        clustering.labels.tolist(),
        confidences,
        xs,
        ys,
        clustering.originals.tolist(),
        strict=True,
    )
    return [
        Placement(
            each.id,
            read.title,
            ids[label],
            confidence,
            x,
            y,
            None if first == row else documents[first].id,
            each.published,
            each.source,
            each.url,
        )
        for row, (each, read, label, confidence, x, y, first) in enumerate(rows)
    ]


def _clusters(placements: Sequence[Placement], clustering: Clustering, tracked: Tracked) -> list[Cluster]:
    sources = Counter(
        cluster for cluster, _ in {(each.cluster, each.source) for each in placements if each.source}
    )
    rows = zip(
        tracked.memory.stories, clustering.keywords, clustering.representatives, tracked.growth, strict=True
    )
    clusters = [
        Cluster(
            id=story.id,
            size=story.size,
            keywords=keywords,
            headline=placements[central[0]].title.strip() or " ".join(keywords),
            representatives=[placements[row].id for row in central],
            first_seen=story.first_seen,
            growth=growth,
            sources=sources[story.id],
            surging=story.surging,
        )
        for story, keywords, central, growth in rows
    ]
    return sorted(clusters, key=lambda cluster: (-cluster.size, len(cluster.id), cluster.id))
