"""A feed's lease, and the list of workers that would take it."""

import os
import secrets
import socket
from dataclasses import dataclass

from worker.store.connection.connect import Connection
from worker.store.keys import Keys

# KEYS: lease, workers, clock.
# ARGV: token, lease in ms, '1' to take a free lease, presence in ms, feeds owned or ''.
# Each field of `workers` holds a deadline and a value: a worker's count of feeds or, under 'lease', the
# owner's token. That copy has no expiry, so it stands when a full server evicts the lease.
# Returns whether the token holds the lease, when it ends, and each other live worker's count of feeds.
_CLAIM = """#!lua flags=allow-oom
-- The server's clock, by way of an expiry: workers' clocks differ, and TIME may be denied.
redis.call('SET', KEYS[3], '', 'PX', 60000)
local now = redis.call('PEXPIRETIME', KEYS[3]) - 60000
redis.call('DEL', KEYS[3])

local token, others = ARGV[1], {}
local owner = redis.call('GET', KEYS[1])
local ends = redis.call('PEXPIRETIME', KEYS[1])
local fields = redis.call('HGETALL', KEYS[2])
for i = 1, #fields, 2 do
  local deadline, value = string.match(fields[i + 1], '(%d+) (.+)')
  if not deadline or tonumber(deadline) < now then
    redis.call('HDEL', KEYS[2], fields[i])
  elseif fields[i] == 'lease' then
    if not owner then owner, ends = value, tonumber(deadline) end
  elseif fields[i] ~= token then
    others[#others + 1] = tonumber(value)
  end
end
if owner == token or (not owner and ARGV[3] == '1') then
  owner, ends = token, now + ARGV[2]
  redis.call('SET', KEYS[1], token, 'PX', ARGV[2])
  redis.call('HSET', KEYS[2], 'lease', string.format('%.0f %s', ends, token))
end
if ARGV[5] ~= '' then
  redis.call('HSET', KEYS[2], token, string.format('%.0f %s', now + ARGV[4], ARGV[5]))
end
return { owner == token and 1 or 0, ends, others }
"""

# KEYS: as above. ARGV: token, '1' to leave the list of workers too.
_RELEASE = """#!lua flags=allow-oom
if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end
local copy = redis.call('HGET', KEYS[2], 'lease') or ''
if string.match(copy, ' (.+)') == ARGV[1] then redis.call('HDEL', KEYS[2], 'lease') end
if ARGV[2] == '1' then redis.call('HDEL', KEYS[2], ARGV[1]) end
return 1
"""

_PRESENCE_MILLISECONDS = 2000


def new_token() -> str:
    """Names the worker for `status`. The random part is the fence: a counter repeats after a failover."""
    return f"{socket.gethostname()}:{os.getpid()}:{secrets.token_hex(8)}"


def owner_name(token: bytes) -> str:
    return token.decode(errors="replace").rpartition(":")[0]


@dataclass(frozen=True)
class Claim:
    mine: bool
    ends: int | None  # on the server's clock; None if the lease is free
    others: list[int]  # how many feeds each other worker that was given this feed owns


class Lease:
    """One worker's claims on one feed."""

    def __init__(self, connection: Connection, keys: Keys, token: str, seconds: float) -> None:
        self._connection = connection
        self._keys = keys
        self._arguments = (3, keys.lease, keys.workers, keys.clock, token)
        self._milliseconds = int(seconds * 1000)

    def claim(self, take: bool, load: int | None) -> Claim:
        """Renews the lease if it is ours. With a `load`, also tells the other workers that we are here."""
        details = (self._milliseconds, int(take), _PRESENCE_MILLISECONDS, "" if load is None else load)
        ((mine, ends, others),) = self._connection.ask(
            self._keys, ("EVAL", _CLAIM, *self._arguments, *details)
        )
        return Claim(bool(mine), None if ends == -2 else ends, others)

    def release(self, leaving: bool) -> None:
        self._connection.ask(self._keys, ("EVAL", _RELEASE, *self._arguments, int(leaving)))
