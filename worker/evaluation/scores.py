"""How well clusters agree with known classes."""

import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score, pair_confusion_matrix

from worker.evaluation.methods import EXPERIMENTS
from worker.model import Document
from worker.numeric.kernels import Ints, all_cores
from worker.settings import ClusterSettings
from worker.text.texts import Texts, review_documents
from worker.topics.pipeline import cluster_terms, distinct, warm_up
from worker.topics.stopwatch import Stopwatch


class Score(NamedTuple):
    method: str
    clusters: int
    theta: float
    ami: float
    ari: float
    seconds: float  # tokenising included


def theta(classes: ArrayLike, clusters: ArrayLike) -> float:
    """The paper's score: how often pairs put together, and pairs kept apart, are right."""
    (neither, clustered_only), (classed_only, both) = pair_confusion_matrix(classes, clusters)
    return float(both / max(both + clustered_only, 1) + neither / max(neither + classed_only, 1)) / 2


def compare(
    documents: Sequence[Document], classes: Sequence[str], settings: ClusterSettings
) -> Iterator[Score]:
    """Scores every method, told the number of clusters. Unassigned documents count as one cluster."""
    Texts(settings).warm_up()
    warm_up()
    started = time.perf_counter()
    terms = review_documents(documents, settings)
    reading = time.perf_counter() - started
    k = settings.clusters or len(set(classes))
    window = distinct(terms)

    @all_cores()
    def run(name: str) -> Ints:
        if name in EXPERIMENTS:
            return EXPERIMENTS[name](window, k)[window.rows]
        return cluster_terms(terms, k if name == "default" else None, Stopwatch()).partition.labels

    for name in ("default, choosing K", "default", *EXPERIMENTS):
        started = time.perf_counter()
        labels = run(name)
        seconds = reading + time.perf_counter() - started
        scores = (each(classes, labels) for each in (theta, adjusted_mutual_info_score, adjusted_rand_score))
        agreement, ami, ari = map(float, scores)
        yield Score(name, int(np.max(labels, initial=-1)) + 1, agreement, ami, ari, seconds)
