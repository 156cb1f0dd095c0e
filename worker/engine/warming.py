"""Compiles or loads every kernel before the first document, so that the first window is as quick as the rest.

numba compiles on one core. So while this process compiles the kernels for text, a second one compiles those
for stories and topics, and leaves them on disk.
"""

import contextlib
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np
from numba.core import event

from worker.engine.collector import without_collections
from worker.model import Document
from worker.numeric.kernels import THREADS
from worker.numeric.kmeans import kmeans
from worker.numeric.repulsion import load_grid
from worker.settings import ClusterSettings
from worker.stories.registry import REMEMBERED, Incoming, Stories
from worker.text.terms import Terms
from worker.text.texts import Reviewed, review_documents
from worker.topics.stopwatch import Stopwatch
from worker.topics.tracker import Members, Topics


@without_collections()
def warm_up() -> None:
    with _second_process():
        load_grid()
        kmeans(np.eye(2, dtype=np.float32), 2)  # early, which gives the two processes equal shares
        _read_samples()
    _cluster_samples()


def _read_samples() -> None:
    subjects = ("alpha bravo charlie delta", "echoes foxtrot golfer hotel", "india juliet kilos limas")
    texts = [f"{subject} {subject}. All rights reserved" for subject in subjects]
    texts += [f"{'央行降准。' * 20}{ending}" for ending in ("", "（完）")]
    review_documents([Document("", text=text) for text in texts], ClusterSettings())


def _cluster_samples() -> None:
    """Two windows, the second of which is a step."""
    terms = [_sample(str(number), min(number, 40)) for number in range(70)]  # the last are a large story
    keys, stories, topics = [each.title for each in terms], Stories(), Topics(None)
    incoming = [Incoming(each.title, Document(each.title), 0.0, each) for each in terms]
    stories.count(terms)
    stories.assign(incoming)
    for count in (len(keys) - 1, len(keys)):
        texts = Reviewed(terms[:count], np.arange(count, dtype=np.int32))
        _, numbers = stories.regroup(keys[:count], texts, [], [], 0.0, REMEMBERED)
        stories.describe({}, 0.0)
        documents = [each.document for each in incoming[:count]]
        members = Members(keys[:count], documents, texts, numbers, [0.0] * count)
        topics.step(members, topics.represent(texts, Stopwatch()), 0.0, Stopwatch())


def _sample(title: str, number: int) -> Terms:
    """A text of three letters, each a word. It is not analysed, which would need the kernels for text."""
    letters = np.array([number % 7, 7 + number % 7, 14 + number % 11], np.int64)
    words = (letters + ord("a")).astype("<u2").tobytes()
    ids, spans = (letters + 1) << 40, np.arange(1, 3 * 256, 256, dtype=np.int32)
    return Terms(ids, np.ones(3, np.float32), spans, words, words, 0, "", {}, words, title, False)


class _OnCompiling(event.Listener):  # type: ignore[misc]
    """Starts the second process once a kernel turns out not to be on disk."""

    process: subprocess.Popen[bytes] | None = None

    def on_start(self, _: Any) -> None:
        if self.process is None and THREADS > 1:
            with contextlib.suppress(OSError):
                self.process = subprocess.Popen(
                    [sys.executable, "-P", "-m", __name__],
                    stdin=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                )

    def on_end(self, _: Any) -> None:
        pass


@contextlib.contextmanager
def _second_process() -> Iterator[None]:
    """If it fails, its kernels are simply compiled here."""
    listener = _OnCompiling()
    with event.install_listener("numba:compile", listener):
        yield
    if listener.process:
        listener.process.wait()
        listener.process.communicate()


def _end_with_parent() -> None:
    os.read(0, 1)
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with without_collections():
        _cluster_samples()
    os._exit(0)
