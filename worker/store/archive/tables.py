"""Reads the archive's hashes, a few fields at a time."""

from collections.abc import Callable, Collection, Iterable
from typing import Any, Generic, TypeVar

from worker.store.archive.stored import (
    ArchiveRow,
    Dossier,
    Head,
    Seal,
    TopicLabel,
    unpack_bundle,
    unpack_dossier,
    unpack_head,
    unpack_label,
    unpack_seal,
)
from worker.store.keys import Keys
from worker.store.long_commands import in_parts

Ask = Callable[..., list[Any]]  # pipelines commands to the feed's primary
Name = TypeVar("Name", str, int)
Value = TypeVar("Value")


class Table(Generic[Name, Value]):
    """One hash. No field is read twice."""

    def __init__(self, ask: Ask, key: str, unpack: Callable[[bytes], Value]) -> None:
        self.key = key
        self.stored: dict[Name, bytes | None] = {}  # all that was asked for
        self.values: dict[Name, Value] = {}  # those of them that exist
        self._ask = ask
        self._unpack = unpack

    def load(self, names: Iterable[Name]) -> None:
        if wanted := [name for name in dict.fromkeys(names) if name not in self.stored]:
            parts = self._ask(*in_parts("HMGET", self.key, wanted))
            self._keep(zip(wanted, (value for part in parts for value in part), strict=True))

    def load_all(self, name_of: Callable[[bytes], Name]) -> None:
        (flat,) = self._ask(("HGETALL", self.key))
        pairs = zip(map(name_of, flat[::2]), flat[1::2], strict=True)
        self._keep([(name, value) for name, value in pairs if name not in self.stored])

    def get(self, name: Name) -> Value | None:
        if name not in self.stored:
            self.load([name])
        return self.values.get(name)

    def create(self, name: Name, value: Value) -> None:
        """For a field that cannot exist yet."""
        self.stored[name], self.values[name] = None, value

    def delete(self, names: Iterable[Name]) -> None:
        """For fields that are known to exist, and need not be read."""
        for name in names:
            self.stored.setdefault(name, b"unread")
            self.values.pop(name, None)

    def _keep(self, pairs: Iterable[tuple[Name, bytes | None]]) -> None:
        for name, value in pairs:
            self.stored[name] = value
            if value is not None:
                self.values[name] = self._unpack(value)


class Tables:
    """The archive's hashes, as far as one commit or one lookup has read them."""

    def __init__(self, ask: Ask, keys: Keys) -> None:
        self.heads = Table[str, Head](ask, keys.bundles, unpack_head)
        self.bundles = Table[int, list[ArchiveRow]](ask, keys.bundles, unpack_bundle)
        self.seals = Table[int, Seal](ask, keys.seals, unpack_seal)
        self.documents = Table[str, int](ask, keys.documents, int)
        self.stories = Table[str, Dossier](ask, keys.stories, unpack_dossier)
        self.topics = Table[str, TopicLabel](ask, keys.topics, unpack_label)

    def head(self) -> Head | None:
        """None until a feed's first window."""
        return self.heads.get("head")

    def rows(self, ids: Iterable[str]) -> dict[str, ArchiveRow]:
        """Those of these documents that the archive has."""
        wanted = set(ids)
        self.documents.load(wanted)
        numbers = {self.documents.values[id_] for id_ in self.documents.values.keys() & wanted}
        return {row.id: row for row in self._rows_in(numbers) if row.id in wanted}

    def timeline(self, story: str) -> list[ArchiveRow]:
        """A story's documents in order of news time, and then of filing."""
        dossier = self.stories.get(story) or Dossier()
        rows = [row for row in self._rows_in(dossier.bundles) if row.story == story]
        return sorted(rows, key=lambda row: row.time)

    def _rows_in(self, numbers: Collection[int]) -> list[ArchiveRow]:
        self.bundles.load(numbers)
        return [row for number in sorted(numbers) for row in self.bundles.values.get(number, ())]
