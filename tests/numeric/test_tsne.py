import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.manifold import TSNE

from tests.support.dense import euclidean_nearest, tsne
from tests.support.maps import exact_affinities, kl_divergence, neighbour_recall, plain_gradient
from worker.numeric.affinities import affinities
from worker.numeric.repulsion import _repel_exactly, repulsion_jobs
from worker.numeric.tsne import Phase, embed, gradient


def relative_error(found, right):
    return np.linalg.norm(found - right) / np.linalg.norm(right)


def problem(n, radius):
    rng = np.random.default_rng(n)
    p = affinities(*euclidean_nearest(rng.normal(size=(n, 8)), 30), 10)
    return p, (radius * rng.normal(size=(n, 2))).astype(np.float32)


@pytest.mark.parametrize(("n", "tolerance"), [(200, 1e-4), (2500, 0.02)], ids=["exact", "grid"])
@pytest.mark.parametrize("exaggeration", [1.0, 12.0])
def test_the_gradient_is_the_plain_one(n, tolerance, exaggeration):
    p, points = problem(n, 3)
    assert (
        relative_error(gradient(p, points, exaggeration), plain_gradient(p, points, exaggeration)) < tolerance
    )


@pytest.mark.parametrize("radius", [0.01, 1, 8])
def test_the_grid_repels_as_the_exact_sum_does(radius):
    _, points = problem(4000, radius)
    exact, grid = np.empty_like(points), np.empty_like(points)
    (on_grid,) = repulsion_jobs(points, grid)
    assert on_grid() == pytest.approx(_repel_exactly(0, len(points), *points.T.copy(), exact), rel=2e-3)
    assert 0 < relative_error(grid, exact) < 0.05


def test_the_affinities_are_scikit_learns():
    vectors = np.random.default_rng(0).normal(size=(400, 10))
    ours = affinities(*euclidean_nearest(vectors, 90), 30)
    assert relative_error(ours.toarray(), exact_affinities(vectors).toarray()) < 1e-3


@pytest.mark.parametrize("n", [500, 1797])
def test_the_map_is_as_good_as_scikit_learns(n):
    vectors = load_digits().data[:n].astype(np.float32)
    p, ours, theirs = exact_affinities(vectors), tsne(vectors), TSNE(random_state=0).fit_transform(vectors)
    shuffled = np.random.default_rng(0).permutation(ours)
    assert kl_divergence(p, ours) < 1.1 * kl_divergence(p, theirs) < kl_divergence(p, shuffled)
    assert (
        neighbour_recall(vectors, ours)
        > neighbour_recall(vectors, theirs) - 0.02
        > neighbour_recall(vectors, shuffled)
    )


def test_a_loose_graph_keeps_a_shape_under_exaggeration():
    p, points = problem(600, 0.01)
    assert len(np.unique(embed(p, points + 5, [Phase(300, 12.0, 0.5)]), axis=0)) == 600
