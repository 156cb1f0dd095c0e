"""Makes one request of a commit's writes, for commit.lua."""

import re
import struct
from collections.abc import Iterable
from importlib.resources import files
from itertools import chain

from worker.store.connection.connect import Command
from worker.store.keys import GROUP, Keys
from worker.window.changes import Changes

_TEMPLATE = files(__package__).joinpath("commit.lua").read_text()
_length = struct.Struct(">I").pack
_WRITES = {"string": ["SET"], "hash": ["HSET", "HDEL"], "stream": ["XADD", "XTRIM"], "zset": ["ZADD", "ZREM"]}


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
            encoded = [word if type(word) is bytes else str(word).encode() for word in (name, *words)]
            packed.append(struct.pack(">II", self._numbers[str(key)], len(words)))
            packed += chain.from_iterable(zip(map(_length, map(len, encoded)), encoded, strict=True))
        words = ["EVAL", self._script, len(self._numbers), *self._numbers, self._token, previous]
        make_group, checkpoint = int(new_input or not previous), changes.checkpoint
        words += [GROUP, make_group, checkpoint.cursor, checkpoint.position, changes.keep_from]
        return (*words, b"".join(packed))


def _key_line(number: int, type_: str) -> str:
    key = f"KEYS[{number}]"
    calls = (f"{name}=function(...) redis.call('{name}', {key}, ...) end" for name in _WRITES[type_])
    return f"{{type='{type_}',found=redis.call('TYPE', {key}).ok,{','.join(calls)}}},\n"
