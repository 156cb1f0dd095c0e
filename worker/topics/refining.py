"""Corrects the map's borders in term space. Two dimensions cannot put every text beside its like."""

import numpy as np
from scipy.sparse import csr_array

from worker.numeric.kernels import Flags, Floats, Ints, Longs, kernel, leaf
from worker.numeric.logarithm import logarithm
from worker.numeric.sparse import MOST_DENSE, Sparse, by_class, compact, parts, product
from worker.numeric.threads import over_rows

_SMOOTHING = 1.2  # the window's own term distribution, in units of an average topic's mass
_SHARPNESS = 3.5  # the weight of the terms' evidence against the neighbours' vote
_VOTE_FLOOR = 0.02  # so that terms can outvote all the neighbours
_INERTIA = 0.6  # added to the log odds of the topic that a text was in before
SURE = 0.95  # a text with this probability is not looked at again; one with less than 1 − SURE has none
_JOB_ROWS = 1000  # fewer are not worth another thread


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
    entries, all_lengths, logs = parts(tfidf), tfidf.sum(axis=1)[:, None] + 1e-20, np.empty_like(masses)
    for _ in range(rounds):
        held, lengths, votes = beliefs[rows], all_lengths[rows], product(p, beliefs, rows)
        evidence = product(tfidf, np.log(masses, out=logs), rows)
        over_rows(_leave_out, len(rows), entries, rows, masses, held, evidence, least=_JOB_ROWS)
        odds = _SHARPNESS * (
            evidence / lengths - np.log(np.ones(len(masses), np.float32) @ masses - lengths * held + 1e-6)
        )
        odds += np.log(votes / (votes.sum(axis=1, keepdims=True) + 1e-30) + _VOTE_FLOOR)
        odds += _INERTIA * (leaning[rows, None] == np.arange(k))
        likely = np.exp(odds - odds.max(axis=1, keepdims=True))
        likely /= likely.sum(axis=1, keepdims=True)
        likely *= likely >= np.minimum(likely.max(axis=1, keepdims=True), 1 - SURE)
        _move(entries, rows, likely - held, masses)
        beliefs[rows] = likely
        rows = rows[likely.max(axis=1) < SURE]
    return beliefs.argmax(axis=1).astype(np.int32), beliefs.max(axis=1)


@kernel
def _leave_out(
    first: int, last: int, texts: Sparse, rows: Longs, masses: Floats, held: Floats, evidence: Floats
) -> None:
    """Takes out of the evidence (rows, k) what each of these texts has itself added to the masses."""
    data, columns, starts = texts
    for row in range(first, last):
        start, end = starts[rows[row]], starts[rows[row] + 1]
        weights, terms, whole = data[start:end], columns[start:end], np.empty(end - start, np.float32)
        for topic in range(held.shape[1]):
            if held[row, topic]:
                share = held[row, topic]
                for i in range(len(terms)):
                    whole[i] = masses[np.uint32(terms[i]), topic]
                total = np.float32(0)
                for i in range(len(terms)):
                    total += weights[i] * logarithm(np.float32(1) - weights[i] * share / whole[i])
                evidence[row, topic] += total


@leaf
def _move(texts: Sparse, rows: Longs, changes: Floats, masses: Floats) -> None:
    """Brings the masses (terms, k) into line with changes (rows, k) in these texts' probabilities."""
    weights, terms, starts = texts
    for row in range(len(rows)):
        for topic in range(changes.shape[1]):
            if changes[row, topic]:
                for entry in range(np.uint64(starts[rows[row]]), np.uint64(starts[rows[row] + 1])):
                    masses[np.uint32(terms[entry]), topic] += weights[entry] * changes[row, topic]
