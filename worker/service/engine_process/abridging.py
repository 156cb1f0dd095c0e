"""Keeps a window's unchanged documents out of the pipe. In a large window that is nearly all of them."""

from msgspec.structs import replace

from worker.engine.protocol import Outcome
from worker.model import Placement
from worker.service.engine_process.messages import Clustered

_NEW = -1


class Abridger:
    """Each end of a pipe has one, and both remember the last window that went through."""

    def __init__(self) -> None:
        self._last: list[Placement] = []

    def abridge(self, outcome: Outcome) -> Clustered:
        last, documents = self._last, outcome.window.documents
        places = {each.id: row for row, each in enumerate(last)}
        rows = [
            row if (row := places.get(each.id, _NEW)) != _NEW and last[row] == each else _NEW
            for each in documents
        ]
        self._last = documents.copy()
        return Clustered(_with(outcome, [documents[at] for at, row in enumerate(rows) if row == _NEW]), rows)

    def complete(self, reply: Clustered) -> Clustered:
        last, new = self._last, iter(reply.outcome.window.documents)
        self._last = [next(new) if row == _NEW else last[row] for row in reply.rows]
        return Clustered(_with(reply.outcome, self._last.copy()))


def _with(outcome: Outcome, documents: list[Placement]) -> Outcome:
    return replace(outcome, window=replace(outcome.window, documents=documents))
