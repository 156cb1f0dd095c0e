"""What a full archive costs: writing it, holding it, and answering from it through the API.

The titles are real. Ids, links, sources and stories are made up, in a general wire's proportions: 10,000
documents a day, half of them lone.
"""

import contextlib
import itertools
import random
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import httpx
import redis
from msgspec.structs import replace

from tests.benchmarks.report import print_table, timed
from tests.support.archive import filing, placement, story, topic
from tests.support.data import corpus
from tests.support.programs import WIRECLUSTER, server_program
from worker.demo.redis_server import PrivateServer
from worker.model import iso_time
from worker.store.archive.writer import ArchiveLimits, ArchiveWriter
from worker.store.connection.connect import connect
from worker.store.keys import Keys

KEYS = Keys("news")
TYPED = ["台", "台積", "台積電", "中国", "颱風 北京", "的", "ai", "赖清德"]


class Wire:
    """Makes filings whose news time ends now, after `count` documents."""

    def __init__(self, count, each_day):
        self.random = random.Random(0)
        titles = [row["title"] for row in corpus("zhtw-leads")]
        titles += [row["text"][:60] for row in corpus("zh-portals")]
        self.titles = itertools.cycle(self.random.sample(titles, len(titles)))
        self.interval = 86_400 / each_day
        self.time = time.time() - count * self.interval
        self.running = []  # a recent story stands here once for each document, so large ones grow
        self.ids, self.stories = [], set()

    def filing(self, count):
        documents, changed = [], {}
        for _ in range(count):
            joins = self.running and self.random.random() < 0.35
            members = self.random.choice(self.running) if joins else []
            members.append(self._document(members[0].story if members else f"s{len(self.ids):07x}"))
            self.running.append(members)
            documents.append(members[-1])
            if len(members) > 1:
                changed[members[0].story] = members
        del self.running[:-5000]
        self.stories.update(changed)
        stories = [
            story(each, [each[0].title[at : at + 3] for at in range(0, 18, 3)]) for each in changed.values()
        ]
        topics = [topic(f"c{n}", "一个", "话题", "关键", "词语") for n in range(15)]
        return filing(documents, stories, topics=topics)

    def _document(self, story_id):
        self.time += self.interval
        self.ids.append(self.random.randbytes(12).hex())
        site = self.random.randrange(40)
        url = f"https://news{site}.example.org/2027/01/article-{self.random.randbytes(8).hex()}.html"
        made = placement(self.ids[-1], story_id, next(self.titles), time=iso_time(self.time), url=url)
        return replace(made, published=made.time, source=f"第{site}通讯社")


def write(socket, wire, count, limits):
    """The writer's seconds, Redis's, and the bytes written."""
    seconds, commands = timed(ArchiveWriter(socket, KEYS, limits).commands, [wire.filing(count)])
    return (
        seconds,
        timed(socket.ask, *commands)[0],
        sum(len(str(w) if isinstance(w, int) else w) for c in commands for w in c),
    )


@contextlib.contextmanager
def api_of(url):
    command = [*WIRECLUSTER, "view", "--redis", url, "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as view:
        try:
            base = view.stdout.readline().strip() + "api/feeds/news/"
            with httpx.Client(base_url=base, trust_env=False, timeout=60) as client:
                yield lambda path: 1000 * timed(lambda: client.get(path).raise_for_status())[0]
        finally:
            view.terminate()


def p99(times):
    return statistics.quantiles(times, n=100, method="inclusive")[98]


def measure(count, each_day, rounds):
    wire, limits, found = Wire(count, each_day), ArchiveLimits(documents=count), {}
    with (
        tempfile.TemporaryDirectory() as folder,
        PrivateServer(server_program(), Path(folder), ["--appendonly", "no"]) as server,
        connect(server.url) as connection,
        redis.Redis.from_url(server.url) as client,
    ):
        socket, empty = connection.pinned_socket(KEYS), client.info("memory")["used_memory"]
        filling = [write(socket, wire, 2000, limits) for _ in range(count // 2000)]
        found["memory, MB"] = (client.info("memory")["used_memory"] - empty) / 1e6
        found["stories of two or more"] = len(wire.stories)
        with api_of(server.url) as get:
            get("stories")
            for name, ids in (("documents", wire.ids), ("stories", sorted(wire.stories))):
                times = [get(f"{name}/{wire.random.choice(ids)}") for _ in range(5 * rounds)]
                found[f"{name}/ID, p99 ms"] = p99(times)
            found["stories?since=24h, p99 ms"] = p99([get("stories?since=24h") for _ in range(rounds)])
            found["first search of all, ms"] = get("stories?match=央行")
            for name in ("stories", "documents"):
                times = [get(f"{name}?match={words}") for words in TYPED]
                found[f"{name}?match=, median ms"] = statistics.median(times)
                found[f"{name}?match=, slowest ms"] = max(times)
        for options in (["--since", "24h"], ["--since", "24h", "--markdown"], ["--match", "央行"]):
            command = [*WIRECLUSTER, "top", "--redis", server.url, *options]
            found[f"top {' '.join(options)}, ms"] = 1000 * timed(subprocess.check_output, command)[0]
        full = {
            size: [write(socket, wire, size, limits) for _ in range(n)]
            for size, n in ((2000, 5), (200, 20), (1, 128))
        }
    for name, runs in {
        "2,000 while filling": filling,
        **{f"{n:,} when full": r for n, r in full.items()},
    }.items():
        ours, theirs, size = map(statistics.mean, zip(*runs, strict=True))
        found[f"filing {name}: writer + Redis ms, kB"] = (
            f"{1000 * ours:.1f} + {1000 * theirs:.1f}, {size / 1000:.0f}"
        )
    return found


def main(counts=(30_000, 300_000), each_day=10_000, rounds=200):
    results = [measure(count, each_day, rounds) for count in counts]
    rows = [[name, *(each[name] for each in results)] for name in results[0]]
    print_table(["documents archived", *(f"{count:,}" for count in counts)], rows)
