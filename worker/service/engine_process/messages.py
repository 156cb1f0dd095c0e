"""What a worker and its clustering process say to each other. Requests are the methods of `Clusterer`."""

from collections.abc import Callable

from msgspec import Struct

from worker.engine.protocol import Clusterer, Outcome, Received, Remembered
from worker.model import Assignment
from worker.settings import ClusterSettings

EngineFactory = Callable[[ClusterSettings], Clusterer]  # another process must be able to import it


class Read(Struct, tag=True):
    documents: dict[str, Received]
    assign: list[str]


class Forget(Struct, tag=True):
    keys: list[str]


class Restore(Struct, tag=True):
    remembered: Remembered


class Recluster(Struct, tag=True):
    keys: list[str]
    now: float
    withdrawn: list[str]
    room: int | None


class Ready(Struct, tag=True):
    """The engine has warmed up."""


class Done(Struct, tag=True):
    """Answers each request in turn. For Recluster it means begun, and Clustered follows."""

    assignments: list[Assignment] = []


class Clustered(Struct, tag=True):
    outcome: Outcome
    rows: list[int] = []  # in the pipe, each document's row in the last window: see Abridger


class Failed(Struct, tag=True):
    """The process's last words."""

    message: str
    out_of_memory: bool = False
    exit_code: int | None = None  # for a failure to start, which no document caused


Request = Read | Forget | Restore | Recluster
Reply = Ready | Done | Clustered | Failed
