import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs

from worker.numeric.kmeans import kmeans, patent_start


def squared_error(points, labels):
    return sum(
        np.square(points[labels == each] - points[labels == each].mean(axis=0)).sum() for each in set(labels)
    )


@pytest.mark.parametrize("dimensions", [2, 16])
def test_the_error_is_as_low_as_scikit_learns(dimensions):
    points, _ = make_blobs(1500, dimensions, centers=9, random_state=0)
    best = KMeans(9, n_init=10, random_state=0).fit(points).inertia_
    assert squared_error(points, kmeans(points, 9, 0, starts=10, patent=True)) < 1.02 * best


def test_the_patents_start_takes_the_largest_summed_distance_and_no_point_twice():
    points = np.random.default_rng(0).normal(size=(30, 2)).astype(np.float32)
    centres, left = [points.mean(axis=0)], list(points)
    for _ in range(12):
        farthest = np.argmax([np.linalg.norm(centres - each, axis=1).sum() for each in left])
        centres.append(left.pop(farthest))
    assert np.array_equal(points[patent_start(points, 12)], centres[1:])


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=30), st.integers(1, 40))
def test_equal_points_share_a_label_and_labels_have_no_gap(points, k):
    labels = kmeans(np.array(points, np.float32), k, 0, starts=2, patent=True).tolist()
    assert len(set(zip(points, labels, strict=True))) == len(set(points))
    assert set(labels) == set(range(max(labels) + 1))
    assert max(labels) < k
