"""The kernels that stand in for a library's function give what it gives."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from worker.numeric.logarithm import logarithm
from worker.numeric.sparse import product, strongest


def sparse(rng, rows, columns):
    """Some rows are empty, and some are full."""
    present = rng.random((rows, columns)) < rng.choice([0, 0.1, 0.6, 1], (rows, 1))
    return (present * rng.random((rows, columns))).astype(np.float32)


@given(st.floats(2**-60, 2**60, width=32))
def test_the_logarithm_is_right_to_six_digits(number):
    assert np.isclose(logarithm(np.float32(number)), np.log(number), rtol=1e-6, atol=1e-9)


@given(st.integers(1, 40), st.integers(1, 30), st.integers(1, 70), st.integers(0, 1000))
def test_a_product_of_chosen_rows_is_those_rows_of_the_product(n, inner, width, seed):
    rng = np.random.default_rng(seed)
    matrix, dense, rows = sparse(rng, n, inner), rng.random((inner, width), np.float32), rng.choice(n, n // 2)
    assert np.allclose(product(csr_array(matrix), dense, rows), (matrix @ dense)[rows], rtol=1e-5)


@given(st.sampled_from([0, 1, 7, 1100]), st.integers(1, 100), st.integers(1, 12), st.integers(0, 1000))
def test_each_row_keeps_its_strongest_entries_at_unit_length(n, columns, count, seed):
    rng = np.random.default_rng(seed)
    matrix, weights = sparse(rng, n, columns), rng.integers(0, 3, columns).astype(np.float32)
    weighed = matrix * weights
    best = np.sort(weighed, axis=1)[:, -count:]
    found = strongest(csr_array(matrix), weights, count)
    assert found.data.all()
    kept = found.toarray() * np.linalg.norm(best, axis=1, keepdims=True)
    assert np.allclose(np.sort(kept, axis=1)[:, -count:], best, rtol=1e-5)
    assert np.allclose(kept, weighed * (kept > 0), rtol=1e-5)
