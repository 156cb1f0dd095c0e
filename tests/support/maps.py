"""Plain NumPy and scikit-learn references for judging a t-SNE map."""

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.manifold._t_sne import _joint_probabilities_nn
from sklearn.neighbors import NearestNeighbors


def exact_affinities(vectors, perplexity=30):
    graph = NearestNeighbors(n_neighbors=3 * perplexity).fit(vectors).kneighbors_graph(mode="distance")
    graph.data **= 2
    return _joint_probabilities_nn(graph, perplexity, 0)


def kl_divergence(p, points):
    points, p = np.asarray(points, np.float64), p.tocoo()
    blocks = (points[start : start + 1000] for start in range(0, len(points), 1000))
    z = sum((1 / (1 + cdist(block, points, "sqeuclidean"))).sum() for block in blocks) - len(points)
    q = 1 / (1 + np.square(points[p.row] - points[p.col]).sum(axis=1)) / z
    return float(p.data @ np.log(np.maximum(p.data, 1e-30) / q))


def plain_gradient(p, points, exaggeration):
    points = points.astype(np.float64)
    w = 1 / (1 + cdist(points, points, "sqeuclidean"))
    np.fill_diagonal(w, 0)
    pull = (exaggeration * p.toarray() - w / w.sum()) * w
    return pull.sum(axis=1)[:, None] * points - pull @ points


def neighbour_recall(vectors, points, k=10):
    high, low = (NearestNeighbors(n_neighbors=k).fit(each).kneighbors_graph() for each in (vectors, points))
    return high.multiply(low).sum() / high.sum()
