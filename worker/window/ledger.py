"""Which documents of a feed are live: versions, withdrawals and embargoes. It is told the time."""

import heapq
import sys
from collections import OrderedDict
from collections.abc import Iterable, Mapping
from datetime import datetime

from msgspec.structs import replace

from worker.model import Document
from worker.window.records import Row, Standing, digest, judge
from worker.window.tally import Tally

REMEMBERED = 50_000  # ids of expired documents, and as many again of withdrawn ones
MAX_EMBARGOED = 10_000


class EmbargoesFull(Exception):
    """The document changed nothing, and must be rejected."""


class Ledger:
    """Holds one record for each id, and notes which have changed so that only those are stored."""

    def __init__(self, remembered: int = REMEMBERED, max_embargoed: int = MAX_EMBARGOED) -> None:
        self.live: dict[str, Row] = {}  # oldest first
        self.embargoed: dict[str, Row] = {}
        self.documents: dict[str, Document] = {}  # of the live and the embargoed
        self.order = 0
        self.clustered_through = 0  # live documents up to this order have been in a window
        self.waiting: dict[str, None] = {}  # the live ones that have not, oldest first
        self.changed: set[str] = set()
        self.tally = Tally()
        # Apart, so that ordinary traffic never pushes out the memory of a withdrawal.
        self._expired: OrderedDict[str, Row] = OrderedDict()
        self._withdrawn: OrderedDict[str, Row] = OrderedDict()
        self._releases: list[tuple[float, int, str]] = []  # a heap; may hold replaced versions
        self._remembered = remembered
        self._max_embargoed = max_embargoed

    def load(self, records: Mapping[str, Row], documents: Mapping[str, Document], published: int) -> None:
        """Fills a new ledger. A live record without its document was removed from the input by others."""
        self.clustered_through = self.order = published
        for id_, record in sorted(records.items(), key=lambda item: item[1].order):
            self._file(id_, record, documents.get(id_))
            self.order = max(self.order, record.order)
        for id_ in [id_ for id_ in self.live if id_ not in documents]:
            lost = id_ in self.waiting
            self.tally.lost += lost
            self.retire(id_, "dropped" if lost else "expired")

    def record(self, id_: str) -> Row | None:
        return (
            self.live.get(id_)
            or self._expired.get(id_)
            or self.embargoed.get(id_)
            or self._withdrawn.get(id_)
        )

    def accept(
        self,
        document: Document,
        now: float,
        arrival: float = 0.0,
        entry: str = "",
        position: int | None = None,
    ) -> bool:
        """Applies one entry, and says whether it won. A correction becomes the newest document."""
        id_, key = document.id, digest(document)
        known = self.record(id_)
        verdict = judge(known, document, key)
        version = known.version if known and document.version is None else document.version
        if known and verdict != "wins":
            self.tally.outcomes[verdict] += 1
            if verdict == "unchanged" and version != known.version:
                self._amend(id_, replace(known, version=version))
            return False

        if document.status != "usable":
            self.tally.outcomes["withdrawal"] += 1
            record = Row(document.status, self.order + 1, known.digest if known else "", version)
        elif document.embargo is None:
            record = Row("live", self.order + 1, key, version, arrival, entry, position)
        elif (release := datetime.fromisoformat(document.embargo).timestamp()) <= now:
            # Stored apart, as the entry might not read the same under another time zone.
            record = Row("live", self.order + 1, key, version, max(arrival, release), entry)
        elif len(self.embargoed) < self._max_embargoed or id_ in self.embargoed:
            record = Row("embargoed", self.order + 1, key, version, release, entry)
        else:
            raise EmbargoesFull(f"{self._max_embargoed:,} documents are under embargo already")
        if id_ in self.waiting or id_ in self.embargoed:
            self.tally.outcomes["superseded"] += 1
        self._put(id_, record, document)
        return True

    def next_release(self) -> float | None:
        while self._releases:
            time, order, id_ = self._releases[0]
            if id_ in self.embargoed and self.embargoed[id_].order == order:
                return time
            heapq.heappop(self._releases)
        return None

    def release(self, now: float) -> list[str]:
        """Makes live the documents whose embargo has ended, and returns their ids."""
        released = []
        while (time := self.next_release()) is not None and time <= now:
            id_ = self._releases[0][2]
            record = replace(self.embargoed[id_], state="live", order=self.order + 1)
            self._put(id_, record, self.documents[id_])
            released.append(id_)
        return released

    def retire(self, id_: str, state: Standing) -> None:
        known = self.live[id_]
        self._put(id_, Row(state, self.order + 1, known.digest, known.version), None)

    def store_apart(self, before: int) -> None:
        """Frees the input's entries before a position, by marking live documents there to be stored."""
        for id_, record in self.live.items():
            if record.position is not None:
                if record.position >= before:
                    break
                self._amend(id_, replace(record, position=None))

    def waiting_since(self) -> float | None:
        return next((self.live[id_].time for id_ in self.waiting), None)

    def oldest_entry(self) -> str | None:
        """The first input entry that holds the only copy of a live document."""
        return next((record.entry for record in self.live.values() if record.position is not None), None)

    def _shelf(self, state: Standing) -> dict[str, Row]:
        if state == "live":
            return self.live
        if state == "embargoed":
            return self.embargoed
        return self._expired if state == "expired" else self._withdrawn

    def _amend(self, id_: str, record: Row) -> None:
        self._shelf(record.state)[id_] = record
        self.changed.add(id_)

    def _put(self, id_: str, record: Row, document: Document | None) -> None:
        if known := self.record(id_):
            del self._shelf(known.state)[id_]
            self.documents.pop(id_, None)
            self.waiting.pop(id_, None)
        self.order = record.order
        self.changed.add(id_)
        self._file(id_, record, document)

    def _file(self, id_: str, record: Row, document: Document | None) -> None:
        shelf = self._shelf(record.state)
        shelf[id_] = record
        if isinstance(shelf, OrderedDict):
            if len(shelf) > self._remembered:
                self.changed.add(shelf.popitem(last=False)[0])
            return
        if document is not None:
            self.documents[id_] = document
        if record.state == "embargoed":
            heapq.heappush(self._releases, (record.time, record.order, id_))
            if len(self._releases) > 2 * len(shelf) + 100:
                self._releases = sorted((each.time, each.order, name) for name, each in shelf.items())
        elif record.order > self.clustered_through:
            self.waiting[id_] = None


def latest(documents: Iterable[Document], now: float) -> list[Document]:
    """The documents that a worker would cluster at `now`, oldest first, had they arrived in this order."""
    ledger = Ledger(remembered=sys.maxsize, max_embargoed=sys.maxsize)
    for document in documents:
        ledger.accept(document, now)
    return [ledger.documents[id_] for id_ in ledger.live]
