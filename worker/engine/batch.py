"""Documents as one window, with no stream around them."""

import time
from collections.abc import Sequence

from worker.engine.collector import without_collections
from worker.engine.engine import Engine
from worker.engine.protocol import Received
from worker.model import Document, Window
from worker.settings import ClusterSettings


def cluster_documents(documents: Sequence[Document], settings: ClusterSettings) -> Window:
    engine = Engine(settings)
    now = time.time()
    with without_collections():
        engine.read({document.id: Received(document, now) for document in documents})
        return engine.recluster([document.id for document in documents], now).window
