"""Documents through an Engine, window by window, without Redis."""

from worker.engine.engine import Engine
from worker.engine.protocol import Received
from worker.settings import ClusterSettings

NOW = 1_800_000_000  # in 2027, after every corpus


def replay(documents, window=2000, step=200, engine=None):
    """Yields the provisional assignments of each step's documents, and the window that follows."""
    engine = engine or Engine(ClusterSettings())
    keys = []
    for start in range(0, len(documents), step):
        new = {each.id: Received(each, NOW + start) for each in documents[start : start + step]}
        engine.read(new)
        provisional = engine.assign(list(new))
        keys += new
        engine.forget(keys[:-window])
        del keys[:-window]
        yield provisional, engine.recluster(keys, now=NOW + start).window


def clusters_of(window):
    return {each.id: each.cluster for each in window.documents}
