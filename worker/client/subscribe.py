"""Following a feed: its snapshot, then its updates, across gaps, disconnects and lost history."""

import logging
import threading
from collections.abc import Callable, Generator, Iterator

from msgspec.structs import replace

from worker.errors import StoreError
from worker.model import Snapshot, Update
from worker.store.connection.connect import connect
from worker.store.subscriber import Message, Subscriber, seq_of
from worker.window.redaction import in_hindsight

_RETRY_SECONDS = 0.5

_log = logging.getLogger("wirecluster")


def subscribe(
    url: str = "redis://127.0.0.1:6379/0",
    feed: str = "news",
    *,
    after: str | None = None,
    stop: threading.Event | None = None,
) -> Generator[Snapshot | Update, None, None]:
    """Yields the feed's snapshot, then each update after it, until `stop` is set.

    A `Snapshot` replaces all that came before it. Another one comes whenever the updates cannot continue
    from where they were: after a gap, or when Redis has lost history. Its `seq` is 0 if the feed has no
    window yet. An `Update` always has the `seq` after the last message's.

    `after` is the `position` of a message that an earlier subscription gave. The updates then go on from
    there, with no snapshot first. If Redis no longer has them, a snapshot says so, and a warning is logged.
    In the updates that were missed, a label that shows a document withdrawn since is blank.

    Raises `StoreError` if Redis cannot be read at first. Later outages are logged and waited out.
    """
    for message in messages(url, feed, after=after, stop=stop):
        record = message.record  # the first release's updates do not hold their own ids
        yield record if record.update_id else replace(record, update_id=message.entry)


def messages(
    url: str,
    feed: str,
    *,
    after: str | None = None,
    stop: threading.Event | None = None,
    notify: Callable[[str], None] = _log.warning,
) -> Iterator[Message]:
    """`subscribe`, with the JSON as Redis holds it. `notify` is told of outages and gaps."""
    stop = stop or threading.Event()
    if after is not None:
        seq_of(after)
    with connect(url) as connection:
        subscriber = Subscriber(connection, feed)
        snapshot = subscriber.snapshot()  # also shows at once whether this user may read the feed
        last = snapshot if after is None else None
        position = after or snapshot.entry
        if last:
            yield last
        latest = snapshot.record
        gone = set(latest.withdrawn if isinstance(latest, Snapshot) else ())
        broken = False
        while not stop.is_set():
            try:
                batch = subscriber.after(position, last)
                if batch is None:
                    previous, snapshot = snapshot, subscriber.snapshot()
                    if last and snapshot.json == previous.json:
                        # Perhaps the updates after it are gone, and only the next window can help.
                        stop.wait(_RETRY_SECONDS)
                    batch = [] if last and snapshot.json == last.json else [snapshot]
                    if batch:
                        notify(f"Redis no longer has the updates after {position}: taking the snapshot")
                elif not batch:
                    subscriber.wait(position, count=1)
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
                position = last.entry
                if gone and isinstance(last.record, Update) and last.record.seq < latest.seq:
                    yield last._replace(record=in_hindsight(last.record, gone))
                else:
                    yield last
