"""Makes Redis's errors name the command and the key, which Redis itself often leaves out."""

import re
from collections.abc import Sequence

import redis
from redis.exceptions import NoPermissionError

Command = Sequence[str | bytes | int]

_SCRIPT_LINE = re.compile(r"user_script:(\d+)")
_SCRIPT_CALL = re.compile(r"call\('(\w+)', (?:'(\w+)', )?KEYS\[(\d+)\]")


def explain(error: redis.ResponseError, command: Command) -> None:
    """Rewords the error that `command` got, if a key's type or a missing permission caused it."""
    message, name = str(error), _text(command[0])
    keys = [word for word in command if isinstance(word, str) and word.startswith("wirecluster:{")]
    line = _SCRIPT_LINE.search(message)
    if (
        name == "EVAL"
        and line
        and (call := _SCRIPT_CALL.search(_text(command[1]).split("\n")[int(line[1]) - 1]))
    ):
        name, keys = " ".join(filter(None, call.group(1, 2))), [_text(command[2 + int(call[3])])]
    if message.startswith("WRONGTYPE Operation"):
        error.args = (f"WRONGTYPE {' or '.join(keys)} holds another kind of value",)
    elif isinstance(error, NoPermissionError) or "ACL failure" in message or "user executing the" in message:
        where = f" on {' or '.join(dict.fromkeys(keys))}" if keys else ""
        error.args = (f"this Redis user may not run {name}{where}: see Users in docs/redis.md ({message})",)


def _text(word: str | bytes | int) -> str:
    return word.decode() if isinstance(word, bytes) else str(word)
