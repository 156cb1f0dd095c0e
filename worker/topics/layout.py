"""Where the map starts, afresh or from the last window's, and where unlinked documents go."""

import numpy as np
from scipy.sparse import csr_array

from worker.numeric.kernels import Flags, Floats
from worker.numeric.tsne import embed
from worker.topics.method import Method

_WARM_ITERATIONS = 30
_GATHERING = 5
_WARM_SHARE = 0.5  # of the documents must have a place already
_START_RADIUS = 1e-2
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def draw_map(p: csr_array, topics: Floats, before: Floats, method: Method, seed: int) -> Floats:
    """`before` has each document's last place, or NaN."""
    noise = np.random.default_rng(seed).standard_normal((len(topics), 2), np.float32)
    placed = ~np.isnan(before[:, 0])
    if placed.mean() >= _WARM_SHARE:
        start, known, links = np.nan_to_num(before), placed.astype(np.float32), p[~placed]
        # A newcomer starts among its neighbours. Repeating that gathers a new story's reports in one place.
        for _ in range(_GATHERING):
            pull = links @ known
            start[~placed], known[~placed] = (links @ start) / np.maximum(pull, 1e-20)[:, None], pull > 0
        start[~placed] += _START_RADIUS * noise[~placed]
        return embed(p, start, [method.phases[-1]._replace(iterations=_WARM_ITERATIONS)])
    if method.start != "patent":
        # The first LSA direction is only the average document.
        shape = topics[:, 1:3] - topics[:, 1:3].mean(axis=0)
        noise = shape / max(float(shape.std()), 1e-6) + noise / 10
    return embed(p, _START_RADIUS * noise, method.phases)


def with_rim(points: Floats, linked: Flags) -> Floats:
    """All the documents' places: those that have no neighbour stand in a ring around the map."""
    radius = 1.1 * float(np.hypot(*points.T).max()) if len(points) else 1.0
    angles = np.arange(len(linked)) * _GOLDEN_ANGLE
    result = (radius * np.column_stack([np.cos(angles), np.sin(angles)])).astype(np.float32)
    result[linked] = points
    return np.asarray(result, np.float32)


def aligned(points: Floats, sources: Floats, targets: Floats) -> Floats:
    """The map turned, mirrored and shifted so that `sources` lie as near to `targets` as they can."""
    if not len(sources):
        return points
    origin, destination = sources.mean(axis=0), targets.mean(axis=0)
    left, _, right = np.linalg.svd((sources - origin).T @ (targets - destination))
    return np.asarray((points - origin) @ (left @ right) + destination, np.float32)
