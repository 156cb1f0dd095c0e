"""Runs the benchmarks that are named, or all of them. Each is a module with a `main`."""

import os
import platform
import subprocess
import sys

from worker.numeric.kernels import THREADS

BENCHMARKS = (
    *("quality", "papers", "stories", "streams", "reprints", "encoder"),
    *(
        "speed",
        "steps",
        "tsne",
        "scale",
        "compiling",
        "feeds",
        "feed",
        "archive",
        "memory",
        "page",
        "endurance",
    ),
)

if __name__ == "__main__":
    names = sys.argv[1:] or BENCHMARKS
    if unknown := set(names) - set(BENCHMARKS):
        sys.exit(f"no benchmark {', '.join(unknown)}: choose from {', '.join(BENCHMARKS)}")
    if not os.environ.get("WIRECLUSTER_TEST_DATA"):
        sys.exit("the benchmarks need the reference corpora: set WIRECLUSTER_TEST_DATA")
    print(f"Python {platform.python_version()} on {platform.machine()}, {THREADS} cores")
    for name in names:
        print(f"\n## {name}\n", flush=True)
        # Each in a new process, so that none inherits another's heap and thread pools.
        subprocess.run(
            [sys.executable, "-c", f"from tests.benchmarks.{name} import main; main()"], check=True
        )
