"""The memory of one worker with many feeds. WIRECLUSTER_BASELINE may name another checkout to compare."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import redis

from tests.benchmarks.report import print_table
from tests.support.checker import in_window, key
from tests.support.data import corpus
from tests.support.programs import ROOT, server_program
from tests.support.workers import eventually
from worker.demo.redis_server import PrivateServer

DOCUMENTS = 200


def megabytes(checkout, feeds):
    """PSS counts a shared page once, as a container's limit does. RSS counts it for every process."""
    names, rows = [f"desk{number}" for number in range(feeds)], corpus("zh-sohu")
    with tempfile.TemporaryDirectory() as folder, PrivateServer(server_program(), Path(folder)) as server:
        client = redis.Redis.from_url(server.url)
        with client.pipeline(transaction=False) as pipeline:
            for number in range(feeds * DOCUMENTS):
                row = rows[number % len(rows)]
                fields = {name: row[name] for name in ("id", "title", "text") if name in row}
                pipeline.xadd(key("in", names[number // DOCUMENTS]), fields)
            pipeline.execute()
        command = [sys.executable, "-m", "worker", "run", "--redis", server.url, "--metrics", "off"]
        worker = psutil.Popen(
            [*command, "--feed", ",".join(names)],
            cwd=checkout,
            env=os.environ | {"PYTHONPATH": str(checkout)},
            stderr=subprocess.DEVNULL,
        )
        try:
            for name in names:
                eventually(lambda name=name: len(in_window(client, name)) == DOCUMENTS, seconds=600)
            sizes = [each.memory_full_info() for each in (worker, *worker.children(recursive=True))]
        finally:
            worker.terminate()
            worker.wait()
    return len(sizes), sum(each.pss for each in sizes) // 10**6, sum(each.rss for each in sizes) // 10**6


def main(feeds=30):
    checkouts = {"this checkout": ROOT, "the baseline": os.environ.get("WIRECLUSTER_BASELINE")}
    for checkout in filter(None, checkouts.values()):
        megabytes(checkout, 1)  # compiles the kernels, which is not what is measured
    print_table(
        (f"{feeds} feeds of {DOCUMENTS} documents", "processes", "summed PSS, MB", "summed RSS, MB"),
        [(name, *megabytes(checkout, feeds)) for name, checkout in checkouts.items() if checkout],
    )
