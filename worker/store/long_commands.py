"""Commands on any number of fields, as several of a safe length."""

from collections.abc import Mapping, Sequence
from typing import Any

from worker.store.connection.connect import Command

_WORDS = 1000  # in one command: some providers allow under 4,000, and a longer one would hold Redis up


def in_parts(name: str, key: str, words: Sequence[str | bytes | int]) -> list[Command]:
    """`words` are fields, or pairs, which stay together."""
    return [(name, key, *words[start : start + _WORDS]) for start in range(0, len(words), _WORDS)]


def hash_writes(key: str, fields: Mapping[Any, bytes | None]) -> list[Command]:
    """Sets a hash's fields, and deletes those that are None."""
    written = [word for name, value in fields.items() if value is not None for word in (name, value)]
    deleted = [name for name, value in fields.items() if value is None]
    return in_parts("HSET", key, written) + in_parts("HDEL", key, deleted)
