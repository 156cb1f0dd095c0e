"""The sample of invented documents, which README.md beside it describes."""

import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace

from worker.model import Document, iso_time
from worker.sources.reader import read_documents

SAMPLE = Path(__file__).with_name("sample.jsonl")
NOTICE = "the sample is fiction, written by a language model"
RATE = 20  # documents a second: slow enough to see the stories form

_SPAN_SECONDS = 14 * 3600  # the typhoon's reports are then fresh and thick enough to break, and no others are


def dated(now: float) -> Iterator[Document]:
    """The sample as the news of the hours up to `now`."""
    documents = list(read_documents([SAMPLE]))
    for number, document in enumerate(documents, 1):
        age = _SPAN_SECONDS * (1 - number / len(documents))
        yield replace(document, published=iso_time(now - age))


def paced(documents: Iterable[Document], rate: int) -> Iterator[Document]:
    """At most `rate` documents a second, or at full speed for 0."""
    started = time.monotonic()
    for number, document in enumerate(documents):
        if rate:
            time.sleep(max(0.0, started + number / rate - time.monotonic()))
        yield document
