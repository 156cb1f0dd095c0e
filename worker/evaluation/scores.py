"""How well clusters agree with known classes."""

import dataclasses
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import ArrayLike
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score, pair_confusion_matrix

from worker.engine.batch import cluster_documents
from worker.engine.engine import Engine
from worker.evaluation.methods import EXPERIMENTS
from worker.evaluation.story_scores import b_cubed
from worker.model import Document
from worker.numeric.kernels import Ints, all_cores
from worker.settings import MAX_CLUSTERS, ClusterSettings
from worker.text.texts import review_documents


class Score(NamedTuple):
    method: str
    clusters: int
    theta: float
    ami: float
    ari: float
    seconds: float  # tokenising included
    stories_f1: float | None = None  # B-cubed, for a method that also finds stories


def theta(classes: ArrayLike, clusters: ArrayLike) -> float:
    """The paper's score: how often pairs put together, and pairs kept apart, are right."""
    (neither, clustered_only), (classed_only, both) = pair_confusion_matrix(classes, clusters)
    return float(both / max(both + clustered_only, 1) + neither / max(neither + classed_only, 1)) / 2


def compare(
    documents: Sequence[Document], classes: Sequence[str], settings: ClusterSettings
) -> Iterator[Score]:
    """Scores every method. Unassigned documents count as one cluster."""

    def score(method: str, labels: Ints, seconds: float) -> Score:
        scores = (each(classes, labels) for each in (theta, adjusted_mutual_info_score, adjusted_rand_score))
        agreement, ami, ari = map(float, scores)
        return Score(method, int(labels.max()) + 1, agreement, ami, ari, seconds)

    Engine(settings).warm_up()
    k = settings.clusters or min(len(set(classes)), MAX_CLUSTERS)
    numbered = [replace(document, id=str(row)) for row, document in enumerate(documents)]
    for method, count in (("default, choosing K", None), ("default", k)):
        window = cluster_documents(numbered, dataclasses.replace(settings, clusters=count))
        label_of: dict[str | None, int] = {each.id: label for label, each in enumerate(window.clusters)}
        labels = np.array([label_of.get(each.cluster, -1) for each in window.documents], np.int32)
        stories = b_cubed(classes, [str(each.story) for each in window.documents])
        yield score(method, labels, window.metrics.seconds)._replace(stories_f1=stories)

    started = time.perf_counter()
    texts = review_documents(documents, settings)
    reading = time.perf_counter() - started
    for method, experiment in EXPERIMENTS.items():
        started = time.perf_counter()
        with all_cores():
            labels = experiment(texts, k)
        yield score(method, labels, reading + time.perf_counter() - started)
