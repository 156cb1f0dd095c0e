"""A worker's first start, with no kernel on disk."""

import os
import sys

from tests.support.programs import succeed
from worker.numeric.kernels import THREADS

PROGRAM = """
from numba.core import event

from tests.support.replay import replay
from tests.support.data import documents
from tests.support.synthetic import sample
from worker.engine.warming import warm_up
from worker.stories.kinship import _link

warm_up()
with event.install_recorder("numba:compile") as compiled:
    list(replay(documents(sample())))
print(_link.stats.cache_hits.total(), *{each.data["dispatcher"].__name__ for _, each in compiled.buffer})
"""


def test_a_second_process_compiles_some_kernels_and_no_window_has_to_compile_any(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    assert succeed(sys.executable, "-c", PROGRAM, env=environment).split() == ["1" if THREADS > 1 else "0"]
