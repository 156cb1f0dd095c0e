"""Corrects the map's borders in term space. Two dimensions cannot put every text beside its like."""

import numpy as np
from scipy.sparse import csr_array

from worker.numeric.kernels import Flags, Floats, Ints, kernel
from worker.numeric.sparse import MOST_DENSE, Sparse, by_class, compact, parts, product
from worker.numeric.threads import over_rows

_SMOOTHING = 1.2  # the window's own term distribution, in units of an average topic's mass
_SHARPNESS = 3.5  # the weight of the terms' evidence against the neighbours' vote
_VOTE_FLOOR = 0.02  # so that terms can outvote all the neighbours
_INERTIA = 0.6  # added to the log odds of the topic that a text was in before
SURE = 0.95  # a text with this probability is not looked at again; one with less than 1 − SURE has none


def refine(
    tfidf: csr_array, p: csr_array, labels: Ints, leaning: Ints, doubtful: Flags, rounds: int
) -> tuple[Ints, Floats]:
    """Each text's likeliest topic, and the probability of that. All arrays are (n,).

    The likelihood is naive Bayes with the text left out, times the share of its neighbours that are in the
    topic. A text counts in each topic by its probability, so an early mistake does not harden.
    Only `doubtful` texts can move. `leaning` has the topic that each was in before, or −1.
    """
    k, rows = int(labels.max()) + 1, np.flatnonzero(doubtful)
    tfidf = compact(tfidf, MOST_DENSE // k)[0]
    beliefs = np.eye(k, dtype=np.float32)[labels]
    masses = by_class(tfidf, labels, k).T.toarray(order="C")
    masses += (masses @ np.full(k, _SMOOTHING / k, np.float32))[:, None]
    for _ in range(rounds):
        texts, held, votes = tfidf[rows], beliefs[rows], product(p[rows], beliefs)
        lengths = texts.sum(axis=1)[:, None] + 1e-20
        evidence = product(texts, np.log(masses))
        over_rows(_leave_out, len(rows), parts(texts), masses, held, evidence)
        odds = _SHARPNESS * (
            evidence / lengths - np.log(np.ones(len(masses), np.float32) @ masses - lengths * held + 1e-6)
        )
        odds += np.log(votes / (votes.sum(axis=1, keepdims=True) + 1e-30) + _VOTE_FLOOR)
        odds += _INERTIA * (leaning[rows, None] == np.arange(k))
        likely = np.exp(odds - odds.max(axis=1, keepdims=True))
        likely /= likely.sum(axis=1, keepdims=True)
        likely *= likely >= np.minimum(likely.max(axis=1, keepdims=True), 1 - SURE)
        masses += texts.T @ (likely - held)
        beliefs[rows] = likely
        rows = rows[likely.max(axis=1) < SURE]
    return beliefs.argmax(axis=1).astype(np.int32), beliefs.max(axis=1)


@kernel
def _leave_out(first: int, last: int, rows: Sparse, masses: Floats, held: Floats, evidence: Floats) -> None:
    """Takes out of the evidence (rows, k) what each row has itself added to the masses (terms, k)."""
    weights, terms, starts = rows
    for row in range(first, last):
        for topic in range(held.shape[1]):
            if held[row, topic]:
                for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                    own = weights[entry] * held[row, topic] / masses[np.uint32(terms[entry]), topic]
                    evidence[row, topic] += weights[entry] * np.log(np.float32(1) - own)
