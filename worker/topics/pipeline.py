"""One window, from its documents' terms to its topics, in three steps: represent, partition, describe."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from worker.model import Document
from worker.numeric.kernels import Flags, Ints, all_cores
from worker.numeric.labels import lookup, no_labels, renumbered
from worker.numeric.lsa import unit_rows
from worker.numeric.sparse import class_means
from worker.settings import ClusterSettings
from worker.text.terms import Terms
from worker.text.texts import Reviewed, review_documents
from worker.topics.gathering import drawn_together, one_topic_each
from worker.topics.graph import neighbour_graph
from worker.topics.keywords import keywords
from worker.topics.matrix import term_matrix
from worker.topics.partition import Partition, Prior, Space, partition
from worker.topics.profiles import Profiles
from worker.topics.representatives import in_title_order, representatives
from worker.topics.stopwatch import Stopwatch
from worker.topics.vectors import selected, weighted

_MUCH_COPIED = 0.005  # the share of a window at which the copies of one text are a topic by themselves


class Distinct(NamedTuple):
    """A window's n texts without their copies, in an order that depends on their content alone."""

    texts: list[Terms]
    rows: Ints  # (documents,) each document's text
    copied: Flags  # (n,) whether it is much reprinted


class Clustering(NamedTuple):
    partition: Partition
    keywords: list[list[str]]
    representatives: list[Ints]
    profiles: Profiles
    quality: float


def distinct(reviewed: Reviewed) -> Distinct:
    terms, fullest = reviewed
    order = sorted(set(fullest.tolist()), key=lambda i: (-len(terms[i].words), terms[i].digest))
    rows = np.empty(len(terms), np.int32)
    rows[order] = np.arange(len(order))
    copied = np.bincount(rows[fullest]) >= max(2, _MUCH_COPIED * len(terms))
    return Distinct([terms[i] for i in order], rows[fullest], copied)


def cluster_terms(
    reviewed: Reviewed,
    k: int | None,
    watch: Stopwatch,
    prior: Prior | None = None,
    stories: Ints | None = None,
) -> Clustering:
    """Clusters the distinct texts. Copies follow them."""
    n = len(reviewed.terms)
    if not n:
        nothing = np.empty((0, 2), np.float32)
        return Clustering(
            Partition(no_labels(0), nothing[:, 0], nothing), [], [], Profiles.from_gists([]), 0.0
        )
    window, prior = distinct(reviewed), prior or Prior.blank(n)
    first = np.unique(window.rows, return_index=True)[1].astype(np.int32)
    with all_cores():
        space = represent(window, watch)
        parts = partition(space, k, Prior(prior.labels[first], prior.points[first]), watch)
        if stories is not None:
            numbers = np.unique(stories[first], return_inverse=True)[1]
            labels, confidence = one_topic_each(numbers, parts.labels, parts.confidence)
            points = drawn_together(numbers, parts.points, confidence * (labels == parts.labels))
            parts = Partition(renumbered(labels), confidence, points)
        result = describe(window.texts, space, parts)
    watch.lap("keywords")
    return result._replace(
        partition=Partition(*(each[window.rows] for each in result.partition)),
        representatives=[first[rows] for rows in result.representatives],
    )


def represent(window: Distinct, watch: Stopwatch) -> Space:
    """Each text's vectors, and its neighbours."""
    matrix = term_matrix(window.texts, window.copied)
    watch.lap("matrix")
    vectors = selected(matrix, weighted(matrix, matrix.idf()))
    watch.lap("selection")
    graph = neighbour_graph(window.texts, vectors, matrix.shared())
    watch.lap("neighbours")
    return Space(matrix, vectors, graph, window.copied)


def describe(texts: Sequence[Terms], space: Space, parts: Partition) -> Clustering:
    """Each topic's keywords and central texts. A topic with no word to name it is dissolved."""
    matrix, vectors, graph, _ = space
    names = keywords(texts, matrix, parts.labels)
    named = np.array([bool(each) for each in names], bool)
    labels = lookup(np.where(named, np.cumsum(named) - 1, -1), parts.labels)
    confidence = np.where(labels < 0, 0, parts.confidence)
    names, titles = list(filter(None, names)), [each.title for each in texts]
    central = representatives(titles, names, unit_rows(vectors.lsa), confidence * matrix.shared(), labels)
    names = [in_title_order(each, titles[rows[0]]) for each, rows in zip(names, central, strict=True)]
    profiles = Profiles(matrix.ids, vectors.weights, class_means(vectors.tfidf, labels, len(central)))
    parts = Partition(labels, confidence, parts.points)
    return Clustering(parts, names, central, profiles, graph.agreement(labels))


def warm_up() -> None:
    """Compiles or loads the kernels, so that the first real window is as quick as the rest."""
    # Enough distinct texts for t-SNE to take its grid.
    texts = [Document(str(i), text=f"a{i % 7} b{i % 11} c{i % 23} 新闻") for i in range(1600)]
    few, all_ = (review_documents(each, ClusterSettings()) for each in (texts[:20], texts))
    cluster_terms(few, None, Stopwatch())
    cluster_terms(all_, 2, Stopwatch()).profiles.assign(few.terms[:1])
