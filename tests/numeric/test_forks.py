import os
import sys

from tests.support.programs import succeed

PROGRAM = """
import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import worker
from tests.support.checker import story

def topics(count):
    return [each.cluster for each in worker.cluster(map(story, range(count))).documents]

here = topics(700)
with ProcessPoolExecutor(2, multiprocessing.get_context("fork")) as pool:
    assert list(pool.map(topics, [700, 700], timeout=200)) == [here, here]
print(len(set(here)))
"""


def test_a_pool_forked_after_clustering_gives_the_same_topics():
    assert int(succeed(sys.executable, "-c", PROGRAM, env=os.environ | {"NUMBA_NUM_THREADS": "2"})) > 1
