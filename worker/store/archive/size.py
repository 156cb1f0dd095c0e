"""How much a feed's archive holds."""

from functools import partial

from msgspec import Struct

from worker.store.archive.stored import Head
from worker.store.archive.tables import Tables
from worker.store.connection.connect import Connection
from worker.store.keys import Keys

_SAMPLES = 200  # fields of each key, from which Redis estimates the whole; its default of 5 is often far out


class ArchiveSize(Struct, frozen=True):
    documents: int
    stories: int  # of two or more documents
    bytes: int | None  # an estimate; None if the user may not run MEMORY USAGE


def archive_size(connection: Connection, keys: Keys) -> ArchiveSize:
    ask = partial(connection.ask, keys)
    head = Tables(ask, keys).head() or Head()
    (stories,) = ask(("ZCOUNT", keys.by_time, "-inf", "+inf"))
    sizes = ask(*(("MEMORY", "USAGE", key, "SAMPLES", _SAMPLES) for key in keys.archive), errors=True)
    denied = any(isinstance(each, Exception) for each in sizes)
    return ArchiveSize(head.documents, stories, None if denied else sum(filter(None, sizes)))
