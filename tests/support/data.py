"""Reference data, which belongs to its publishers and is not part of the project."""

import functools
import gzip
import itertools
import json
import os
from pathlib import Path

import pytest

from worker.model import Document

SCORED_WINDOW = 2300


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


def documents(rows):
    return [Document(row["id"], row.get("title", ""), row.get("text", "")) for row in rows]
