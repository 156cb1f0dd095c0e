"""What is remembered of a feed's topics from one window to the next, and its stored form."""

import msgspec
from msgspec import Struct, field

from worker.errors import StoreError
from worker.topics.profiles import Gist

VERSION = 1


class Topic(Struct, frozen=True):
    id: str
    first_seen: str
    size: int
    peak: int
    share: float  # of the window's documents, reprints aside
    surging: bool
    centre: tuple[float, float]
    gist: Gist  # its term ids are hashes, so a change of the hash needs a new VERSION


class Memory(Struct, frozen=True):
    version: int = VERSION
    issued: int = 0  # ids so far; none is ever used again
    topics: list[Topic] = field(default_factory=list, name="stories")  # as format 1 calls them


class _Header(Struct):
    version: int


def decode(stored: bytes) -> Memory:
    version = msgspec.json.decode(stored, type=_Header).version
    if version != VERSION:
        raise StoreError(
            f"the stored topics have format {version}, and this release reads {VERSION}: upgrade it"
        )
    return msgspec.json.decode(stored, type=Memory)
