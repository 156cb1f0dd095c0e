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

# The last records come quickly, so that the typhoon's reports among them are a burst, and no others are.
_RUSH_RECORDS, _RUSH_GAP_SECONDS, _CALM_GAP_SECONDS = 61, 200, 1200


def dated(now: float) -> Iterator[Document]:
    """The sample as the news of the two days up to `now`."""
    documents = list(read_documents([SAMPLE]))
    for number, document in enumerate(documents, 1):
        later = len(documents) - number
        age = _RUSH_GAP_SECONDS * min(later, _RUSH_RECORDS) + _CALM_GAP_SECONDS * max(
            0, later - _RUSH_RECORDS
        )
        yield replace(document, published=iso_time(now - age))


def paced(documents: Iterable[Document], rate: int) -> Iterator[Document]:
    """At most `rate` documents a second, or at full speed for 0."""
    started = time.monotonic()
    for number, document in enumerate(documents):
        if rate:
            time.sleep(max(0.0, started + number / rate - time.monotonic()))
        yield document
