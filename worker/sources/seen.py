"""What a poller has sent already. It is kept as marks: hashes, each with the time when it was last made.

A document is sent unless its origin, a URL or a path, also had it at the last reading, or it is what was
last sent under its id. So one that moves to another file is not sent again.

A status or an embargo is an order, and other senders may have given another since. So it is left out only
where its origin still shows it: not when it is repeated there, comes from elsewhere, or is dropped anew.
"""

import hashlib
import itertools
import time
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol

import msgspec

from worker.model import Document

_BATCH = 100


class Outlet(Protocol):
    def deliver(self, documents: Sequence[Document], marks: Mapping[bytes, int]) -> None:
        """Sends the documents and records the marks, as one step."""

    def recall(self, names: Sequence[bytes]) -> list[int]:
        """Each mark's time, or 0."""


def mark(*parts: object) -> bytes:
    return hashlib.blake2b(ascii(parts).encode(), digest_size=12).digest()


def now() -> int:
    """In microseconds, which a sorted set's scores hold exactly."""
    return time.time_ns() // 1000


def _is_order(document: Document) -> bool:
    return document.status is not None or document.embargo is not None


def send_new(outlet: Outlet, origin: str, documents: Iterable[Document], *, anew: bool = False) -> int:
    """Returns how many were sent. `anew` says that a file came again with the same content."""
    reading = mark("reading", origin)
    (previous,) = outlet.recall([reading])
    started = stamp = max(now(), previous + 1)
    sent = 0
    repeats: Counter[bytes] = Counter()
    documents = iter(documents)
    while batch := list(itertools.islice(documents, _BATCH)):
        names = [_names(origin, document, repeats) for document in batch]
        flat = list(itertools.chain.from_iterable(names))
        known = dict(zip(flat, outlet.recall(flat), strict=True))
        marks: dict[bytes, int] = {}
        fresh = []
        for document, (here, content, identity) in zip(batch, names, strict=True):
            stamp = max(stamp, known[identity]) + 1
            new_here, latest = known[here] <= previous, 0 < known[content] == known[identity]
            if (new_here or anew) if _is_order(document) else (new_here and not latest):
                fresh.append(document)
                marks[content] = marks[identity] = known[content] = known[identity] = stamp
            marks[here] = known[here] = stamp
        outlet.deliver(fresh, marks)
        sent += len(fresh)
    # Only now, so that after a crash in between, the reading before this one still counts.
    if stamp > started:
        outlet.deliver([], {reading: started})
    return sent


def _names(origin: str, document: Document, repeats: Counter[bytes]) -> tuple[bytes, bytes, bytes]:
    """The marks of the document in its origin, of its content, and of its id. Counts orders in `repeats`."""
    content = hashlib.blake2b(msgspec.json.encode(document), digest_size=12).digest()
    here = mark("in", origin, content, repeats[content]) if repeats[content] else mark("in", origin, content)
    if _is_order(document):
        repeats[content] += 1
    return here, content, mark("id", document.id)
