"""A worker's start with no kernel compiled, and with all. WIRECLUSTER_BASELINE may name another checkout."""

import os
import subprocess
import sys
import tempfile

from tests.benchmarks.live import live
from tests.benchmarks.report import print_table, timed
from tests.support.programs import ROOT


def _start_seconds(checkout, kernels):
    """Until `run --drain` has published one document and left."""
    with live() as feed:
        feed.send([{"id": "1", "text": "央行降准"}])
        command = [sys.executable, "-m", "worker", "run", "--redis", feed.url, "--metrics", "off", "--drain"]
        environment = os.environ | {"PYTHONPATH": str(checkout), "NUMBA_CACHE_DIR": kernels}
        return timed(
            lambda: subprocess.run(command, cwd=checkout, env=environment, capture_output=True, check=True)
        )[0]


def main():
    table = []
    for name, checkout in {"this": ROOT, "baseline": os.environ.get("WIRECLUSTER_BASELINE")}.items():
        if checkout:
            with tempfile.TemporaryDirectory() as kernels:
                first, later = (_start_seconds(checkout, kernels) for _ in range(2))
            table.append((name, first, later, first - later))
    print_table(("checkout", "first start", "a later start", "compiling"), table)
