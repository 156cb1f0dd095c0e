"""Searches a feed's titles in the reader's own memory, so that a search costs Redis almost nothing."""

import math
import threading
import zlib
from array import array
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from worker.store.archive.stored import Seal, unix_time, unpack_bundle, unpack_seal
from worker.store.archive.tables import Ask, Table
from worker.store.keys import Keys
from worker.text.matching import Query, fold

_FETCHED = 100  # bundles at a time, which is under a megabyte

_unpack_ids = msgspec.msgpack.Decoder(list[tuple[str, str]]).decode


Hit = tuple[float, str, str]  # a matching document's news time, its id, and its story's


class _Folded(NamedTuple):
    """A bundle, ready to be searched."""

    checksum: int
    text: str  # each document's title and source, on a line
    # As few objects as can be, since a full archive has 300,000 of each.
    times: Sequence[float]
    ids: bytes  # each document's and its story's, packed

    @classmethod
    def of(cls, packed: bytes) -> "_Folded":
        rows = unpack_bundle(packed)
        text = "\n".join([fold(f"{row.title} {row.source or ''}") for row in rows])
        times = array("d", [unix_time(row.time) for row in rows])
        return cls(
            zlib.crc32(packed), text, times, msgspec.msgpack.encode([(row.id, row.story) for row in rows])
        )


class TitleIndex:
    """Each search first fetches the bundles that have changed since the last. Threads may share it."""

    def __init__(self, keys: Keys) -> None:
        self._keys = keys
        self._bundles: dict[int, _Folded] = {}
        self._lock = threading.Lock()

    def search(self, ask: Ask, query: Query, start: str) -> list[Hit]:
        """The documents from `start` on that match; all of them for an empty query."""
        hits: list[Hit] = []
        earliest = unix_time(start) if start else -math.inf
        for _, text, times, packed in self._refresh(ask, start):
            if lines := query.lines(text) if query else range(len(times)):
                ids = _unpack_ids(packed)
                hits += [(times[line], *ids[line]) for line in lines if times[line] >= earliest]
        return hits

    def _refresh(self, ask: Ask, start: str) -> list[_Folded]:
        with self._lock:
            table = Table[int, Seal](ask, self._keys.seals, unpack_seal)
            table.load_all(int)
            seals = table.values
            self._bundles = bundles = {
                number: folded
                for number, folded in self._bundles.items()
                if number in seals and seals[number].checksum == folded.checksum
            }
            wanted = [number for number, seal in seals.items() if seal.latest >= start]
            missing = [number for number in wanted if number not in bundles]
            for at in range(0, len(missing), _FETCHED):
                fetched = Table[int, _Folded](ask, self._keys.bundles, _Folded.of)
                fetched.load(missing[at : at + _FETCHED])
                bundles |= fetched.values
            return [bundles[number] for number in wanted if number in bundles]
