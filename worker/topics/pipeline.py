"""One window, from its documents' terms to its clusters. Every interface comes through here."""

import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from worker.model import Document
from worker.numeric.kernels import Flags, Floats, Ints, all_cores
from worker.numeric.labels import lookup, no_labels
from worker.numeric.sparse import class_means, weigh, with_data
from worker.text.analyser import Analyser, Terms
from worker.text.texts import Reviewed, review
from worker.topics.features import features
from worker.topics.graph import neighbour_graph
from worker.topics.keywords import keywords
from worker.topics.layout import draw_map, with_rim
from worker.topics.matrix import term_matrix
from worker.topics.method import DEFAULT, Method
from worker.topics.partition import Evidence, partition
from worker.topics.profiles import Profiles
from worker.topics.representatives import in_title_order, representatives

_STORY_COPIES = 0.005  # the share of a window at which the copies of one text are a story by themselves


class Prior(NamedTuple):
    """What the last window said of each document: its cluster or −1, and its place or NaN."""

    labels: Ints
    points: Floats


class Clustering(NamedTuple):
    labels: Ints  # −1 for a document that fits no cluster
    confidence: Floats
    points: Floats
    originals: Ints  # the first copy of each document's text, which is mostly itself
    keywords: list[list[str]]
    representatives: list[Ints]
    profiles: Profiles
    quality: float
    stages: dict[str, float]


class _Stopwatch:
    def __init__(self) -> None:
        self.stages: dict[str, float] = {}
        self._last = time.perf_counter()

    def lap(self, stage: str) -> None:
        now = time.perf_counter()
        self.stages[stage], self._last = now - self._last, now


def cluster_terms(
    reviewed: Reviewed,
    k: int | None,
    method: Method = DEFAULT,
    prior: Prior | None = None,
    seed: int = 0,
) -> Clustering:
    """Clusters the distinct texts, in an order that depends on their content alone. Copies follow."""
    documents, n = reviewed.terms, len(reviewed.terms)
    if not n:
        nothing = np.empty((0, 2), np.float32)
        return Clustering(
            no_labels(0), nothing[:, 0], nothing, no_labels(0), [], [], Profiles.from_gists([]), 0.0, {}
        )
    prior = prior or Prior(no_labels(n), np.full((n, 2), np.nan, np.float32))
    watch = _Stopwatch()
    fullest = sorted(
        set(reviewed.fullest.tolist()), key=lambda i: (-len(documents[i].letters), documents[i].digest)
    )
    numbers = np.empty(n, np.int32)
    numbers[fullest] = np.arange(len(fullest))
    texts = numbers[reviewed.fullest]
    first = np.unique(texts, return_index=True)[1].astype(np.int32)

    with all_cores():
        distinct = [documents[i] for i in fullest]
        earlier = Prior(prior.labels[first], prior.points[first])
        result = _cluster_distinct(
            distinct, np.bincount(texts) >= max(2, _STORY_COPIES * n), k, method, earlier, seed, watch
        )
    return result._replace(
        labels=result.labels[texts],
        confidence=result.confidence[texts],
        points=result.points[texts],
        originals=first[texts],
        representatives=[first[rows] for rows in result.representatives],
    )


def _cluster_distinct(
    documents: Sequence[Terms],
    repeated: Flags,
    k: int | None,
    method: Method,
    prior: Prior,
    seed: int,
    watch: _Stopwatch,
) -> Clustering:
    n = len(documents)
    # Reprints and an encoder can make a cluster of texts that share no word, and it will need keywords.
    matrix = term_matrix(documents, repeated | (documents[0].meaning is not None))
    words = weigh(with_data(matrix.counts, np.sqrt(matrix.counts.data)), matrix.is_word.astype(np.float32))
    watch.lap("matrix")
    vectors = features(matrix, method, seed)
    watch.lap("selection")
    graph = neighbour_graph(documents, vectors, method.lsa_share, seed)
    watch.lap("neighbours")

    labels, confidence, linked = no_labels(n), np.zeros(n, np.float32), graph.linked()
    points = np.empty((0, 2), np.float32)
    if linked.any():
        evidence = Evidence(
            vectors.topics, vectors.topics, graph.p, vectors.tfidf, words, prior.labels, graph.tightness
        ).of(linked)
        if method.space == "map":
            evidence = evidence._replace(
                points=draw_map(evidence.p, evidence.topics, prior.points[linked], method, seed)
            )
        points = evidence.points[:, :2]
        watch.lap("tsne")
        labels[linked], confidence[linked] = partition(evidence, k, method, seed)
    if method.graph:
        labels = graph.without_strangers(labels)
    # A text that is like no other is still a story if it is much reprinted.
    lone = np.flatnonzero(repeated & (labels < 0) & (words.sum(axis=1) > 0))[
        : k and max(0, k - labels.max() - 1)
    ]
    labels[lone], confidence[lone] = labels.max() + 1 + np.arange(len(lone)), 1
    watch.lap("kmeans")

    names = keywords(documents, matrix, words, labels)
    named = np.array([bool(each) for each in names], bool)
    labels = lookup(np.where(named, np.cumsum(named) - 1, -1), labels)
    confidence[labels < 0] = 0
    names = list(filter(None, names))
    titles = [each.title for each in documents]
    central = representatives(titles, names, vectors.topics, confidence * vectors.shared, labels)
    names = [in_title_order(each, titles[rows[0]]) for each, rows in zip(names, central, strict=True)]
    profiles = Profiles(matrix.ids, vectors.weights, class_means(vectors.tfidf, labels, len(central)))
    quality = graph.agreement(labels)
    watch.lap("keywords")
    places = with_rim(points, linked)
    return Clustering(
        labels,
        confidence,
        places,
        no_labels(0),
        names,
        central,
        profiles,
        quality,
        watch.stages,
    )


def warm_up(analyser: Analyser) -> None:
    """Compiles or loads the kernels, so that the first real window is as quick as the rest."""
    # Enough distinct texts for t-SNE to take its grid.
    texts = [Document(str(i), text=f"a{i % 7} b{i % 11} c{i % 23} 新闻") for i in range(1600)]
    terms = analyser.analyse(texts, encoded=False)
    cluster_terms(review(terms[:20]), None)
    cluster_terms(review(terms), 2).profiles.assign(terms[:1])
