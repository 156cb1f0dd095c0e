"""What is remembered of a feed's topics from one window to the next, and its stored form."""

import msgspec
from msgspec import Struct, field

from worker.errors import StoreError
from worker.topics.profiles import Gist

VERSION = 1


class Topic(Struct, frozen=True):
    id: str
    first_seen: str
    size: int = 0
    peak: int = 0  # its largest size
    share: float = 0.0  # of the window's documents, reprints aside
    surging: bool = False
    centre: tuple[float, float] = (0.0, 0.0)  # on the map
    gist: Gist = []  # its term ids are hashes, so a change of the hash needs a new VERSION
    subject: Gist = []  # its gist when it was born or last grew without changing; empty if that is now


class Memory(Struct, frozen=True):
    version: int = VERSION
    issued: int = 0  # ids so far; none is ever used again
    topics: list[Topic] = field(default_factory=list, name="stories")  # as they were called when first stored
    count: int | None = None  # the number of topics that was asked for
    wear: float = 1.0  # how far the topics have come towards their next partition, which is at 1
    last_arrival: float = 0.0  # the time of the last window that had a new document


class _Header(Struct):
    version: int


def decode(stored: bytes) -> Memory:
    version = msgspec.json.decode(stored, type=_Header).version
    if version != VERSION:
        raise StoreError(
            f"the stored topics have format {version}, and this release reads {VERSION}: upgrade it"
        )
    return msgspec.json.decode(stored, type=Memory)
