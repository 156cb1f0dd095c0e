from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from sklearn.metrics import mutual_info_score

from worker.evaluation.measures import term_scores
from worker.evaluation.scores import theta
from worker.topics.selection import f, f_weights, g

# For each class: its documents with the term, and without it.
tables = st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)).filter(sum), min_size=2, max_size=5)


def f_of(table):
    having, sizes = (
        np.array([[each] for each, _ in table], np.float32),
        np.array([sum(each) for each in table], float),
    )
    return f(csr_array(having), sizes)[0], g(sizes)


@given(tables)
def test_f_is_the_papers_formula(table):
    def pairs(counts):
        return sum(a * b for a, b in combinations(counts, 2)) / max(sum(counts), 1) ** 2

    having, lacking = zip(*table, strict=True)
    sizes = [sum(each) for each in table]
    given_term = (sum(having) * pairs(having) + sum(lacking) * pairs(lacking)) / sum(sizes)
    assert f_of(table)[0] == pytest.approx(pairs(sizes) - given_term, abs=1e-9)


@given(tables | st.builds(lambda a, b: [(a, b), (2 * a, 2 * b)], st.integers(1, 5), st.integers(0, 5)))
def test_f_is_least_exactly_when_term_and_class_are_independent(table):
    independent = all(a * d == b * c for (a, b), (c, d) in combinations(table, 2))
    assert (f_of(table)[0] < 1e-9) == independent


@given(tables | st.builds(lambda a, b: [(a, 0), (0, b)], st.integers(1, 9), st.integers(1, 9)))
def test_f_is_greatest_exactly_when_the_term_determines_the_class(table):
    determines = all(np.count_nonzero(side) <= 1 for side in zip(*table, strict=True))
    value, greatest = f_of(table)
    assert value <= greatest + 1e-9
    assert (value > greatest - 1e-9) == determines


CLASSES = np.repeat(np.arange(4, dtype=np.int32), 100)
ROWS = np.arange(400)
MARKER, EVERYWHERE, RARE = CLASSES == 0, ROWS % 4 == 0, ROWS % 200 == 0
MATRIX = csr_array(np.column_stack([MARKER, EVERYWHERE, RARE]).astype(np.float32))


def test_weights_raise_a_marker_lower_a_common_term_and_leave_a_rare_one():
    marker, everywhere, rare = f_weights(MATRIX, CLASSES, 0.5)
    assert marker > 1.2
    assert everywhere < 0.5
    assert 0.65 < rare <= 1


def test_information_gain_is_the_mutual_information_of_term_and_class():
    expected = [mutual_info_score(CLASSES, each) for each in (MARKER, EVERYWHERE, RARE)]
    assert term_scores("ig", MATRIX, MATRIX, CLASSES) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("measure", ["f", "entropy", "mi"])
def test_a_marker_outscores_a_common_term(measure):
    scores = term_scores(measure, MATRIX, MATRIX, CLASSES)
    assert scores[0] > scores[1]


def test_theta_counts_pairs():
    # Together in both: 1 pair. In the classes only: 1. In the clusters only: 2. In neither: 2.
    assert theta([0, 0, 1, 1], [0, 0, 0, 1]) == pytest.approx((1 / 3 + 2 / 3) / 2)
    assert theta([0, 0, 1, 1], [5, 5, 7, 7]) == 1
    assert theta([0, 0, 0, 1, 1], [0, 0, 1, 2, 2]) == pytest.approx((2 / 2 + 6 / 8) / 2)
