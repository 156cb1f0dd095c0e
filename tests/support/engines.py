"""Engines for tests of delivery, which need exact clusters, and failures on demand."""

import ctypes
import json
import time
import zlib
from pathlib import Path

from worker.engine.protocol import Outcome
from worker.model import Assignment, Cluster, Event, Metrics, Placement, Story, Window

TIME = "2027-01-01T00:00:00Z"


class FirstWordEngine:
    """A topic is a title's first word, a story its first two, and a reprint has another's title.

    It is as strict about keys as the real one may be, and keeps its stories as records.
    """

    def __init__(self, settings=None):
        self.received = {}
        self.topics = {}
        self.stories = {}  # each one's members, in the window or not: their titles by their ids

    def warm_up(self):
        pass

    def restore(self, remembered):
        self.topics = json.loads(remembered.memory) if remembered.memory else {}
        self.stories = {name: json.loads(record) for name, record in remembered.records.items()}

    def read(self, documents):
        self.received.update(documents)

    def forget(self, keys):
        for key in keys:
            del self.received[key]

    def assign(self, keys):
        documents = [self.received[key].document for key in keys]
        return [
            Assignment(each.id, self.topics.get(topic(each)), 0.5, None, story(each)) for each in documents
        ]

    def recluster(self, keys, now, withdrawn=(), room=None):
        documents = [self.received[key].document for key in keys]
        assert len({each.id for each in documents}) == len(documents)
        changed, events = self._file(documents, withdrawn)
        members, originals, placements = {}, {}, []
        for each in documents:
            cluster = self.topics.setdefault(topic(each), f"c{len(self.topics) + 1}")
            members.setdefault(cluster, []).append(each)
            original = originals.setdefault(each.title, each.id)
            copied = None if original == each.id else original
            placements.append(
                Placement(each.id, each.title, cluster, 1.0, 0, 0, copied, story=story(each), time=TIME)
            )
        clusters = [
            Cluster(id_, len(group), [topic(group[0])], group[0].title, [group[0].id], TIME, 0, 0)
            for id_, group in members.items()
        ]
        present = {each.story: each.cluster for each in placements}
        stories = [
            self._story(id_, cluster) for id_, cluster in present.items() if len(self.stories[id_]) > 1
        ]
        metrics = Metrics(len(documents), len(clusters), 0, {"all": 0}, 0, 0, 0, 1)
        return Outcome(
            Window(clusters, placements, [], metrics, stories, events),
            json.dumps(self.topics).encode(),
            {id_: json.dumps(self.stories[id_]).encode() if self.stories[id_] else None for id_ in changed},
            [self._story(id_, None) for id_ in changed if id_ not in present and len(self.stories[id_]) > 1],
        )

    def _file(self, documents, withdrawn):
        """Returns the ids of the stories that changed, and their events."""
        before = {id_: dict(titles) for id_, titles in self.stories.items()}
        homes = dict.fromkeys(withdrawn) | {each.id: story(each) for each in documents}
        for id_, titles in before.items():
            self.stories[id_] = {each: title for each, title in titles.items() if homes.get(each, id_) == id_}
        for each in documents:
            self.stories.setdefault(story(each), {})[each.id] = each.title
        changed = [id_ for id_, titles in self.stories.items() if titles != before.get(id_)]
        created = [id_ for id_ in changed if len(before.get(id_, ())) < 2 <= len(self.stories[id_])]
        return changed, [Event("created", [], [id_]) for id_ in created]

    def _story(self, id_, cluster):
        titles = self.stories[id_]
        first, *_, latest = titles
        words = titles[latest].split()
        return Story(
            id_,
            cluster,
            len(titles),
            titles[latest],
            words,
            first,
            latest,
            TIME,
            TIME,
            [],
            1.0,
            False,
            TIME,
            latest,
        )


def topic(document):
    return document.title.partition(" ")[0]


def story(document):
    return f"s{zlib.crc32(repr(document.title.split()[:2]).encode()):x}"


class TreacherousEngine(FirstWordEngine):
    """Fails as a document's text tells it to."""

    def read(self, documents):
        if any(each.document.text == "crash when read" for each in documents.values()):
            ctypes.string_at(0)
        super().read(documents)

    def recluster(self, keys, now, withdrawn=(), room=None):
        texts = [self.received[key].document.text for key in keys]
        if "crash" in texts or {"bleach", "ammonia"} <= set(texts):
            ctypes.string_at(0)
        if "raise" in texts:
            raise ValueError("a secret from the document")
        if "hang" in texts:
            ctypes.PyDLL(None).sleep(600)  # holds the GIL, as a stuck native call would
        if "swell" in texts:
            self.ballast = b"x" * 300 * 2**20
            time.sleep(600)
        for text in texts:
            while text.startswith("wait for ") and not Path(text.removeprefix("wait for ")).exists():
                time.sleep(0.01)
        return super().recluster(keys, now, withdrawn)


class BrokenEngine(FirstWordEngine):
    """Fails whatever it is given."""

    def recluster(self, keys, now, withdrawn=(), room=None):
        raise ValueError
