"""The sample of invented stories, which README.md beside it describes."""

import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from worker.model import Document

SAMPLE = Path(__file__).with_name("sample.jsonl")
NOTICE = "the sample is fiction, written by a language model"
RATE = 20  # documents a second: slow enough to see the clusters form


def paced(documents: Iterable[Document], rate: int) -> Iterator[Document]:
    """At most `rate` documents a second, or at full speed for 0."""
    started = time.monotonic()
    for number, document in enumerate(documents):
        if rate:
            time.sleep(max(0.0, started + number / rate - time.monotonic()))
        yield document
