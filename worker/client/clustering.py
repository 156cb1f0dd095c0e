"""Clustering a list of texts as one window, without Redis."""

import time
from collections.abc import Iterable, Iterator, Mapping
from datetime import tzinfo
from typing import Any

from worker.errors import InputError
from worker.model import Document, Window
from worker.settings import ClusterSettings
from worker.window.ledger import latest
from worker.wires.record import document_from_record, record_of


def cluster(
    documents: Iterable[str | Mapping[str, Any] | Document],
    settings: ClusterSettings | None = None,
    *,
    timezone: tzinfo | None = None,
) -> Window:
    """Clusters texts, mappings with a document's fields, or `Document`s.

    A plain text's id is its position: "0", "1", and so on. Versions, withdrawals and embargoes apply as they
    would in a feed. `timezone` is for times that have none. Raises `InputError` for an unreadable document.
    """
    if isinstance(documents, (str, bytes, Mapping, Document)):
        raise InputError(f"expected a list of documents, not one {type(documents).__name__}")
    live = latest(_read(documents, timezone), time.time())

    from worker.engine.batch import cluster_documents  # slow to load, so only once the input is known good

    return cluster_documents(live, settings or ClusterSettings())


def _read(items: Iterable[object], timezone: tzinfo | None) -> Iterator[Document]:
    numbered: dict[str, bool] = {}
    for position, item in enumerate(items):
        try:
            record = {"id": str(position), "text": item} if isinstance(item, str) else record_of(item)
            document = document_from_record(record, timezone)
            # Otherwise one would silently replace the other, as a correction.
            if numbered.setdefault(document.id, isinstance(item, str)) != isinstance(item, str):
                raise InputError(f"the id {document.id} is both a document's own and a plain text's position")
        except InputError as error:
            raise InputError(f"document {position}: {error}") from error
        yield document
