"""The stored form of what an engine's parts remember beside their records."""

import math

import msgspec

from worker.errors import StoreError

VERSION = 2  # version 1 was the topics' memory alone


class _Recollection(msgspec.Struct):
    version: int
    topics: msgspec.Raw = msgspec.Raw()
    texts: msgspec.Raw = msgspec.Raw()
    lag: float | None = None  # of the news clock
    redirected: dict[str, str] = {}  # as in Promises


def recollection(topics: bytes, texts: bytes, lag: float, redirected: dict[str, str]) -> bytes:
    parts = msgspec.Raw(topics), msgspec.Raw(texts), lag if lag < math.inf else None
    return msgspec.json.encode(_Recollection(VERSION, *parts, redirected))


def recall(stored: bytes | None) -> tuple[bytes | None, bytes | None, float | None, dict[str, str]]:
    """What `recollection` was given."""
    known = msgspec.json.decode(stored or b'{"version": 1}', type=_Recollection)
    if known.version > VERSION:
        raise StoreError(
            f"the stored stories have format {known.version}, and this release reads {VERSION}: upgrade it"
        )
    if known.version == 1:
        return stored, None, None, {}
    return bytes(known.topics), bytes(known.texts), known.lag, known.redirected
