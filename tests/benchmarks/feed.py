"""`feed` on zh-sohu, beside a bare pipelined redis-py loop over the same file. Both are whole processes."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import redis

from tests.support.data import data_path
from tests.support.programs import WIRECLUSTER, server_program
from worker.demo.redis_server import PrivateServer
from worker.store.keys import Keys

ROUNDS = 5

BARE_LOOP = """
import gzip, json, sys
import redis

path, url, key = sys.argv[1:]
pipeline = redis.Redis.from_url(url).pipeline(transaction=False)
with gzip.open(path, "rb") as lines:
    for number, line in enumerate(lines, 1):
        row = json.loads(line)
        pipeline.xadd(key, {"id": row["id"], "text": row["text"]})
        if number % 500 == 0:
            pipeline.execute()
pipeline.execute()
"""


def main():
    path, key = data_path("corpora/zh-sohu.jsonl.gz"), Keys("news").input
    with tempfile.TemporaryDirectory() as folder, PrivateServer(server_program(), Path(folder)) as server:
        client = redis.Redis.from_url(server.url)
        commands = {
            "bare redis-py loop": [sys.executable, "-c", BARE_LOOP, path, server.url, key],
            "wirecluster feed": [*WIRECLUSTER, "feed", path, "--redis", server.url],
        }
        seconds = {name: [] for name in commands}
        counts = set()
        for _ in range(ROUNDS):
            for name, command in commands.items():
                client.flushall()
                start = time.perf_counter()
                subprocess.run(command, check=True, capture_output=True)
                seconds[name].append(time.perf_counter() - start)
                counts.add(client.xlen(key))
    (count,) = counts  # or the two did not do the same work
    bare, ours = medians = [statistics.median(each) for each in seconds.values()]
    print(f"Sending zh-sohu, {count:,} documents, median of {ROUNDS} runs")
    for name, median in zip(commands, medians, strict=True):
        print(f"  {name:20}{median:6.2f} s{count / median:10,.0f} documents a second")
    print(f"  feed is {bare / ours:.2f}x as fast")


if __name__ == "__main__":
    main()
