"""The neighbour graph, which the map, the choice of K and the outliers all come from."""

from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from worker.numeric.affinities import affinities
from worker.numeric.kernels import Flags, Floats, Ints
from worker.numeric.neighbours import Neighbours, Similarity, nearest
from worker.topics.vectors import Vectors

_PERPLEXITY, _LEAST_PERPLEXITY = 30.0, 2.0
_TEXTS_PER_PERPLEXITY = 22  # a small window has small topics
_NEIGHBOURS_PER_PERPLEXITY = 1.5  # the usual 3 costs twice as much, and gives the same topics
_LSA_SHARE = 0.2  # of the similarity. It links short texts that share a subject but no word
_FLOOR = 0.01  # a similarity below this is rounding, not kinship
_FIT = 0.04  # the cosine with some other text, by terms, that a text needs to be in a topic

_ENCODER_SHARE = 0.4  # more helps headlines, and harms articles
# Two languages share no terms, so across them the encoder also stands in for the terms' share.
_CROSS_LANGUAGE_SHARE = 0.75
_ENCODER_FIT = 0.45  # the encoder's cosine that counts as much as _FIT


class Graph(NamedTuple):
    """Of n texts."""

    neighbours: Neighbours
    fits: Flags  # (n,) whether some neighbour is really alike, and not just the least unlike
    kinship: Floats  # (n,) the cosine, by terms, with one of its nearer neighbours when it came

    @classmethod
    def blank(cls, texts: int) -> Self:
        """A graph with no text yet, whose lists have the length that suits a window of so many."""
        perplexity = np.clip(texts / _TEXTS_PER_PERPLEXITY, _LEAST_PERPLEXITY, _PERPLEXITY)
        k = round(_NEIGHBOURS_PER_PERPLEXITY * perplexity)
        return cls(Neighbours.blank(0, k), np.empty(0, bool), np.empty(0, np.float32))

    def of(self, kept: Flags) -> "Graph":
        return Graph(self.neighbours.of(kept), self.fits[kept], self.kinship[kept])

    def linked(self) -> Flags:
        return np.asarray((self.neighbours.indices >= 0).any(axis=1))

    def inward(self, first: int, recent: int) -> int:
        """How many of the texts from `first` on have most of their neighbours' weight from `recent` on."""
        indices, similarities = self.neighbours.indices[first:], self.neighbours.similarities[first:]
        return int((np.where(indices >= recent, similarities, -similarities).sum(axis=1) > 0).sum())

    def p(self) -> csr_array:
        """t-SNE's joint probabilities (n, n)."""
        indices, similarities = self.neighbours
        return affinities(indices, 1 - similarities, indices.shape[1] / _NEIGHBOURS_PER_PERPLEXITY)

    def agreement(self, labels: Ints) -> float:
        """The share of all texts' neighbours that are in their own topic."""
        indices = self.neighbours.indices
        agreeing = (np.append(labels, -1).take(indices) == labels[:, None])[labels >= 0]
        return int(np.count_nonzero(agreeing)) / max(int(np.count_nonzero(indices >= 0)), 1)


def extended(graph: Graph, vectors: Vectors, lsa_share: float = _LSA_SHARE) -> Graph:
    """The graph of all the vectors' texts, given that of the first of them."""
    similarity, old = _similarity(vectors, lsa_share), len(graph.fits)
    neighbours = nearest(graph.neighbours, similarity)
    indices, similarities = neighbours.indices[old:], neighbours.similarities[old:]
    cosines = (
        similarities - _dots(similarity.queries[old:], similarity.candidates, indices)
    ) / similarity.share
    cosines *= vectors.share[old:, None] * vectors.share[indices] * (indices >= 0)
    close = cosines >= _FIT
    if vectors.meanings.size:
        close |= (_dots(vectors.meanings[old:], vectors.meanings, indices) >= _ENCODER_FIT) & (indices >= 0)
    fits = np.append(graph.fits, close.any(axis=1))
    fits[indices[close]] = True
    kinship = np.sort(cosines, axis=1)[:, -1 - max(1, indices.shape[1] // 9)]
    return Graph(neighbours, fits, np.append(graph.kinship, kinship))


def _similarity(vectors: Vectors, lsa_share: float) -> Similarity:
    """The cosines by terms, in the LSA and by meaning, each with its share."""
    by_terms = 1 - _ENCODER_SHARE if vectors.meanings.size else 1.0
    queries, candidates = vectors.lsa, vectors.lsa * (by_terms * lsa_share)
    if vectors.meanings.size:
        # A text asks only in its own language's columns, and answers in each with that pair's share.
        sides = [side[:, None] for side in (vectors.chinese, ~vectors.chinese) if side.any()]
        shares = [np.where(side, _ENCODER_SHARE, _CROSS_LANGUAGE_SHARE).astype(np.float32) for side in sides]
        queries = np.hstack([queries, *(vectors.meanings * side for side in sides)])
        candidates = np.hstack([candidates, *(vectors.meanings * share for share in shares)])
    return Similarity(vectors.tfidf, by_terms * (1 - lsa_share), queries, candidates, _FLOOR)


def _dots(queries: Floats, candidates: Floats, neighbours: Ints) -> Floats:
    """Each query's product with each of its neighbours (q, k), a few rows at a time to bound the memory."""
    parts = [slice(first, first + 64) for first in range(0, len(queries) + 1, 64)]
    return np.concatenate([(candidates[neighbours[part]] @ queries[part, :, None])[..., 0] for part in parts])
