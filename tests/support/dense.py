"""Ordinary t-SNE of dense vectors, from the pipeline's parts, to compare with other t-SNE code."""

import numpy as np

from worker.numeric.affinities import affinities
from worker.numeric.kernels import Floats, all_cores
from worker.numeric.largest import largest_in_rows
from worker.numeric.threads import over_rows
from worker.numeric.tsne import Phase, embed

_PERPLEXITY = 30


def euclidean_nearest(points, k):
    """The exact nearest neighbours of dense points, with their squared distances."""
    centred = np.asarray(points - points.mean(axis=0), np.float32)
    squares = np.square(centred).sum(axis=1, keepdims=True)
    # 2·a·b − |b|² ranks the points b as their distance from a does.
    queries, candidates = np.hstack([2 * centred, np.full_like(squares, -1)]), np.hstack([centred, squares])
    indices, products = np.empty((len(points), k), np.int32), np.empty((len(points), k), np.float32)
    columns = candidates.T.copy()

    def search(start, end):
        for rows in np.array_split(np.arange(start, end), -(-(end - start) // 64)):
            scores = queries[rows] @ columns
            scores[np.arange(len(rows)), rows] = -np.inf
            indices[rows], products[rows] = largest_in_rows(scores, k, -3e38)

    over_rows(search, len(points))
    return indices, squares - products


def tsne(vectors: Floats) -> Floats:
    with all_cores():
        p = affinities(*euclidean_nearest(vectors, 3 * _PERPLEXITY), _PERPLEXITY)
        centred = vectors - vectors.mean(axis=0)
        start = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -2:]
        # A larger map has farther to spread, so it gets more iterations and more momentum.
        iterations, momentum = (
            round(130 + 2 * np.sqrt(len(vectors))),
            min(0.95, 0.85 + len(vectors) / 175_000),
        )
        return embed(p, start / (100 * start.std()), [Phase(40, 12.0, 0.5), Phase(iterations, 1.0, momentum)])
