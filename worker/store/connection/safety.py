"""Checks at start that a server will keep what it is given."""

from contextlib import closing

from worker.errors import StoreError
from worker.store.connection.connect import Connection
from worker.store.keys import Keys


def check_server(connection: Connection, keys: Keys) -> list[str]:
    """Raises StoreError for a feed's primary that cannot be used, and returns warnings."""
    with connection.explained(), closing(connection.pinned_socket(keys)) as socket:
        info = socket.info()
    if info is None:
        return [
            "this user may not run INFO: see for yourself that maxmemory-policy is noeviction and AOF is on"
        ]
    where = f"Redis at {connection.name}"
    if int((version := info.get("redis_version", "7")).partition(".")[0]) < 7:
        raise StoreError(f"{where} is version {version}, and wirecluster needs 7.0 or later")
    if "sentinel" in (info.get("redis_mode"), info.get("server_mode")):
        raise StoreError(f"{where} is a Sentinel: write its URL as redis+sentinel://HOST:PORT/SERVICE")
    if info.get("role", "master") != "master":
        raise StoreError(f"{where} is a replica: give its primary, or a redis+sentinel:// URL")
    if (policy := info.get("maxmemory_policy", "noeviction")) != "noeviction":
        raise StoreError(
            f"{where} could silently evict our keys: set maxmemory-policy to noeviction (it is {policy})"
        )
    if info.get("aof_enabled") == "0":
        return ["Redis would lose recent documents and updates in a crash: set appendonly to yes"]
    return []
