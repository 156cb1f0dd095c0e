import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from sklearn.datasets import make_blobs
from sklearn.neighbors import NearestNeighbors

from worker.numeric.lsa import lsa, random_basis, unit_rows
from worker.numeric.neighbours import EXACT_UP_TO, nearest


@given(st.integers(1, 300), st.integers(1, 20), st.integers(0, 1000))
def test_the_neighbours_are_the_most_similar_even_among_ties(n, k, seed):
    rng = np.random.default_rng(seed)
    terms, dense = (
        (rng.random((n, 12)) < 0.2).astype(np.float32),
        rng.integers(-1, 2, (n, 3)).astype(np.float32),
    )
    everything = terms @ terms.T + dense @ dense.T
    np.fill_diagonal(everything, 0)
    found = nearest(csr_array(terms), dense, dense, k, 0.5, 0)
    for row, (indices, similarities) in enumerate(zip(*found, strict=True)):
        taken = indices[indices >= 0]
        assert len(set(taken)) == len(taken)
        assert np.array_equal(everything[row, taken], similarities[: len(taken)])
        assert sorted(everything[row, taken]) == sorted(everything[row][everything[row] > 0.5])[-k:]


def test_a_large_window_still_finds_nearly_all_neighbours():
    dense = unit_rows(make_blobs(3 * EXACT_UP_TO, 24, centers=12, cluster_std=4, random_state=0)[0])
    found = nearest(csr_array((len(dense), 1), dtype=np.float32), dense, dense, 10, 0, 0).indices
    right = NearestNeighbors(n_neighbors=10).fit(dense).kneighbors(return_distance=False)
    assert np.mean([len(set(ours) & set(theirs)) for ours, theirs in zip(found, right, strict=True)]) > 9.5


def test_lsa_gives_the_leading_singular_directions_scaled_by_their_squares():
    rng = np.random.default_rng(0)
    matrix = (rng.random((300, 8)) @ rng.random((8, 500)) + rng.normal(0, 0.01, (300, 500))).astype(
        np.float32
    )
    left, values, _ = np.linalg.svd(matrix, full_matrices=False)
    ours = lsa(csr_array(matrix), random_basis(300, 0), 3)
    assert np.allclose(np.abs(ours[:, :3]), np.abs(left[:, :3] * values[:3] ** 2), rtol=0.02, atol=0.5)
