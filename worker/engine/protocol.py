"""What the service asks of an engine. Importing this loads no numerical library."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol

from msgspec import Struct

from worker.model import Assignment, Document, Placement, Story, Window


class Received(Struct, frozen=True):
    """One version of a document, as the feed got it."""

    document: Document
    time: float  # of its arrival, or of its release from an embargo


class Remembered(Struct, frozen=True):
    """All that Redis holds of an engine's work, as of one commit."""

    memory: bytes | None = None  # the last published Outcome's
    records: dict[str, bytes] = {}  # the records of all published Outcomes, added up
    documents: list[Placement] = []  # of the last published window
    provisional: list[Assignment] = []  # announced since, and in no window yet; oldest first


class Outcome(Struct, frozen=True):
    """A window, and what must be stored in the same commit."""

    window: Window
    memory: bytes  # small, and replaced whole with each window
    records: dict[str, bytes | None] = {}  # only those that changed; None deletes one
    absent: list[Story] = []  # stories that changed, though none of their documents is in the window
    renew_at: float | None = None  # when time alone will outdate this window, as by ending a surge


class Clusterer(Protocol):
    """One feed's clustering. The caller names each version of a document by a key of its own.

    `read`, `assign` and `forget` may run in one thread while `recluster` runs in another.
    """

    def warm_up(self) -> None:
        """Called once, first. Loads whatever would make the first real window slow."""

    def restore(self, remembered: Remembered) -> None:
        """Goes back to a commit, while nothing else runs. Documents already read stay read."""

    def read(self, documents: Mapping[str, Received]) -> None:
        """Keeps what it needs of each document under its key. Known keys cost nothing."""

    def forget(self, keys: Iterable[str]) -> None:
        """Drops documents that no later window will have."""

    def assign(self, keys: Sequence[str]) -> list[Assignment]:
        """A provisional topic and story for each document, on its arrival."""

    def recluster(
        self, keys: Sequence[str], now: float, withdrawn: Sequence[str] = (), room: int | None = None
    ) -> Outcome:
        """Makes the next window. Keys come oldest first, and their documents have distinct ids.

        `withdrawn` has the ids of all documents withdrawn since the last Outcome that was published, whether
        or not they were still in a window. No label may go on showing anything of theirs. `room` is the
        most documents that may be remembered, if Redis is short of memory.
        """
