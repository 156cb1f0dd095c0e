"""Where the map starts, afresh or from the last window's, and where unlinked texts go."""

import numpy as np
from scipy.sparse import csr_array

from worker.numeric.kernels import Floats
from worker.numeric.tsne import Phase, embed

# Exaggeration stays on to the end, which leaves the topics round and apart, as K-means needs them.
_COLD, _WARM = (Phase(30, 12.0, 0.5), Phase(90, 2.7, 0.8)), (Phase(16, 2.7, 0.8),)
_GATHERING = 5  # links across which a place can pass to a newcomer
_WARM_SHARE = 0.5  # of the texts must have a place already, or the old map would only mislead
_START_RADIUS = 1e-2  # far below the distance at which points repel
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def draw_map(p: csr_array, lsa: Floats, before: Floats) -> Floats:
    """The map (m, 2) of the graph `p`, from the last places `before` (m, 2), which are NaN if unknown."""
    noise = np.random.default_rng(0).standard_normal((len(lsa), 2), np.float32)
    placed = ~np.isnan(before[:, 0])
    if placed.mean() >= _WARM_SHARE:
        start, known, links = np.nan_to_num(before), placed.astype(np.float32), p[~placed]
        # A newcomer starts among its neighbours. Repeating that gathers a new story's reports in one place.
        for _ in range(_GATHERING):
            pull = links @ known
            start[~placed], known[~placed] = (links @ start) / np.maximum(pull, 1e-20)[:, None], pull > 0
        start[~placed] += _START_RADIUS * noise[~placed]
        return embed(p, start, _WARM)
    shape = lsa[:, 1:3] - lsa[:, 1:3].mean(axis=0)  # the first direction is only the average text
    return embed(p, _START_RADIUS * (shape / max(float(shape.std()), 1e-6) + noise / 10), _COLD)


def on_rim(points: Floats, beyond: float = 1.1) -> Floats:
    """The map (n, 2), with the texts that have no place in a ring at so many times its radius."""
    placed = ~np.isnan(points[:, 0])
    centre = points[placed].sum(axis=0) / max(placed.sum(), 1)
    radius = beyond * float(np.hypot(*(points[placed] - centre).T).max(initial=0)) or 1.0
    angles, result = np.flatnonzero(~placed) * _GOLDEN_ANGLE, points.copy()
    result[~placed] = centre + radius * np.column_stack([np.cos(angles), np.sin(angles)])
    return result


def aligned(points: Floats, sources: Floats, targets: Floats) -> Floats:
    """The map turned, mirrored and shifted so that `sources` lie as near to `targets` as they can."""
    if not len(sources):
        return points
    origin, destination = sources.mean(axis=0), targets.mean(axis=0)
    left, _, right = np.linalg.svd((sources - origin).T @ (targets - destination))
    return np.asarray((points - origin) @ (left @ right) + destination, np.float32)
