"""Ordinary t-SNE of dense vectors, from the pipeline's parts, to compare with other t-SNE code."""

import numpy as np

from worker.numeric.affinities import affinities
from worker.numeric.kernels import Floats, all_cores
from worker.numeric.neighbours import euclidean_nearest
from worker.numeric.tsne import Phase, embed

_PERPLEXITY = 30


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
