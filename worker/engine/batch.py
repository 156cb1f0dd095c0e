"""Documents as one window, with no stream around them."""

import gc
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from worker.engine.engine import Engine
from worker.engine.protocol import Received
from worker.model import Document, Window
from worker.settings import ClusterSettings


def cluster_documents(documents: Sequence[Document], settings: ClusterSettings) -> Window:
    engine = Engine(settings)
    now = time.time()
    with _without_collections():
        engine.read({document.id: Received(document, now) for document in documents})
        return engine.recluster([document.id for document in documents], now).window


@contextmanager
def _without_collections() -> Iterator[None]:
    """A window leaves little garbage in cycles, and a search for it reads the caller's whole heap."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
