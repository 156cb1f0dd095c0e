"""Makes one request of a commit's writes, for commit.lua."""

import re
import struct
from collections.abc import Iterable, Iterator, Mapping
from importlib.resources import files

from worker.store.connection.connect import Command
from worker.store.keys import GROUP, Keys
from worker.window.changes import Changes

_TEMPLATE = files(__package__).joinpath("commit.lua").read_text()
_WRITES = {"string": ["SET"], "hash": ["HSET", "HDEL"], "stream": ["XADD", "XTRIM"], "zset": ["ZADD", "ZREM"]}
_WORDS = 2000  # in one command; Lua cannot unpack 8,000, and some providers allow under 4,000


class CommitScript:
    def __init__(self, keys: Keys, token: str) -> None:
        types = {keys.lease: "string", keys.state: "hash", keys.input: "stream", keys.past: "hash"}
        types |= dict.fromkeys((keys.updates, keys.metrics, keys.rejected), "stream")
        types |= {keys.snapshot: "string", **keys.archive}
        self._token = token
        self._numbers = {key: number for number, key in enumerate(types, 1)}
        script = _TEMPLATE.replace(
            "-- KEYS\n", "".join(map(_key_line, self._numbers.values(), types.values()))
        )
        self._script = re.sub(r"(?m)^ *--.*\n|^ +", "", script)  # it is sent with every commit

    def request(self, previous: str, changes: Changes, writes: Iterable[Command], new_input: bool) -> Command:
        """Each write is a command's name, its one key, and its other words."""
        packed = []
        for name, key, *words in writes:
            packed.append(struct.pack(">II", self._numbers[str(key)], 1 + len(words)))
            for word in (name, *words):
                data = word if isinstance(word, bytes) else str(word).encode()
                packed += (len(data).to_bytes(4), data)
        words = ["EVAL", self._script, len(self._numbers), *self._numbers, self._token, previous]
        words += [
            GROUP,
            int(new_input or not previous),
            changes.checkpoint.cursor,
            changes.checkpoint.position,
        ]
        return (*words, changes.keep_from, b"".join(packed))


def _key_line(number: int, type_: str) -> str:
    key = f"KEYS[{number}]"
    calls = (f"{name}=function(...) redis.call('{name}', {key}, ...) end" for name in _WRITES[type_])
    return f"{{type='{type_}',found=redis.call('TYPE', {key}).ok,{','.join(calls)}}},\n"


def hash_writes(key: str, fields: Mapping[str, bytes | None]) -> Iterator[Command]:
    """Sets a hash's fields, and deletes those that are None."""
    written = [word for name, value in fields.items() if value is not None for word in (name, value)]
    deleted = [name for name, value in fields.items() if value is None]
    for name, words in (("HSET", written), ("HDEL", deleted)):
        for start in range(0, len(words), _WORDS):
            yield (name, key, *words[start : start + _WORDS])
