"""One feed's clustering, from window to window."""

import time
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from worker.engine.protocol import Outcome, Received, Remembered
from worker.model import Assignment, Metrics, Placement, Window
from worker.numeric.kernels import all_cores
from worker.settings import ClusterSettings
from worker.text.texts import Texts
from worker.topics.pipeline import warm_up
from worker.topics.tracker import Members, Topics, TopicWindow


class Engine:
    """The product's `Clusterer`, whose docstrings say what each method does."""

    def __init__(self, settings: ClusterSettings) -> None:
        """Raises SettingsError for an encoder that cannot be loaded."""
        self._texts = Texts(settings)
        self._topics = Topics(settings.clusters)
        self._received: dict[str, Received] = {}  # without their texts
        self._reading_seconds: dict[str, float] = {}  # of those that no window has counted yet
        self._placed: dict[str, str | None] = {}  # each document's topic in the last window

    def warm_up(self) -> None:
        self._texts.warm_up()
        warm_up()

    @all_cores()
    def restore(self, remembered: Remembered) -> None:
        self._topics.restore(remembered.memory, remembered.documents)
        self._placed = {each.id: each.cluster for each in remembered.documents}

    def read(self, documents: Mapping[str, Received]) -> None:
        started = time.perf_counter()
        unread = {key: each for key, each in documents.items() if key not in self._received}
        self._texts.read({key: each.document for key, each in unread.items()})
        seconds = (time.perf_counter() - started) / max(len(unread), 1)
        for key, each in unread.items():
            self._received[key] = Received(replace(each.document, text=""), each.time)
            self._reading_seconds[key] = seconds

    def forget(self, keys: Iterable[str]) -> None:
        keys = list(keys)
        self._texts.forget(keys)
        for key in keys:
            self._received.pop(key, None)
            self._reading_seconds.pop(key, None)

    def assign(self, keys: Sequence[str]) -> list[Assignment]:
        topics = self._topics.assign(self._texts.terms(keys))
        return [
            Assignment(self._received[key].document.id, topic, round(confidence, 3))
            for key, (topic, confidence) in zip(keys, topics, strict=True)
        ]

    @all_cores()
    def recluster(self, keys: Sequence[str], now: float, withdrawn: Sequence[str] = ()) -> Outcome:
        started = time.perf_counter()
        received, texts = [self._received[key] for key in keys], self._texts.review(keys)
        stages = {
            "text": sum(self._reading_seconds.pop(key, 0.0) for key in keys),
            "reprints": time.perf_counter() - started,
        }
        copies = np.unique(texts.fullest, return_inverse=True)[1].astype(np.int32)
        members = Members(
            keys, [each.document for each in received], texts, copies, [each.time for each in received]
        )
        topics = self._topics.step(members, now)
        placements = _placements(members, topics)
        moved = [self._placed[each.id] != each.cluster for each in placements if each.id in self._placed]
        self._placed = {each.id: each.cluster for each in placements}
        stages |= topics.stages
        seconds, n = stages["text"] + time.perf_counter() - started, max(len(keys), 1)
        stages["stories"] = seconds - sum(stages.values())
        metrics = Metrics(
            documents=len(placements),
            clusters=len(topics.clusters),
            seconds=round(seconds, 5),
            stages={stage: round(spent, 5) for stage, spent in stages.items()},
            churn=round(sum(moved) / max(len(moved), 1), 4),
            unassigned=round(topics.ids.count(None) / n, 4),
            duplicates=round(sum(each.duplicate_of is not None for each in placements) / n, 4),
            quality=round(topics.quality, 4),
        )
        window = Window(topics.clusters, placements, topics.events, metrics)
        return Outcome(window, self._topics.memory(), renew_at=topics.renew_at)


def _placements(members: Members, topics: TopicWindow) -> list[Placement]:
    confidences = topics.confidence.astype(np.float64).round(3).tolist()
    xs, ys = topics.points.T.astype(np.float64).round(4).tolist()
    originals: dict[int, str] = {}
    placements = []
    for row, (each, fullest) in enumerate(
        zip(members.documents, members.texts.fullest.tolist(), strict=True)
    ):
        original = originals.setdefault(fullest, each.id)
        placements.append(
            Placement(
                each.id,
                members.texts.terms[row].title,
                topics.ids[row],
                confidences[row],
                xs[row],
                ys[row],
                None if original == each.id else original,
                each.published,
                each.source,
                each.url,
            )
        )
    return placements
