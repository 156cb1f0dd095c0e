"""Whether a feed is being worked on, as far as the page's Redis user may see."""

from typing import NamedTuple

from redis.exceptions import NoPermissionError

from worker.store.connection.connect import Connection
from worker.store.keys import Keys
from worker.store.progress import progress, waiting_since

STUCK_SECONDS = 120  # longer than a first start's compiling, or any window's clustering


class Health(NamedTuple):
    owned: bool | None = None  # whether a worker has the feed; None if that cannot be seen
    backlog: int = 0
    rejected: int = 0
    held: int = 0
    stuck: bool = False  # entries wait, and nothing has been published for a long time


def _full(connection: Connection, keys: Keys, now: float) -> Health:
    found = progress(connection, keys)
    since = waiting_since(connection, keys, found, now)
    stuck = since is not None and now - max(since, found.checkpoint.published_at or 0) > STUCK_SECONDS
    held = found.checkpoint.embargoed + found.checkpoint.held
    return Health(found.owner is not None, found.backlog, found.rejected, held, stuck)


def _narrow(connection: Connection, keys: Keys, _: float) -> Health:
    """The input keeps the window's text too, so its length is the backlog only before the first window."""
    questions = (
        ("EXISTS", keys.lease),
        ("XLEN", keys.input),
        ("XLEN", keys.rejected),
        ("EXISTS", keys.snapshot),
    )
    owned, entries, rejected, published = connection.ask(keys, *questions)
    return Health(bool(owned), 0 if published else max(0, entries - rejected), rejected)


def health(connection: Connection, keys: Keys, now: float) -> Health:
    with connection.explained():
        for read in (_full, _narrow):
            try:
                return read(connection, keys, now)
            except NoPermissionError:
                continue
    return Health()
