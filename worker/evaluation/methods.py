"""The experiments: the two sources' methods, and ours with a stage left out, from the pipeline's stages."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.sparse import csr_array
from sklearn.cluster import KMeans

from worker.evaluation.measures import Measure, term_scores
from worker.numeric.kernels import Ints
from worker.numeric.kmeans import kmeans
from worker.numeric.labels import no_labels
from worker.numeric.lsa import lsa
from worker.numeric.sparse import unit, weigh, with_data
from worker.numeric.tsne import Phase, embed
from worker.text.texts import Reviewed
from worker.topics.graph import Graph, extended
from worker.topics.partition import Linked, cut, partition
from worker.topics.placing import Partition
from worker.topics.represent import distinct, represent
from worker.topics.stopwatch import Stopwatch
from worker.topics.vectors import Intake, provisional_classes, take_in, unselected, vectors_of
from worker.topics.vocabulary import Vocabulary

_PAPER_KEEPS = 0.1  # of the words; the paper does not say how many it kept
# The patent's learning rate of 100 is for a gradient with the factor of 4.
_PATENT_PHASES = (Phase(250, 1.0, 0.5, 400.0), Phase(750, 1.0, 0.8, 400.0))


def _without_selection(reviewed: Reviewed, k: int) -> Ints:
    space = represent(reviewed, None, Stopwatch(), learn=unselected)
    n = len(space.texts)
    return partition(space, np.arange(n, dtype=np.int32), k, Partition.blank(n), Stopwatch()).labels[
        space.rows
    ]


def _without_tsne(reviewed: Reviewed, k: int) -> Ints:
    space = represent(reviewed, None, Stopwatch())
    linked, labels = Linked.of(space), no_labels(len(space.texts))
    if len(linked.rows):
        labels[linked.rows] = cut(linked, linked.lsa, Partition.blank(len(linked.rows)), k)[0]
    return np.where(space.graph.fits, labels, -1)[space.rows]


def _plain(reviewed: Reviewed) -> tuple[Intake, csr_array, csr_array, Ints]:
    """The distinct texts, their counts, the sources' tf·log(n/nᵢ) of words, and each document's text."""
    vocabulary, (row_of, rows) = Vocabulary(), distinct(reviewed.terms, reviewed.fullest, [])
    intake = take_in(vocabulary, list(row_of), np.zeros(len(row_of), bool))
    counts = with_data(intake.tf, np.square(intake.tf.data))
    weights = np.log(len(row_of) / vocabulary.frequencies) * intake.is_word * intake.shared
    return intake, counts, weigh(counts, weights.astype(np.float32)), rows


def _paper(measure: Measure, reviewed: Reviewed, k: int) -> Ints:
    """K-means on the words that the measure scores highest."""
    intake, counts, tfidf, rows = _plain(reviewed)
    words, labels = np.flatnonzero(intake.is_word & intake.shared), no_labels(counts.shape[0])
    scores = term_scores(measure, counts[:, words], tfidf[:, words], provisional_classes(lsa(tfidf)[1]))
    best = words[np.argsort(-scores, kind="stable")[: int(np.ceil(_PAPER_KEEPS * len(words)))]]
    kept = unit(tfidf[:, best])
    if (having := kept.sum(axis=1) > 0).any():
        labels[having] = KMeans(min(k, having.sum()), n_init=4, random_state=0).fit_predict(kept[having])
    return labels[rows]


def _patent(reviewed: Reviewed, k: int) -> Ints:
    """K-means from the patent's start, on a t-SNE map from a small random one."""
    intake, _, tfidf, rows = _plain(reviewed)
    vectors, labels = (
        vectors_of(intake, unselected(intake))._replace(tfidf=tfidf),
        no_labels(tfidf.shape[0]),
    )
    graph = extended(Graph.blank(len(labels)), vectors, lsa_share=0)
    if (linked := graph.linked()).any():
        start = np.random.default_rng(0).standard_normal((linked.sum(), 2), np.float32) / np.float32(100)
        points = embed(graph.p()[linked][:, linked], start, _PATENT_PHASES)
        labels[linked] = kmeans(points, k, starts=0, patent=True)
    return labels[rows]


# Each is told the number of topics, and gives each document's, or −1.
EXPERIMENTS: dict[str, Callable[[Reviewed, int], Ints]] = {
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
