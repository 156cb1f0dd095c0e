import numpy as np
import pytest

from worker.topics.surges import surging


@pytest.mark.parametrize(("last_share", "expected"), [(0.0, True), (0.03, False)], ids=["new", "known"])
def test_a_burst_of_one_step_ago_surges_only_for_a_topic_that_is_new(last_share, expected):
    labels = np.zeros(2000, np.int32)
    labels[1700:1760] = 1
    assert surging(labels, 200, 2000, np.array([0.97, last_share]), np.zeros(2, bool)).tolist() == [
        False,
        expected,
    ]
