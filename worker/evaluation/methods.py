"""The experiments: the two sources' methods, and ours with a stage left out, from the pipeline's stages."""

from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.cluster import KMeans

from worker.evaluation.measures import Measure, term_scores
from worker.numeric.kernels import Ints
from worker.numeric.kmeans import kmeans
from worker.numeric.labels import no_labels
from worker.numeric.lsa import lsa, random_basis
from worker.numeric.sparse import weigh
from worker.numeric.tsne import Phase, embed
from worker.topics.graph import neighbour_graph
from worker.topics.matrix import TermMatrix, term_matrix
from worker.topics.partition import Linked, Prior, Space, cut, partition
from worker.topics.pipeline import Distinct, represent
from worker.topics.stopwatch import Stopwatch
from worker.topics.vectors import Vectors, provisional_classes, weighted

_PAPER_KEEPS = 0.1  # of the words; the paper does not say how many it kept
# The patent's learning rate of 100 is for a gradient with the factor of 4.
_PATENT_PHASES = (Phase(250, 1.0, 0.5, 400.0), Phase(750, 1.0, 0.8, 400.0))


def _without_selection(window: Distinct, k: int) -> Ints:
    matrix = term_matrix(window.texts, window.copied)
    vectors = weighted(matrix, matrix.idf())
    space = Space(matrix, vectors, neighbour_graph(window.texts, vectors, matrix.shared()), window.copied)
    return partition(space, k, Prior.blank(len(window.texts)), Stopwatch()).labels


def _without_tsne(window: Distinct, k: int) -> Ints:
    space, labels = represent(window, Stopwatch()), no_labels(len(window.texts))
    if (rows := space.graph.linked()).any():
        linked = Linked.of(space)
        labels[rows] = cut(linked, linked.lsa, labels[rows], k)[0]
    return space.graph.without_strangers(labels)


def _plain(matrix: TermMatrix) -> Vectors:
    """The sources' tf·log(n/nᵢ) of whole words."""
    n = matrix.counts.shape[0]
    weights = (np.log(n / matrix.frequencies) * matrix.is_word).astype(np.float32)
    tfidf = weigh(matrix.counts, weights)
    return Vectors(weights, tfidf, lsa(tfidf, random_basis(n), 2))


def _paper(measure: Measure, window: Distinct, k: int) -> Ints:
    """K-means on the words that the measure scores highest."""
    matrix, labels = term_matrix(window.texts, window.copied), no_labels(len(window.texts))
    every = _plain(matrix)
    scores = term_scores(measure, matrix.counts, every.tfidf, provisional_classes(every.lsa))
    best = np.argsort(np.where(matrix.is_word, -scores, np.inf), kind="stable")
    kept = np.zeros(len(scores), np.float32)
    kept[best[: int(np.ceil(_PAPER_KEEPS * matrix.is_word.sum()))]] = 1
    tfidf = weigh(matrix.counts, every.weights * kept)
    if (rows := tfidf.sum(axis=1) > 0).any():
        labels[rows] = KMeans(min(k, rows.sum()), n_init=4, random_state=0).fit_predict(tfidf[rows])
    return labels


def _patent(window: Distinct, k: int) -> Ints:
    """K-means from the patent's start, on a t-SNE map from a small random one."""
    matrix, labels = term_matrix(window.texts, window.copied), no_labels(len(window.texts))
    graph = neighbour_graph(window.texts, _plain(matrix), matrix.shared(), lsa_share=0)
    if (rows := graph.linked()).any():
        start = np.random.default_rng(0).standard_normal((rows.sum(), 2), np.float32) / 100
        labels[rows] = kmeans(embed(graph.p[rows][:, rows], start, _PATENT_PHASES), k, starts=0, patent=True)
    return labels


# Each is told the number of topics, and gives each distinct text's, or −1.
EXPERIMENTS: dict[str, Callable[[Distinct, int], Ints]] = {
    "default without selection": _without_selection,
    "default without t-SNE": _without_tsne,
    "paper: term frequency": partial(_paper, "tf"),
    "paper: TF-IDF": partial(_paper, "tfidf"),
    "paper: entropy": partial(_paper, "entropy"),
    "paper: information gain": partial(_paper, "ig"),
    "paper: mutual information": partial(_paper, "mi"),
    "paper: f": partial(_paper, "f"),
    "patent": _patent,
}
