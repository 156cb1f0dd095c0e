"""Corrects the map's borders in term space. Two dimensions cannot put every document beside its like."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from worker.numeric.kernels import Floats, Ints, kernel
from worker.numeric.sparse import Sparse, by_class, parts
from worker.numeric.threads import over_rows

_SMOOTHING = 1.5  # the window's own term distribution, in units of an average cluster's mass
_SHARPNESS = 4.5  # the weight of the terms' evidence against the neighbours' vote
_VOTE_FLOOR = 0.02
_INERTIA = 1.0  # added to the log odds of the cluster that a document was in before

Beliefs = tuple[Ints, Floats]  # each text's topic, and the probability of it
Model = tuple[
    Sparse, Floats, Floats, Floats
]  # masses by term, their gains, the background, each topic's mass


def refine(tfidf: csr_array, p: csr_array, labels: Ints, before: Ints, rounds: int) -> Beliefs:
    """Moves each text to the likeliest topic, and gives the probability of that topic. All arrays are (n,).

    The likelihood is naive Bayes with the text left out of its own topic, times the share of its
    neighbours that are there. `before` has the topic that each text leans to, or −1.
    """
    n, k = len(labels), int(labels.max()) + 1
    background = tfidf.sum(axis=0) * np.float32(_SMOOTHING / k) + np.float32(1e-20)
    confidence = np.ones(n, np.float32)
    for _ in range(rounds):
        masses = by_class(tfidf, labels, k, confidence).tocsc()
        gains = np.log1p(masses.data / np.repeat(background, np.diff(masses.indptr)))
        model = (parts(masses), gains, background, masses.sum(axis=1))
        odds = np.zeros((n, k), np.float32)
        over_rows(_log_odds, n, parts(tfidf), parts(p), model, (labels, confidence), odds)
        odds[np.arange(n), before] += _INERTIA * (before >= 0)
        labels, confidence = odds.argmax(axis=1).astype(np.int32), softmax(odds, axis=1).max(axis=1)
    return labels, confidence


@kernel
def _log_odds(
    first: int, last: int, rows: Sparse, graph: Sparse, model: Model, beliefs: Beliefs, odds: Floats
) -> None:
    (weights, terms, row_starts), (links, neighbours, graph_starts) = rows, graph
    ((masses, owners, term_starts), gains, background, totals), (labels, confidence) = model, beliefs
    smoothing, votes, one = 0.0, np.zeros(len(totals), np.float32), np.float32(1)
    for term in range(len(background)):
        smoothing += background[term]
    for row in range(first, last):
        scores, own, length, without, cast = odds[row], labels[row], np.float32(1e-20), np.float32(0), 1e-30
        for entry in range(row_starts[row], row_starts[row + 1]):
            term, weight, mass = terms[entry], weights[entry], np.float32(0)
            for place in range(np.uint64(term_starts[term]), np.uint64(term_starts[term + 1])):
                scores[np.uint32(owners[place])] += weight * gains[place]
                mass += masses[place] * (owners[place] == own)
            without += weight * np.log(
                one + max(mass - weight * confidence[row], np.float32(0)) / background[term]
            )
            length += weight
        scores[own] = without
        for place in range(graph_starts[row], graph_starts[row + 1]):
            vote = links[place] * confidence[neighbours[place]]
            votes[labels[neighbours[place]]] += vote
            cast += vote
        for topic in range(len(totals)):
            total = totals[topic] - (length * confidence[row] if topic == own else 0)
            evidence = scores[topic] / length - np.log(total + smoothing)
            scores[topic] = _SHARPNESS * evidence + np.log(votes[topic] / cast + _VOTE_FLOOR)
            votes[topic] = 0
