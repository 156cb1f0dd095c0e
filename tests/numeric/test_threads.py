import time
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from worker.numeric.threads import together


@given(st.lists(st.sampled_from([0, 0, 0.001]), max_size=12))
def test_each_job_runs_once_and_the_results_keep_their_order(pauses):
    ran = []

    def job(number):
        time.sleep(pauses[number])
        ran.append(number)
        return number

    assert together(partial(job, number) for number in range(len(pauses))) == sorted(ran)
    assert sorted(ran) == list(range(len(pauses)))


@pytest.mark.parametrize("place", range(4))
def test_a_jobs_error_reaches_the_caller(place):
    with pytest.raises(ZeroDivisionError):
        together(partial(divmod, 1, number - place) for number in range(4))
