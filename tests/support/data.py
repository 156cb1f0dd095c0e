"""Reference data, which belongs to its publishers and is not part of the project."""

import functools
import gzip
import itertools
import json
import math
import os
from pathlib import Path

import pytest

from worker.model import Document
from worker.stories.news_time import published_time

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
SCORED_WINDOW = 2300
CORPORA = ("zh-wire", "zh-sohu", "zh-events", "zh-headlines", "zhtw-leads", "en-bbc", "en-stories")
STORY_WINDOW = 2000
WIRES = ("zh-portals", "zhtw-leads")
STORY_CORPORA = ("zh-timelines", "zh-small", "en-triples", "en-lookalikes", "en-stories")


def data_path(name):
    folder = os.environ.get("WIRECLUSTER_TEST_DATA")
    if not folder:
        pytest.skip("needs the reference data: set WIRECLUSTER_TEST_DATA")
    return Path(folder) / name


@functools.cache
def corpus(name, limit=None):
    """Rows with `id`, `text`, `label`, and sometimes `title` and `published`."""
    with gzip.open(data_path(f"corpora/{name}.jsonl.gz"), "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in itertools.islice(lines, limit)]


def in_time_order(name):
    return sorted(corpus(name), key=lambda row: published_time(row.get("published"), math.inf) or 0)


def labelled_wire(name):
    """A stretch of a general wire, with model-labelled events."""
    labels = json.loads((Path(__file__).parents[1] / "benchmarks/wire_events.json").read_text())[name]
    events = {int(row): event.split()[0] for event in labels["events"] for row in event.split()}
    rows = in_time_order(name)
    return [rows[row] | {"label": events.get(row, str(row))} for row in range(*labels["rows"])]


def dated_documents(rows):
    fields = ("id", "title", "text", "published", "source")
    return [Document(**{name: row[name] for name in fields if name in row}) for row in rows]


def documents(rows):
    return [Document(row["id"], row.get("title", ""), row.get("text", "")) for row in rows]


def ami(rows, window):
    """Of a window against the rows' labels. Unassigned documents count as one cluster."""
    from sklearn.metrics import adjusted_mutual_info_score

    labels = {row["id"]: row["label"] for row in rows}
    pairs = [(labels[each.id], str(each.cluster)) for each in window.documents]
    return adjusted_mutual_info_score(*zip(*pairs, strict=True))


def classes(rows):
    return len({row["label"] for row in rows})
