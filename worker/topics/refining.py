"""Corrects the map's borders in term space. Two dimensions cannot put every document beside its like."""

import numpy as np
from scipy.sparse import csr_array

from worker.numeric.kernels import LANES, Floats, Ints, kernel, prange, threaded_kernel
from worker.numeric.sparse import Sparse, by_class, parts

_SMOOTHING = 1.5  # the window's own term distribution, in units of an average cluster's mass
_SHARPNESS = 4.5  # the weight of the terms' evidence against the neighbours' vote
_VOTE_FLOOR = 0.02
_INERTIA = 1.0  # added to the log odds of the cluster that a document was in before

State = tuple[Ints, Floats, Ints]


def refine(tfidf: csr_array, p: csr_array, labels: Ints, before: Ints, rounds: int) -> tuple[Ints, Floats]:
    """Moves each document to the likeliest cluster, and gives the probability of that cluster.

    The likelihood is naive Bayes with the document left out of its own cluster, times the share of
    its neighbours that are there. `before` has the cluster that each document leans to, or −1.
    """
    k = int(labels.max()) + 1
    background = np.bincount(tfidf.indices, tfidf.data, tfidf.shape[1]).astype(np.float32) * np.float32(
        _SMOOTHING / k
    )
    confidence = np.ones(len(labels), np.float32)
    for _ in range(rounds):
        masses = by_class(tfidf, labels, k, confidence).tocsc()
        state = (labels, confidence, before)
        labels, confidence = _reassign(parts(tfidf), parts(p), parts(masses), background, state)
    return labels, confidence


@threaded_kernel
def _reassign(
    rows: Sparse, graph: Sparse, clusters: Sparse, background: Floats, state: State
) -> tuple[Ints, Floats]:
    (weights, terms, row_starts), (masses, owners, term_starts) = rows, clusters
    (links, neighbours, graph_starts), (labels, confidence, before) = graph, state
    n, k, smoothing, one = len(labels), labels.max() + 1, background.sum(), np.float32(1)
    totals, gains = np.zeros(k, np.float32), np.empty(len(masses), np.float32)
    for entry in range(len(masses)):
        totals[owners[entry]] += masses[entry]
    for term in prange(len(background)):
        for entry in range(term_starts[term], term_starts[term + 1]):
            gains[entry] = np.log(one + masses[entry] / background[term])

    moved, certainty = np.empty(n, np.int32), np.empty(n, np.float32)
    for lane in prange(LANES):
        scores, votes = np.empty(k, np.float32), np.empty(k, np.float32)
        for row in range(lane, n, LANES):
            own, length, without = labels[row], np.float32(1e-20), np.float32(0)
            scores[:], votes[:] = 0, 0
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
                votes[labels[neighbours[place]]] += links[place] * confidence[neighbours[place]]
            cast = votes.sum() + 1e-30
            for cluster in range(k):
                mass = totals[cluster] - (length * confidence[row] if cluster == own else 0)
                evidence = scores[cluster] / length - np.log(mass + smoothing)
                leaning = _INERTIA * (cluster == before[row])
                scores[cluster] = (
                    _SHARPNESS * evidence + np.log(votes[cluster] / cast + _VOTE_FLOOR) + leaning
                )
            moved[row], certainty[row] = _likeliest(scores)
    return moved, certainty


@kernel
def _likeliest(scores: Floats) -> tuple[int, float]:
    best, total = int(scores.argmax()), 0.0
    for score in scores:
        total += np.exp(score - scores[best])
    return best, 1 / total
