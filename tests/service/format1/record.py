"""Made keys.json: what the first release, commit d234f7d, stored for these invented documents.

To make it again: python -m tests.service.format1.record FOLDER, where FOLDER is a checkout of that commit.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import redis

from tests.support.checker import TOPICS, key, updates
from tests.support.programs import server_program
from tests.support.workers import eventually
from worker.demo.redis_server import PrivateServer

KEYS = Path(__file__).with_name("keys.json")
WINDOW = ("--window", "40")


def report(number):
    """Its words are shuffled, or they would pass for a source's boilerplate."""
    topic, words = list(TOPICS.items())[number % len(TOPICS)]
    text = " ".join(random.Random(number).sample([*words.split(), f"w{number}x", f"w{number}y"], 8))
    return {"id": f"d{number}", "title": f"{topic} w{number}z", "text": text}


FIRST = [
    *map(report, range(20)),  # these expire
    report(100) | {"id": "killed", "version": 1},
    report(101) | {"id": "withheld", "version": 1},
    {"id": "rejected", "title": "flood 岚江水位回落", "embargo": "2020-01-01T08:00"},
    {"id": "rejected, then killed", "title": "flood 岚江大堤决口", "embargo": "2020-01-01T08:00"},
]
SECOND = [
    *(report(number) | {"source": "云洲通讯社"} for number in range(20, 58)),
    {"title": "青岚港新码头启用", "text": "青岚港新码头今日启用，首艘货轮靠岸。", "version": 1.5},
    report(102) | {"id": "released", "embargo": "2020-01-01T08:00:00+08:00"},
    {"id": "embargoed", "title": "rates sealed decision", "embargo": "2999-01-01T00:00:00Z"},
    {"id": "killed", "version": 2, "status": "canceled"},
    {"id": "withheld", "status": "withheld"},
    {"id": "rejected, then killed", "status": "canceled"},
]
# No window has these yet.
LAST = [
    {"id": "d57", "status": "canceled"},
    report(56) | {"title": "flood report mended"},
    report(58),
    report(59),
]


def record(checkout):
    with tempfile.TemporaryDirectory() as folder, PrivateServer(server_program(), Path(folder)) as server:
        client = redis.Redis.from_url(server.url, decode_responses=True)
        run = [sys.executable, "-m", "worker", "run", "--redis", server.url, "--metrics", "off", *WINDOW]
        place = {"cwd": checkout, "env": os.environ | {"PYTHONPATH": checkout}}
        for entries in (FIRST, SECOND, LAST):
            for fields in entries:
                client.xadd(key("in"), fields)
            if entries is not LAST:
                subprocess.run([*run, "--drain"], check=True, **place)
        with subprocess.Popen([*run, "--max-wait", "600"], **place) as worker:
            eventually(lambda: updates(redis.Redis.from_url(server.url))[-1]["type"] == "arrival")
            worker.terminate()
        stored = {name: client.xrange(key(name)) for name in ("in", "updates", "metrics", "rejected")}
        stored |= {"state": client.hgetall(key("state")), "snapshot": client.get(key("snapshot"))}
        stored["entries added"] = client.xinfo_stream(key("in"))["entries-added"]
        KEYS.write_text(json.dumps(stored, ensure_ascii=False, indent=0) + "\n")


def restore(client):
    stored = json.loads(KEYS.read_text())
    for name in ("in", "updates", "metrics", "rejected"):
        for id_, fields in stored[name]:
            client.xadd(key(name), fields, id=id_)
    client.hset(key("state"), mapping=stored["state"])
    client.set(key("snapshot"), stored["snapshot"])
    last, added = stored["in"][-1][0], stored["entries added"]
    client.execute_command("XSETID", key("in"), last, "ENTRIESADDED", added)
    client.xgroup_create(key("in"), "wirecluster", last, entries_read=added)


if __name__ == "__main__":
    record(sys.argv[1])
