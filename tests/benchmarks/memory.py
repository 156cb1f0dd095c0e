"""All that Redis holds for one feed, after a real worker with default settings has filled its archive.

We have too few real documents, so they come round again with their Chinese characters exchanged for others.
Each round is then new news, with the same stories in it.
"""

import itertools
import random
import tempfile
import time
from pathlib import Path

import redis

from tests.benchmarks.report import print_table
from tests.support.data import corpus
from tests.support.programs import WIRECLUSTER, server_program, succeed
from worker import Document, send
from worker.demo.redis_server import PrivateServer
from worker.model import iso_time
from worker.store.keys import Keys

BATCH = 50_000
INTERVAL_SECONDS = 8.64  # 10,000 a day


def documents(count):
    rng, start = random.Random(0), time.time() - count * INTERVAL_SECONDS
    rows = sorted(corpus("zhtw-leads"), key=lambda row: row["published"]) + corpus("zh-portals")
    texts = [(row.get("title", ""), row.get("text", "")[:200]) for row in rows]
    characters = sorted({ord(each) for pair in texts for each in "".join(pair) if "一" <= each <= "鿿"})
    exchange = {}
    for number in range(count):
        if number and number % len(texts) == 0:
            exchange = dict(zip(characters, rng.sample(characters, len(characters)), strict=True))
        site = rng.randrange(40)
        yield Document(
            rng.randbytes(12).hex(),
            *(each.translate(exchange) for each in texts[number % len(texts)]),
            published=iso_time(start + number * INTERVAL_SECONDS),
            source=f"第{site}通讯社",
            url=f"https://news{site}.example.org/2027/01/article-{rng.randbytes(8).hex()}.html",
        )


def main(count=300_000):
    with (
        tempfile.TemporaryDirectory() as folder,
        PrivateServer(server_program(), Path(folder), ["--appendonly", "no"]) as server,
        redis.Redis.from_url(server.url) as client,
    ):
        source = documents(count)
        while batch := list(itertools.islice(source, BATCH)):
            send(batch, server.url)
            succeed(*WIRECLUSTER, "run", "--redis", server.url, "--drain", "--metrics", "off")
        assert client.hlen(Keys("news").documents) > 0.99 * count, "the archive did not fill"
        keys = client.keys()
        sizes = {key.decode().split("}:")[1]: client.memory_usage(key, samples=0) for key in keys}
        sizes["all of Redis"] = client.info("memory")["used_memory"]
    rows = [(name, f"{size / 1e6:.1f}") for name, size in sorted(sizes.items()) if size > 100_000]
    print_table([f"after {count:,} documents", "MB"], rows)
