"""Engines for tests of delivery, which need exact clusters, and failures on demand."""

import ctypes
import json
import time
from pathlib import Path

from worker.engine.protocol import Outcome
from worker.model import Assignment, Cluster, Metrics, Placement, Window


class FirstWordEngine:
    """Clusters by the title's first word. As strict about keys as the real one may be."""

    def __init__(self, settings=None):
        self.documents = {}
        self.ids = {}

    def warm_up(self):
        pass

    def restore(self, remembered):
        self.ids = json.loads(remembered.memory) if remembered.memory else {}

    def read(self, documents):
        self.documents.update({key: each.document for key, each in documents.items()})

    def forget(self, keys):
        for key in keys:
            del self.documents[key]

    def assign(self, keys):
        documents = [self.documents[key] for key in keys]
        return [Assignment(each.id, self.ids.get(topic(each)), 0.5) for each in documents]

    def recluster(self, keys, now, withdrawn=()):
        documents = [self.documents[key] for key in keys]
        assert len({each.id for each in documents}) == len(documents)
        members = {}
        for each in documents:
            members.setdefault(self.ids.setdefault(topic(each), f"c{len(self.ids) + 1}"), []).append(each)
        clusters = [
            Cluster(id_, len(group), [topic(group[0])], group[0].title, [group[0].id], "", 0, 0)
            for id_, group in members.items()
        ]
        placements = [
            Placement(each.id, each.title, self.ids[topic(each)], 1.0, 0, 0, None) for each in documents
        ]
        window = Window(
            clusters, placements, [], Metrics(len(documents), len(clusters), 0, {"all": 0}, 0, 0, 0, 1)
        )
        return Outcome(window, json.dumps(self.ids).encode())


def topic(document):
    return document.title.partition(" ")[0]


class TreacherousEngine(FirstWordEngine):
    """Fails as a document's text tells it to."""

    def read(self, documents):
        if any(each.document.text == "crash when read" for each in documents.values()):
            ctypes.string_at(0)
        super().read(documents)

    def recluster(self, keys, now, withdrawn=()):
        texts = [self.documents[key].text for key in keys]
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
        return super().recluster(keys, now)


class BrokenEngine(FirstWordEngine):
    """Fails whatever it is given."""

    def recluster(self, keys, now, withdrawn=()):
        raise ValueError
