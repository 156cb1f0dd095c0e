"""The neighbour graph, which the map, the choice of K and the outliers all come from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from worker.numeric.affinities import affinities
from worker.numeric.kernels import Flags, Floats, Ints
from worker.numeric.labels import renumbered
from worker.numeric.lsa import unit_rows
from worker.numeric.neighbours import Neighbours, nearest
from worker.numeric.sparse import with_data
from worker.text.terms import Terms
from worker.topics.vectors import Vectors

_PERPLEXITY, _LEAST_PERPLEXITY = 30.0, 2.0
_DOCUMENTS_PER_PERPLEXITY = 22  # a small window has small topics
_NEIGHBOURS_PER_PERPLEXITY = 1.5
_FLOOR = 0.01  # a similarity below this is rounding, not kinship
_FIT = 0.04  # the cosine with some other document, by terms, that a document needs to be in a cluster

_ENCODER_SHARE = 0.4
# Two languages share no terms, so across them the encoder also stands in for the terms' share.
_CROSS_LANGUAGE_SHARE = 0.75
_ENCODER_FIT = 0.45  # the encoder's cosine that counts as much as _FIT
_ORIGIN_DOCUMENTS = 20  # the mean meaning is taken off, as if the window also had this many blank documents


class Graph(NamedTuple):
    p: csr_array  # t-SNE's joint probabilities
    neighbours: Neighbours
    close: Flags  # for each neighbour, whether it is really alike, and not just the least unlike
    tightness: float  # a typical document's cosine, by terms, with one of its nearer neighbours

    def linked(self) -> Flags:
        return np.asarray(np.diff(self.p.indptr) > 0)

    def agreement(self, labels: Ints) -> float:
        """The share of all documents' neighbours that are in their own cluster."""
        indices = self.neighbours.indices
        agreeing = (labels[indices] == labels[:, None]) & (indices >= 0) & (labels[:, None] >= 0)
        return float(agreeing.sum() / max((indices >= 0).sum(), 1))

    def without_strangers(self, labels: Ints) -> Ints:
        """Unassigns each document that is close to no other, and any that this leaves alone in a cluster."""
        fits = np.asarray(self.close.any(axis=1))
        fits[self.neighbours.indices[self.close]] = True
        kept = np.where(fits, labels, -1)
        return renumbered(np.where(np.bincount(kept + 1)[kept + 1] > 1, kept, -1))


def neighbour_graph(
    documents: Sequence[Terms], vectors: Vectors, shared: Floats, lsa_share: float = 0.2
) -> Graph:
    """Similarity is the cosine by terms, with `lsa_share` of it from the LSA. `shared` is the matrix's."""
    perplexity = float(np.clip(len(documents) / _DOCUMENTS_PER_PERPLEXITY, _LEAST_PERPLEXITY, _PERPLEXITY))
    k = round(_NEIGHBOURS_PER_PERPLEXITY * perplexity)
    meanings = _meanings(documents)
    by_terms = 1.0 if meanings is None else 1 - _ENCODER_SHARE
    sparse_share = np.float32(by_terms * (1 - lsa_share))
    queries = unit_rows(vectors.lsa)
    candidates = queries * np.float32(by_terms * lsa_share)
    if meanings is not None:
        asked, offered = _across_languages(meanings, np.array([each.chinese for each in documents]))
        queries, candidates = np.hstack([queries, asked]), np.hstack([candidates, offered])
    sparse = with_data(vectors.tfidf, vectors.tfidf.data * np.sqrt(sparse_share))
    found = nearest(sparse, queries, candidates, k, _FLOOR)

    cosines = (found.similarities - _dots(queries, candidates, found.indices)) / sparse_share
    cosines *= shared[:, None] * shared[found.indices] * (found.indices >= 0)
    close = cosines >= _FIT
    if meanings is not None:
        close |= (_dots(meanings, meanings, found.indices) >= _ENCODER_FIT) & (found.indices >= 0)
    tightness = float(np.median(np.sort(cosines, axis=1)[:, -1 - max(1, k // 9)]))
    return Graph(affinities(found.indices, 1 - found.similarities, perplexity), found, close, tightness)


def _meanings(documents: Sequence[Terms]) -> Floats | None:
    vectors = np.array([each.meaning for each in documents if each.meaning is not None], np.float32)
    return (
        unit_rows(vectors - vectors.sum(axis=0) / (len(vectors) + _ORIGIN_DOCUMENTS))
        if len(vectors)
        else None
    )


def _across_languages(meanings: Floats, chinese: Flags) -> tuple[Floats, Floats]:
    """Vectors whose product is the encoder's cosine times its share for that pair of languages."""
    sides = [side[:, None] for side in (chinese, ~chinese) if side.any()]
    shares = [np.where(side, _ENCODER_SHARE, _CROSS_LANGUAGE_SHARE).astype(np.float32) for side in sides]
    return np.hstack([meanings * side for side in sides]), np.hstack([meanings * share for share in shares])


def _dots(queries: Floats, candidates: Floats, neighbours: Ints) -> Floats:
    """Each query's product with each of its neighbours (n, k), a few rows at a time to bound the memory."""
    parts = [slice(first, first + 64) for first in range(0, len(queries), 64)]
    return np.concatenate([(candidates[neighbours[part]] @ queries[part, :, None])[..., 0] for part in parts])
