"""Documents of made-up words, whose topics are known, and the demo's sample."""

import itertools
import json
import random
from importlib.resources import files

from worker.model import Document

_serial = itertools.count()


def _word(group, number):
    # The number comes first, so that a topic's words share no prefix.
    return f"{'bcdfghjklmnpqrtvwxyz'[number % 20]}{'aeiou'[number // 20 % 5]}{number // 100}{group}x"


def topic(name, count, seed=0, **fields):
    """Each has 25 words from its topic's 80, and 15 from a stock of 300 that all topics use."""
    rng = random.Random(f"{name} {seed}")
    documents = []
    for _ in range(count):
        words = [_word(name, int(80 * rng.random() ** 2)) for _ in range(25)]
        words += [_word("any", rng.randrange(300)) for _ in range(15)]
        rng.shuffle(words)
        documents.append(Document(f"{name}-{next(_serial)}", text=" ".join(words), **fields))
    return documents


def mixture(seed=0, **counts):
    documents = [each for name, count in counts.items() for each in topic(name, count, seed)]
    random.Random(seed).shuffle(documents)
    return documents


def topic_of(document_id):
    return document_id.partition("-")[0]


def sample():
    """The demo's documents, each id's last version."""
    lines = (files("worker.demo") / "sample.jsonl").read_text(encoding="utf-8").splitlines()
    return [row for row in {row["id"]: row for row in map(json.loads, lines)}.values() if row.get("text")]


def groups(window):
    """The partition, whatever its clusters are called."""
    members = {}
    for each in window.documents:
        members.setdefault(each.cluster, set()).add(each.id)
    return {frozenset(ids) for cluster, ids in members.items() if cluster}
