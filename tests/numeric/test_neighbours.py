import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from sklearn.datasets import make_blobs
from sklearn.neighbors import NearestNeighbors

from worker.numeric.lsa import lsa, unit_rows
from worker.numeric.neighbours import EXACT_UP_TO, Neighbours, Similarity, nearest


def similarity(terms, dense, floor):
    return Similarity(csr_array(terms), 1.0, dense, dense, floor)


@given(st.integers(1, 300), st.integers(1, 20), st.floats(0, 1), st.integers(0, 1000))
def test_the_neighbours_are_the_most_similar_among_ties_and_however_the_rows_came(n, k, share, seed):
    rng, old = np.random.default_rng(seed), int(share * n)
    terms = (rng.random((n, 12)) < 0.2).astype(np.float32)
    dense = rng.integers(-1, 2, (n, 3)).astype(np.float32)
    everything = terms @ terms.T + dense @ dense.T
    np.fill_diagonal(everything, 0)
    known = nearest(Neighbours.blank(0, k), similarity(terms[:old], dense[:old], 0.5))
    found = nearest(known, similarity(terms, dense, 0.5))
    for row, (indices, similarities) in enumerate(zip(*found, strict=True)):
        taken = indices[indices >= 0]
        assert len(set(taken)) == len(taken)
        assert np.array_equal(everything[row, taken], similarities[indices >= 0])
        if row >= old or (known.indices[row] >= 0).all():
            assert sorted(everything[row, taken]) == sorted(everything[row][everything[row] > 0.5])[-k:]


def recall(found, dense):
    right = NearestNeighbors(n_neighbors=found.indices.shape[1]).fit(dense).kneighbors(return_distance=False)
    return np.mean([np.isin(theirs, ours).mean() for ours, theirs in zip(found.indices, right, strict=True)])


def blobs(count):
    dense = unit_rows(make_blobs(count, 24, centers=12, cluster_std=4, random_state=0)[0])
    return np.zeros((count, 1), np.float32), dense


def test_a_large_window_still_finds_nearly_all_neighbours():
    terms, dense = blobs(3 * EXACT_UP_TO)
    assert recall(nearest(Neighbours.blank(0, 10), similarity(terms, dense, 0)), dense) > 0.95


def test_a_sliding_window_keeps_most_neighbours():
    (terms, dense), found = blobs(1500), Neighbours.blank(0, 20)
    for first in range(0, 600, 100):
        found = found.of(np.arange(len(found.indices)) >= 100)
        found = nearest(found, similarity(terms[first : first + 1000], dense[first : first + 1000], 0))
    assert recall(found, dense[500:]) > 0.85


def test_lsa_gives_the_leading_singular_directions_scaled_by_their_squares():
    rng = np.random.default_rng(0)
    matrix = (rng.random((300, 8)) @ rng.random((8, 500)) + rng.normal(0, 0.01, (300, 500))).astype(
        np.float32
    )
    left, values, _ = np.linalg.svd(matrix, full_matrices=False)
    axes, ours = lsa(csr_array(matrix))
    assert np.allclose(axes.project(csr_array(matrix[:5])), ours[:5], rtol=1e-3, atol=0.5)
    assert np.allclose(np.abs(ours[:, :3]), np.abs(left[:, :3] * values[:3] ** 2), rtol=0.02, atol=0.5)
