"""Turns a commit's filings into the commands that bring the archive up to date."""

import zlib
from collections.abc import Callable, Iterator, Sequence

import msgspec

from worker.model import Story
from worker.store.archive.revision import ArchiveLimits, Revision
from worker.store.archive.stored import keyword_line, pack_bundle, rank, unix_time, unpack_dossier
from worker.store.archive.tables import Name, Table, Tables, Value
from worker.store.connection.connect import Command, PinnedSocket
from worker.store.keys import Keys
from worker.store.long_commands import hash_writes, in_parts
from worker.window.filing import Filing

__all__ = ["ArchiveLimits", "ArchiveWriter"]

_pack = msgspec.msgpack.Encoder().encode


class ArchiveWriter:
    """Keeps nothing between calls. It reads what it will change, which is safe since the commit is fenced."""

    def __init__(self, socket: PinnedSocket, keys: Keys, limits: ArchiveLimits) -> None:
        self._socket = socket
        self._keys = keys
        self._limits = limits

    def commands(self, filings: Sequence[Filing]) -> list[Command]:
        """HSET, HDEL, ZADD and ZREM, each on one of `Keys.archive`. They must all run, or none."""
        if not filings:
            return []
        tables = Tables(self._socket.ask, self._keys)
        revision = Revision(tables, self._limits)
        for filing in filings:
            revision.apply(filing)
        _forget_empty_stories(tables)
        return [
            *self._bundles(tables, revision.rewritten),  # first, since this also brings the seals up to date
            *_differences(tables.seals, _pack),
            *_differences(tables.heads, _pack),
            *_differences(tables.documents, b"%d".__mod__),
            *_differences(tables.stories, _pack),
            *_differences(tables.topics, _pack),
            *self._indexes(tables),
        ]

    def _bundles(self, tables: Tables, numbers: set[int]) -> Iterator[Command]:
        tables.seals.load(numbers)
        for number in numbers:
            if (rows := tables.bundles.values.get(number)) is None:
                yield ("HDEL", self._keys.bundles, number)
                continue
            packed = pack_bundle(rows)
            if seal := tables.seals.get(number):
                seal.latest, seal.checksum = max((row.time for row in rows), default=""), zlib.crc32(packed)
            if packed != tables.bundles.stored[number]:
                yield ("HSET", self._keys.bundles, number, packed)

    def _indexes(self, tables: Tables) -> Iterator[Command]:
        """Keeps the sorted sets in step with the stories."""
        dossiers, keys = tables.stories, self._keys
        before = {
            id_: story
            for id_, each in dossiers.stored.items()
            if each and (story := unpack_dossier(each).story)
        }
        after = {id_: each.story for id_, each in dossiers.values.items() if each.story}
        entries: dict[str, Callable[[Story], tuple[str, float]]] = {
            keys.by_heat: lambda story: (story.id, rank(story)),
            keys.by_time: lambda story: (story.id, unix_time(story.last_published)),
            keys.keywords: lambda story: (keyword_line(story), 0),
        }
        outdated = [story for id_, story in before.items() if story != after.get(id_)]
        current = [story for id_, story in after.items() if story != before.get(id_)]
        for key, entry in entries.items():
            old, new = dict(map(entry, outdated)), dict(map(entry, current))
            yield from in_parts("ZREM", key, list(old.keys() - new.keys()))
            changed = new.items() - old.items()
            yield from in_parts(
                "ZADD", key, [word for name, score in changed for word in (repr(score), name)]
            )


def _forget_empty_stories(tables: Tables) -> None:
    """A story goes with its last document, and takes along the ids that led to it."""
    dossiers = tables.stories.values
    empty = [id_ for id_, each in dossiers.items() if not (each.bundles or each.heir)]
    merged = [merger.id for id_ in empty for merger in dossiers[id_].mergers]
    tables.stories.load(merged)
    for id_ in empty + merged:
        dossiers.pop(id_, None)


def _differences(table: Table[Name, Value], pack: Callable[[Value], bytes]) -> list[Command]:
    """Writes only the fields that differ from what was read."""
    deleted = {name: None for name, stored in table.stored.items() if stored and name not in table.values}
    packed = {name: pack(value) for name, value in table.values.items()}
    return hash_writes(
        table.key, deleted | {name: new for name, new in packed.items() if new != table.stored[name]}
    )
