"""Sending documents to a feed."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import tzinfo
from typing import Any

from worker.errors import InputError
from worker.model import Document
from worker.store.connection.connect import connect
from worker.store.keys import Keys
from worker.store.producer import Producer
from worker.wires.record import document_from_record, record_of
from worker.wires.refusal import Refusal


def send(
    documents: Iterable[str | Mapping[str, Any] | Document],
    url: str = "redis://127.0.0.1:6379/0",
    feed: str = "news",
    *,
    timezone: tzinfo | None = None,
) -> int:
    """Sends texts, mappings with a document's fields, or `Document`s, and returns how many.

    Each is added once, even if a connection breaks, and any replicas have it when this returns. `documents`
    may be endless. `timezone` is for times that have none.

    Raises `InputError` at the first unreadable document, having sent those before it and any hold on its own
    id, and `StoreError` if Redis cannot be reached at first, or later for a minute.
    """
    if isinstance(documents, (str, bytes, Mapping, Document)):
        raise InputError(f"expected a list of documents, not one {type(documents).__name__}")
    return send_checked(_checked(documents, timezone), url, feed)


def send_checked(documents: Iterable[Document], url: str, feed: str) -> int:
    """`send`, for documents that one of our readers made."""
    keys = Keys(feed)
    with connect(url) as connection:
        producer = Producer(connection, keys)
        producer.send(documents)
        return producer.sent


def _checked(items: Iterable[object], timezone: tzinfo | None) -> Iterator[Document]:
    for position, item in enumerate(items):
        try:
            yield document_from_record(record_of(item), timezone)
        except Refusal as error:
            if error.notice:
                yield error.notice
            raise InputError(f"document {position}: {error}") from error
