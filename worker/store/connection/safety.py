"""Checks that a server will keep what it is given, and has room for more."""

from typing import NamedTuple

from worker.errors import StoreError
from worker.store.connection.connect import Connection
from worker.store.keys import Keys


def check_server(connection: Connection, keys: Keys) -> list[str]:
    """Raises StoreError for a feed's primary that cannot be used, and returns warnings."""
    with connection.explained(), connection.borrowed(keys) as socket:
        info = socket.info()
        _refuse_unusable(f"Redis at {connection.name}", info or {})
        warnings = {
            "WAIT is missing or denied, so a failover can undo the newest writes": socket.wait(0, 1) is None,
            "this user may not run INFO: check maxmemory-policy and appendonly yourself": info is None,
            "Redis would lose recent documents and updates in a crash: set appendonly to yes": (
                info is not None and info.get("aof_enabled") == "0"
            ),
        }
    return [warning for warning, applies in warnings.items() if applies]


def _refuse_unusable(where: str, info: dict[str, str]) -> None:
    if int((version := info.get("redis_version", "7")).partition(".")[0]) < 7:
        raise StoreError(f"{where} is version {version}, and wirecluster needs 7.0 or later")
    if "sentinel" in (info.get("redis_mode"), info.get("server_mode")):
        raise StoreError(f"{where} is a Sentinel: write its URL as redis+sentinel://HOST:PORT/SERVICE")
    if info.get("role", "master") != "master":
        raise StoreError(f"{where} is a replica: give its primary, or a redis+sentinel:// URL")
    # The volatile policies evict only keys that expire. Of ours that is the lease, which has a copy.
    if (policy := info.get("maxmemory_policy", "")).startswith("allkeys"):
        raise StoreError(
            f"{where} could silently evict our keys under {policy}: "
            "set maxmemory-policy to noeviction or volatile-lru"
        )


class Fullness(NamedTuple):
    share: float  # of maxmemory that is in use; 0 with no limit
    refusals: int  # commands refused for want of memory since the server started


def fullness(connection: Connection, keys: Keys) -> Fullness:
    """Of the feed's primary. Where INFO does not say, it seems empty."""
    with connection.borrowed(keys) as socket:
        info = (socket.info("memory") or {}) | (socket.info("errorstats") or {})
    used, limit = memory_use(info)
    refusals = int(info.get("errorstat_OOM", "0").removeprefix("count="))
    return Fullness(used / limit if limit else 0.0, refusals)


def memory_use(info: dict[str, str]) -> tuple[int, int]:
    """From INFO: the bytes that count towards maxmemory, and maxmemory itself, which is 0 for no limit."""
    used = int(info.get("used_memory", 0)) - int(info.get("mem_not_counted_for_evict", 0))
    return used, int(info.get("maxmemory", 0))
