"""One feed's clustering, from window to window: its texts first, then its stories, then its topics."""

import time
from collections.abc import Iterable, Mapping, Sequence
from functools import partial

import numpy as np
from msgspec.structs import replace

from worker.engine.protocol import Outcome, Received, Remembered
from worker.engine.recollection import recall, recollection
from worker.engine.warming import warm_up
from worker.model import Assignment, Metrics, Placement, Window
from worker.numeric.kernels import all_cores
from worker.numeric.threads import beside
from worker.settings import ClusterSettings
from worker.stories.clippings import Clipping
from worker.stories.promises import Promises
from worker.stories.registry import REMEMBERED, Incoming, Stories
from worker.text.texts import Texts
from worker.topics.stopwatch import Stopwatch
from worker.topics.tracker import Members, Topics, TopicWindow


class Engine:
    """The product's `Clusterer`, whose docstrings say what each method does."""

    def __init__(self, settings: ClusterSettings) -> None:
        """Raises SettingsError for an encoder that cannot be loaded."""
        self._texts = Texts(settings)
        self._stories = Stories()
        self._topics = Topics(settings.clusters)
        self._received: dict[str, Received] = {}  # without their texts
        self._reading_seconds: dict[str, float] = {}  # of those that no window has counted yet
        self._placed: dict[str, Placement] = {}  # the last window's documents, by id
        self._topic_of: dict[str, str | None] = {}  # the last window's stories

    def warm_up(self) -> None:
        warm_up()

    @all_cores()
    def restore(self, remembered: Remembered) -> None:
        topics, texts, lag, redirected = recall(remembered.memory)
        self._topics.restore(topics, remembered.documents)
        self._texts.restore(texts)
        self._stories.restore(remembered.records, Promises(remembered.provisional, redirected), lag)
        self._remember(remembered.documents)

    def read(self, documents: Mapping[str, Received]) -> None:
        started = time.perf_counter()
        unread = {key: each for key, each in documents.items() if key not in self._received}
        self._texts.read({key: each.document for key, each in unread.items()})
        self._stories.count(self._texts.terms(list(unread)))
        seconds = (time.perf_counter() - started) / max(len(unread), 1)
        for key, each in unread.items():
            self._received[key] = Received(replace(each.document, text=""), each.time)
            self._reading_seconds[key] = seconds

    def forget(self, keys: Iterable[str]) -> None:
        keys = list(keys)
        self._texts.forget(keys)
        self._stories.forget(keys)
        for key in keys:
            self._received.pop(key, None)
            self._reading_seconds.pop(key, None)

    def assign(self, keys: Sequence[str]) -> list[Assignment]:
        """A document goes to its story's topic, if the story has one."""
        arrivals, assignments = self._incoming(keys), []
        stories, topics = (
            self._stories.assign(arrivals),
            self._topics.assign([each.text for each in arrivals]),
        )
        for arrival, story, (nearest, confidence) in zip(arrivals, stories, topics, strict=True):
            topic = self._topic_of.get(story) or nearest
            confidence = confidence if topic == nearest else min(1 - confidence, 0.5)
            assignments.append(Assignment(arrival.document.id, topic, round(confidence, 3), story=story))
        return assignments

    @all_cores()
    def recluster(
        self, keys: Sequence[str], now: float, withdrawn: Sequence[str] = (), room: int | None = None
    ) -> Outcome:
        watch = Stopwatch()
        watch.stages["text"] = sum(
            self._reading_seconds.pop(key) for key in self._reading_seconds.keys() & keys
        )
        texts = self._texts.review(keys)
        watch.lap("reprints")
        unknown = self._incoming([key for key in keys if not self._stories.knows(key)])
        regroup = partial(self._stories.regroup, keys, texts, unknown, withdrawn, now, room or REMEMBERED)
        grouped, space = beside(regroup, partial(self._topics.represent, texts, watch))
        clippings, numbers = grouped
        documents = [self._received[key].document for key in keys]
        members = Members(keys, documents, texts, numbers, [each.time for each in clippings])
        watch.lap("stories")  # as far as they outlasted the stages beside them
        topics = self._topics.step(members, space, now, watch)

        placements = self._placements(members, clippings, topics)
        before = [(old, each) for each in placements if (old := self._placed.get(each.id))]
        self._remember(placements)
        stories = self._stories.describe(self._topic_of, now)
        watch.lap("labels")
        stages, n = watch.stages, max(len(keys), 1)
        metrics = Metrics(
            documents=len(placements),
            clusters=len(topics.clusters),
            seconds=round(sum(stages.values()), 5),
            stages={stage: round(spent, 5) for stage, spent in stages.items()},
            churn=round(sum(old.cluster != new.cluster for old, new in before) / max(len(before), 1), 4),
            unassigned=round(topics.ids.count(None) / n, 4),
            duplicates=round(int((texts.fullest != np.arange(len(keys))).sum()) / n, 4),
            quality=round(topics.quality, 4),
        )
        return Outcome(
            Window(topics.clusters, placements, topics.events, metrics, stories.stories, stories.events),
            self._memory(),
            stories.records,
            stories.absent,
            min(filter(None, (topics.renew_at, stories.renew_at)), default=None),
        )

    def _memory(self) -> bytes:
        lag, redirected = self._stories.clock.lag, self._stories.promises.redirected
        return recollection(self._topics.memory(), self._texts.memory(), lag, redirected)

    def _incoming(self, keys: Sequence[str]) -> list[Incoming]:
        pairs = zip(keys, self._texts.terms(keys), strict=True)
        return [
            Incoming(key, self._received[key].document, self._received[key].time, text) for key, text in pairs
        ]

    def _remember(self, placements: Sequence[Placement]) -> None:
        self._placed = {each.id: each for each in placements}
        self._topic_of = {each.story: each.cluster for each in placements if each.story}

    def _placements(
        self, members: Members, clippings: Sequence[Clipping], topics: TopicWindow
    ) -> list[Placement]:
        confidences = topics.confidence.astype(np.float64).round(3).tolist()
        xs, ys = topics.points.T.astype(np.float64).round(4).tolist()
        places = zip(topics.ids, confidences, xs, ys, _originals(members), strict=True)
        return [
            Placement(
                each.id,
                clipping.title,
                *place,
                each.published,
                each.source,
                each.url,
                clipping.story,
                clipping.iso_time(),
            )
            for each, clipping, place in zip(members.documents, clippings, places, strict=True)
        ]


def _originals(members: Members) -> list[str | None]:
    """For each reprint, the id of the earliest copy of its text by news time, or else by arrival."""
    fullest = members.texts.fullest
    copied = np.flatnonzero(np.bincount(fullest)[fullest] > 1).tolist()
    originals: list[str | None] = [None] * len(fullest)
    first: dict[int, int] = {}
    for row in sorted(copied, key=members.times.__getitem__):
        if (original := first.setdefault(fullest[row], row)) != row:
            originals[row] = members.documents[original].id
    return originals
