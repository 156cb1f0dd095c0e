"""Following a feed: its snapshot, then its updates, across gaps, disconnects and lost history."""

import logging
import threading
from collections.abc import Callable, Generator, Iterator

from worker.errors import StoreError
from worker.model import Snapshot, Update
from worker.store.connection.connect import connect
from worker.store.subscriber import Message, Subscriber

_RETRY_SECONDS = 0.5

_log = logging.getLogger("wirecluster")


def subscribe(
    url: str = "redis://127.0.0.1:6379/0", feed: str = "news", *, stop: threading.Event | None = None
) -> Generator[Snapshot | Update, None, None]:
    """Yields the feed's snapshot, then each update after it, until `stop` is set.

    A `Snapshot` replaces all that came before it. Another one comes whenever the updates cannot continue
    from where they were: after a gap, or when Redis has lost history. Its `seq` is 0 if the feed has no
    window yet. An `Update` always has the `seq` after the last message's.

    Raises `StoreError` if Redis cannot be read at first. Later outages are logged and waited out.
    """
    for message in messages(url, feed, stop=stop):
        yield message.record


def messages(
    url: str,
    feed: str,
    *,
    stop: threading.Event | None = None,
    notify: Callable[[str], None] = _log.warning,
) -> Iterator[Message]:
    """`subscribe`, with the JSON as Redis holds it. `notify` is told when an outage begins and ends."""
    stop = stop or threading.Event()
    with connect(url) as connection:
        subscriber = Subscriber(connection, feed)
        last = snapshot = subscriber.snapshot()
        yield last
        broken = False
        while not stop.is_set():
            try:
                batch = subscriber.after(last)
                if batch is None:
                    previous, snapshot = snapshot, subscriber.snapshot()
                    if snapshot.json == previous.json:
                        # Perhaps the updates after it are gone, and only the next window can help.
                        stop.wait(_RETRY_SECONDS)
                    batch = [snapshot] if snapshot.json != last.json else []
                elif not batch:
                    subscriber.wait(last)
            except StoreError as error:
                if not broken:
                    notify(f"{error}; retrying")
                broken = True
                stop.wait(_RETRY_SECONDS)
                continue
            if broken:
                notify("Redis is back")
            broken = False
            for last in batch:
                yield last
