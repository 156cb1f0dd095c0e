"""The rejected stream: `reason`, `kind` and `entry`, then the original fields, so that they can be resent."""

import json
import re
from collections.abc import Iterator

from worker.store.connection.connect import Command, Connection
from worker.store.keys import Keys
from worker.window.changes import Fields, Rejection

MAX_CONTENT_BYTES = 16 * 2**20
_MAX_WORDS = 3900  # some providers allow a command under 4,000
_PAGE = 25
_RESENT = b"resent_from"  # the field that `resend` adds, with the id that the entry first had

# An original field with one of our names gains an underscore, and so does one that looks as if it had.
_OURS = re.compile(rb"_*(reason|kind|entry|packed|truncated)")


def command(keys: Keys, rejection: Rejection) -> Command:
    words: list[str | bytes] = ["reason", rejection.reason.encode(errors="replace")]
    words += ["kind", rejection.kind, "entry", rejection.entry]
    content = rejection.content
    if (size := sum(map(len, content))) > MAX_CONTENT_BYTES:
        words += ["truncated", str(size)]
        content = [word[:4096] for word in content[:200]]
    if len(content) > _MAX_WORDS:
        words += ["packed", json.dumps([word.decode(errors="surrogateescape") for word in content])]
    else:
        for name, value in zip(content[::2], content[1::2], strict=True):
            words += (b"_" + name if _OURS.fullmatch(name) else name, value)
    return ("XADD", keys.rejected, "*", *words)


def _read(id_: bytes, words: Fields) -> tuple[str, Rejection]:
    ours = {}
    content: Fields = []
    for name, value in zip(words[::2], words[1::2], strict=True):
        if not _OURS.fullmatch(name):
            content += (name, value)
        elif name.startswith(b"_"):
            content += (name[1:], value)
        else:
            ours[name.decode()] = value.decode(errors="replace")
    if "packed" in ours:
        content = [word.encode(errors="surrogateescape") for word in json.loads(ours["packed"])]
    entry, kind, reason = (ours.get(name, "") for name in ("entry", "kind", "reason"))
    return id_.decode(), Rejection(entry, kind, reason, [] if "truncated" in ours else content)


def newest(connection: Connection, keys: Keys, count: int) -> dict[str, Rejection]:
    """By their ids in the rejected stream."""
    (entries,) = connection.ask(keys, ("XREVRANGE", keys.rejected, "+", "-", "COUNT", count))
    return dict(_read(*entry) for entry in entries)


def everything(connection: Connection, keys: Keys) -> Iterator[tuple[str, Rejection]]:
    """Oldest first, up to the newest at the start: what is resent may be rejected again meanwhile."""
    start = "-"
    for last in newest(connection, keys, 1):
        while page := connection.ask(keys, ("XRANGE", keys.rejected, start, last, "COUNT", _PAGE))[0]:
            yield from (_read(*entry) for entry in page)
            start = "(" + page[-1][0].decode()


# KEYS: rejected, input. ARGV: the rejected entry's id, then its content. Moves it at most once.
_MOVE = """#!lua
if #redis.call('XRANGE', KEYS[1], ARGV[1], ARGV[1]) == 0 then return 0 end
if not redis.acl_check_cmd('XDEL', KEYS[1], ARGV[1]) then
  return redis.error_reply('NOPERM this user may not run XDEL on ' .. KEYS[1])
end
redis.call('XADD', KEYS[2], '*', unpack(ARGV, 2))
return redis.call('XDEL', KEYS[1], ARGV[1])
"""


def can_resend(rejection: Rejection) -> bool:
    return 0 < len(rejection.content) <= _MAX_WORDS


def resend(connection: Connection, keys: Keys, id_: str, rejection: Rejection) -> bool:
    """Moves an entry back to the input. False if someone else already has."""
    content = (*rejection.content, _RESENT, rejection.entry.encode())
    move: Command = ("EVAL", _MOVE, 2, keys.rejected, keys.input, id_, *content)
    return bool(connection.write(keys, [move])[0])


def without_resend_mark(fields: Fields) -> tuple[Fields, str | None]:
    """An input entry as it first came, and its id then if it has been resent."""
    if len(fields) > 2 and fields[-2] == _RESENT and re.fullmatch(rb"\d{1,20}-\d{1,20}", fields[-1]):
        return fields[:-2], fields[-1].decode()
    return fields, None
