"""Clustering a list of texts as one window, without Redis."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import tzinfo
from typing import Any

from worker.errors import InputError
from worker.model import Document, Window
from worker.settings import ClusterSettings
from worker.window.publishable import publishable
from worker.wires.record import document_from_record, record_of

_NAMED_IDS = 5


def cluster(
    documents: Iterable[str | Mapping[str, Any] | Document],
    settings: ClusterSettings | None = None,
    *,
    timezone: tzinfo | None = None,
) -> Window:
    """Clusters texts, mappings with a document's fields, or `Document`s.

    A plain text's id is its position: "0", "1", and so on. Versions, withdrawals and embargoes apply as they
    would in a feed, and what they keep back is logged as a warning. `timezone` is for times that have none.
    Raises `InputError` for an unreadable document.
    """
    if isinstance(documents, (str, bytes, Mapping, Document)):
        raise InputError(f"expected a list of documents, not one {type(documents).__name__}")
    warn = logging.getLogger("wirecluster").warning
    return cluster_checked(_read(documents, timezone), settings or ClusterSettings(), warn)


def cluster_checked(
    documents: Iterable[Document], settings: ClusterSettings, notify: Callable[[str], None]
) -> Window:
    """`cluster`, for documents that one of our readers made. `notify` is told of what is kept back."""
    live, kept_back = publishable(documents, time.time())
    for reason, ids in kept_back.items():
        named = ", ".join(map(repr, ids[:_NAMED_IDS])) + (", …" if len(ids) > _NAMED_IDS else "")
        notify(f"left out {len(ids):,} {reason}: {named}")

    from worker.engine.batch import cluster_documents  # slow to load, so only once the input is known good

    return cluster_documents(live, settings)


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
