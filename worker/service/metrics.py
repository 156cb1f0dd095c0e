"""The worker's Prometheus metrics. All are labelled by feed, and none by cluster or document."""

import contextlib
from collections.abc import Iterable

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    disable_created_metrics,
)

from worker.model import Snapshot, Window
from worker.window.tally import OUTCOMES, Tally

_SECONDS = (0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 7.5, 10, 15, 30, 60, 120, 300, 900)
FAILURES = ("crash", "timeout", "memory")
_STORY_EVENTS = ("created", "breaking", "merged", "split", "closed")


class Monitor:
    """Holds the metrics. Counters move only after a commit, so they count what subscribers can see."""

    def __init__(self, feeds: Iterable[str], reasons: Iterable[str]) -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self._while_owned: list[Gauge] = []

        self.documents = self._counter("documents", "Input entries, by what became of them.", "outcome")
        self.rejections = self._counter("rejections", "Entries sent to the rejected stream.", "reason")
        self.lost = self._counter("lost_documents", "Entries that someone else removed before their window.")
        self.lost_rejections = self._counter("lost_rejections", "Rejected entries dropped for want of room.")
        self.story_events = self._counter("story_events", "Events of stories.", "type")
        self.windows = self._counter("windows", "Windows published.")
        self.redis_errors = self._counter("redis_errors", "Failed exchanges with Redis.")
        self.refusals = self._counter("redis_full_refusals", "Commands that a full Redis refused, anyone's.")
        self.unreplicated = self._counter("unreplicated_commits", "Commits that a replica did not confirm.")
        self.failures = self._counter("engine_failures", "Failures of the clustering process.", "cause")

        self.stages = self._histogram("stage_duration_seconds", "Time in each stage of a window.", "stage")
        self.publish_delay = self._histogram("publish_delay_seconds", "From arrival to the published window.")
        self.arrival_delay = self._histogram("arrival_delay_seconds", "From arrival to the arrival update.")

        self.owned = Gauge(
            "wirecluster_feed_owned", "1 if this worker owns the feed.", ["feed"], registry=self.registry
        )
        self.backlog = self._gauge("backlog_documents", "Entries that are unread or waiting for a window.")
        self.waiting_since = self._gauge(
            "oldest_waiting_timestamp_seconds", "When the oldest entry of the backlog arrived; 0 if none."
        )
        self.embargoed = self._gauge("embargoed_documents", "Documents waiting for their embargo to end.")
        self.held = self._gauge("held_documents", "Documents held back until further notice.")
        self.redis_memory = self._gauge("redis_memory_ratio", "Share of Redis's maxmemory that is in use.")
        self.archived_documents = self._gauge("archive_documents", "Documents in the archive.")
        self.archived_stories = self._gauge("archive_stories", "Stories in the archive.")
        self.archive_bytes = self._gauge("archive_bytes", "Redis's estimate of the archive's size.")
        self.stories = self._gauge("stories", "Stories of two or more documents in the last window.")
        self.breaking = self._gauge("breaking_stories", "Breaking stories in the last window.")
        self.last_publish = self._gauge("last_publish_timestamp_seconds", "When the last window was written.")
        self.clusters = self._gauge("clusters", "Topics in the last window.")
        self.size = self._gauge("window_documents", "Documents in the last window.")
        self.churn = self._gauge("churn_ratio", "Share of surviving documents that changed topic.")
        self.unassigned = self._gauge("unassigned_ratio", "Share of documents that fit no topic.")
        self.duplicates = self._gauge("duplicate_ratio", "Share of documents that are reprints.")
        self.quality = self._gauge("quality_ratio", "Share of nearest neighbours in the same topic.")

        # A series that appears with its first event hides that event from rate().
        labelled = {self.documents: OUTCOMES, self.rejections: tuple(reasons), self.failures: FAILURES}
        labelled[self.story_events] = _STORY_EVENTS
        plain = (self.lost, self.lost_rejections, self.windows, self.redis_errors, self.refusals)
        for feed in feeds:
            for metric in (*plain, self.unreplicated, self.owned, self.publish_delay, self.arrival_delay):
                metric.labels(feed)
            self.stages.labels(feed, "commit")
            for counter, values in labelled.items():
                for value in values:
                    counter.labels(feed, value)

    def committed(self, feed: str, tally: Tally, now: float) -> None:
        for outcome, count in tally.outcomes.items():
            self.documents.labels(feed, outcome).inc(count)
        for reason, count in tally.rejections.items():
            self.rejections.labels(feed, reason).inc(count)
        self.lost.labels(feed).inc(tally.lost)
        self.lost_rejections.labels(feed).inc(tally.lost_rejections)
        delays = {self.arrival_delay: tally.announced, self.publish_delay: tally.clustered}
        for histogram, arrivals in delays.items():
            observe = histogram.labels(feed).observe
            for arrival in arrivals:
                observe(max(0.0, now - arrival))
        for window in tally.windows:
            self.windows.labels(feed).inc()
            for stage, seconds in window.metrics.stages.items():
                self.stages.labels(feed, stage).observe(seconds)
            for event in window.story_events:
                self.story_events.labels(feed, event.type).inc()
            self.show(feed, window, now)

    def show(self, feed: str, shown: Window | Snapshot, published: float) -> None:
        window, stories = shown.metrics, shown.stories
        self.last_publish.labels(feed).set(published)
        self.clusters.labels(feed).set(window.clusters)
        self.size.labels(feed).set(window.documents)
        self.churn.labels(feed).set(window.churn)
        self.unassigned.labels(feed).set(window.unassigned)
        self.duplicates.labels(feed).set(window.duplicates)
        self.quality.labels(feed).set(window.quality)
        self.stories.labels(feed).set(len(stories))
        self.breaking.labels(feed).set(sum(each.breaking for each in stories))

    def disown(self, feed: str) -> None:
        """Drops the feed's gauges, which would otherwise contradict its next owner's."""
        self.owned.labels(feed).set(0)
        for gauge in self._while_owned:
            with contextlib.suppress(KeyError):
                gauge.remove(feed)

    def _counter(self, name: str, text: str, *labels: str) -> Counter:
        return Counter(f"wirecluster_{name}_total", text, ["feed", *labels], registry=self.registry)

    def _histogram(self, name: str, text: str, *labels: str) -> Histogram:
        return Histogram(
            f"wirecluster_{name}", text, ["feed", *labels], buckets=_SECONDS, registry=self.registry
        )

    def _gauge(self, name: str, text: str) -> Gauge:
        self._while_owned.append(Gauge(f"wirecluster_{name}", text, ["feed"], registry=self.registry))
        return self._while_owned[-1]
