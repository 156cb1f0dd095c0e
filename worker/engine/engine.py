"""One feed's clustering, from window to window."""

import time
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from worker.engine.report import report
from worker.model import Assignment, Document, Placement, Window, iso_time
from worker.numeric.kernels import all_cores
from worker.settings import ClusterSettings
from worker.text.analyser import Analyser, Terms
from worker.topics.memory import Memory, decode
from worker.topics.pipeline import Prior, cluster_terms, warm_up
from worker.topics.profiles import Profiles
from worker.topics.tracking import track


class _Read(NamedTuple):
    document: Document  # without its text
    terms: Terms
    seconds: float  # its share of the time that reading took


class _Last(NamedTuple):
    """The last window. It is replaced whole, so that `assign` never sees half of a new one."""

    memory: Memory
    profiles: Profiles
    documents: dict[str, Placement]
    keys: frozenset[str] | None  # unknown after `restore`


class Engine:
    """Holds the terms of each document that it has read, and the stories of the last window.

    The caller names each version of a document by a key that it never uses for other content.
    `read` and `assign` may run in one thread while `recluster` runs in another.
    """

    def __init__(self, settings: ClusterSettings) -> None:
        """Raises SettingsError for an encoder that cannot be loaded."""
        self._clusters = settings.clusters
        self._analyser = Analyser(settings)
        self._read: dict[str, _Read] = {}
        self.restore(None, [])

    def warm_up(self) -> None:
        """Loads the kernels, so that the first real window is as quick as the rest."""
        warm_up(self._analyser)

    @all_cores()
    def restore(self, memory: bytes | None, documents: Sequence[Placement]) -> None:
        """Goes back to a published window, or to none. Documents already read stay read."""
        stories = decode(memory) if memory else Memory()
        profiles = Profiles.from_gists([story.gist for story in stories.stories])
        self._last = _Last(stories, profiles, {each.id: each for each in documents}, None)

    def read(self, documents: Mapping[str, Document]) -> None:
        """Turns documents into terms, and keeps those under their keys. Known keys cost nothing."""
        started = time.perf_counter()
        unread = {key: document for key, document in documents.items() if key not in self._read}
        analysed = self._analyser.analyse(list(unread.values()))
        seconds = (time.perf_counter() - started) / max(len(unread), 1)
        for (key, document), terms in zip(unread.items(), analysed, strict=True):
            self._read[key] = _Read(msgspec.structs.replace(document, text=""), terms, seconds)

    def forget(self, keys: Iterable[str]) -> None:
        for key in keys:
            self._read.pop(key, None)

    def assign(self, keys: Sequence[str]) -> list[Assignment]:
        """Provisional clusters from the last window's stories, or null before there is one."""
        last, read = self._last, [self._read[key] for key in keys]
        labels, confidence = last.profiles.assign([each.terms for each in read])
        ids = [*(story.id for story in last.memory.stories), None]
        return [
            Assignment(each.document.id, ids[label], round(sure, 3))
            for each, label, sure in zip(read, labels.tolist(), confidence.tolist(), strict=True)
        ]

    @all_cores()
    def recluster(self, keys: Sequence[str], now: float) -> Window:
        """Clusters the documents as the next window. Keys come oldest first, with distinct document ids."""
        started = time.perf_counter()
        last, read = self._last, [self._read[key] for key in keys]
        terms, documents = [each.terms for each in read], [each.document for each in read]
        placed = [last.documents.get(document.id) for document in documents]
        survivors = _prior(last.memory, placed)
        new = np.array([each is None for each in placed], bool)

        # A correction may be about something else, so it starts afresh, like a new document.
        unread = new if last.keys is None else np.array([key not in last.keys for key in keys], bool)
        start = Prior(survivors.labels.copy(), np.where(unread[:, None], np.float32("nan"), survivors.points))
        start.labels[unread] = last.profiles.assign([terms[row] for row in np.flatnonzero(unread)])[0]

        clustering = cluster_terms(terms, self._clusters, prior=start)
        tracked = track(
            last.memory,
            clustering,
            survivors,
            new,
            iso_time(now),
        )
        reading = sum(read[row].seconds for row in np.flatnonzero(unread))
        window = report(documents, terms, clustering, tracked, placed, started, reading)
        self._last = _Last(
            tracked.memory, clustering.profiles, {each.id: each for each in window.documents}, frozenset(keys)
        )
        return window

    def memory(self) -> bytes:
        """What `restore` needs beside the last window's documents: versioned JSON of bounded size."""
        return msgspec.json.encode(self._last.memory)


def _prior(memory: Memory, placed: Sequence[Placement | None]) -> Prior:
    rows: dict[str | None, int] = {story.id: row for row, story in enumerate(memory.stories)}
    labels = np.array([rows.get(each.cluster, -1) if each else -1 for each in placed], np.int32)
    x, y = [each.x if each else np.nan for each in placed], [each.y if each else np.nan for each in placed]
    return Prior(labels, np.column_stack([x, y]).astype(np.float32))
