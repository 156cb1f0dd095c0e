"""What is remembered about each document id, and which of two versions wins."""

import hashlib
from typing import Literal

import msgspec
from msgspec import Struct

from worker.model import Document

# Each input entry ends as exactly one of these.
OUTCOMES = ("clustered", "rejected", "unchanged", "superseded", "withdrawal")

# "dropped" is a document that was rejected or lost after it had been accepted.
Standing = Literal["live", "embargoed", "expired", "withheld", "canceled", "dropped"]
Verdict = Literal["wins", "unchanged", "superseded"]


class Row(Struct, frozen=True, array_like=True, gc=False):
    """The winning version of an id. Stored by position: add fields only at the end, with defaults."""

    state: Standing
    order: int  # rises with every change in the feed, so it sorts records of one state by age
    digest: str  # the digest of the last usable content
    version: int | float | None  # the highest seen
    time: float = 0.0  # of arrival; for an embargoed document, of its release
    entry: str = ""  # the input entry's id
    position: int | None = None  # that entry's number in the input; None once the content is stored apart


def digest(document: Document) -> str:
    """Names an id with its content. Stored, so it must never change for the same document."""
    content = (document.id, document.title, document.text, document.embargo)
    details = (document.published, document.source, document.url)
    return hashlib.sha256(msgspec.msgpack.encode(content + details)).hexdigest()[:24]


def judge(known: Row | None, document: Document, key: str) -> Verdict:
    """The highest version wins, or else the latest arrival. Only something new undoes a cancellation."""
    if known is None:
        return "wins"
    newer = False
    if known.version is not None and document.version is not None:
        if document.version < known.version:
            return "superseded"
        newer = document.version > known.version
        if known.state == "canceled" and not newer and document.status != "canceled":
            return "superseded"
    if document.status != "usable":
        return "unchanged" if known.state in (document.status, "canceled") and not newer else "wins"
    if key != known.digest or known.state in ("withheld", "dropped") or (known.state == "canceled" and newer):
        return "wins"
    return "unchanged"
