"""Which documents may be published, in order of age. In doubt, a document stays unpublished."""

import heapq
import math
from collections.abc import Mapping
from typing import Literal

from msgspec.structs import replace

from worker.model import Document
from worker.text.plain import trimmed
from worker.window.accounts import Account, Row, Standing, account_id, address, digest
from worker.window.changes import Changes
from worker.window.holds import FOREVER, Origin, heed
from worker.window.tally import Tally
from worker.window.versions import higher, newest

MAX_HELD_TEXTS = 10_000  # that came already held
_MAX_HELD = 100_000  # past this a hold still binds, but its text is not kept and `status` does not show it
_HELD_SECONDS = 30 * 86400  # how long a text waits for a notice

# What became of an entry. One that is `kept` gets its outcome when it enters a window, or is replaced.
Verdict = Literal[
    "kept", "unchanged", "superseded", "withdrawal", "notice", "no_text", "ambiguous_id", "too_many_embargoes"
]
REASONS = {  # of the verdicts that reject an entry
    "no_text": "there is neither a title nor a text, and none is kept under this id",
    "ambiguous_id": "several sources use this id, and the entry names none of them",
    "too_many_embargoes": f"{MAX_HELD_TEXTS:,} documents are under embargo or withheld already",
}


class Ledger:
    """Applies entries to their accounts, and sorts the documents by their standing.

    Only active accounts outlast `hand_over`: put any other that is stored into `accounts` before `accept`.
    `entered` and `withdrawn` collect what each call did, for the caller to act on and clear.
    """

    def __init__(self, max_held_texts: float = MAX_HELD_TEXTS) -> None:
        self.accounts: dict[str, Account] = {}
        self.changed: set[str] = set()  # of the accounts
        # From here on, documents go by the ids that subscribers see.
        self.live: dict[str, Row] = {}  # oldest first
        self.held: dict[str, Row] = {}
        self.embargoed: dict[str, Row] = {}
        self.documents: dict[str, Document] = {}  # of those three
        self.waiting: dict[str, None] = {}  # the live ones that no window has had, oldest first
        self.entered: list[str] = []
        self.withdrawn: list[tuple[str, str | None]] = []  # each with its story, if it had expired
        self.tally = Tally()
        self._shelves = {"live": self.live, "held": self.held, "embargoed": self.embargoed}
        self._order = 0
        self._stored: dict[str, str] = {}  # the digests of the texts that are stored apart
        self._alarms: list[tuple[float, int, str]] = []  # a heap of times, with rows' orders and ids
        self._max_held_texts = max_held_texts

    def load(
        self, accounts: Mapping[str, Account], documents: Mapping[str, Document], clustered: int
    ) -> None:
        """Fills a new ledger. Live documents up to the order `clustered` have been in a window."""
        self.accounts.update(accounts)
        rows = [(id_ + row.suffix, row) for id_, account in accounts.items() for row in account.rows]
        for id_, row in sorted(rows, key=lambda each: each[1].order):
            self._shelve(id_, row, documents.get(id_))
            if row.position is None and id_ in documents:
                self._stored[id_] = row.digest
            if row.state == "live" and row.order <= clustered:
                self.mark_clustered(id_)
        self._order = max([clustered, *(row.order for _, row in rows)])

    def accept(self, entry: Document, origin: Origin, now: float) -> Verdict:
        """Applies a document or a notice. A correction becomes the newest document."""
        id_, source, suffix = address(entry)
        account = self.accounts.setdefault(id_, Account([]))
        self.changed.add(id_)
        if entry.status == "unknown":
            # It may mean nothing, so a file that is sent again without its status column must get through.
            entry = replace(entry, status="withheld" if any(row.digest for row in account.rows) else None)
            if not (entry.status or entry.embargo):
                return "notice"
        rows = account.rows_of(source, suffix)
        written = [row for row in rows if row.digest] or rows[:1]
        certain = len(written) == 1
        for row in rows:
            row.holds = heed(row.holds, entry, row.version, origin, may_ease=certain)
        if not source:
            account.holds = heed(account.holds, entry, None, origin, may_ease=certain)
        account.renew(now)

        verdict: Verdict = "notice"
        if entry.has_text and entry.status != "canceled":
            verdict = self._take_text(id_, written[0], entry, origin, now) if certain else "ambiguous_id"
        for row in account.rows:
            self._review(id_, row, origin.time, now)
        if entry.status in ("withheld", "canceled"):
            return "withdrawal"
        useless = verdict == "notice" and all(row.state == "absent" and not row.holds.kill for row in rows)
        return "no_text" if useless and not account.keep_until > now else verdict

    def next_alarm(self) -> float:
        """When an embargo next ends, or a text has waited too long for its notice."""
        while self._alarms:
            time, order, id_ = self._alarms[0]
            if (row := self.embargoed.get(id_) or self.held.get(id_)) and row.order == order:
                return time
            heapq.heappop(self._alarms)
        return math.inf

    def pass_time(self, now: float) -> None:
        """Acts on the alarms up to now."""
        while (time := self.next_alarm()) <= now:
            id_ = heapq.heappop(self._alarms)[2]
            if id_ in self.held:
                self._move(id_, self.held[id_], "absent")
            else:
                self._review(account_id(id_), self.embargoed[id_], time, now)

    def mark_clustered(self, id_: str) -> None:
        del self.waiting[id_]
        self.live[id_].uncounted = False

    def expire(self, id_: str, story: str | None, expiry: int) -> None:
        row = self.live[id_]
        row.story, self.accounts[account_id(id_)].expiry = story or "", expiry
        self._move(id_, row, "expired")

    def drop(self, id_: str) -> None:
        """Withdraws a live document that has been rejected or lost. It may be sent again."""
        self.live[id_].uncounted = False
        self._move(id_, self.live[id_], "absent")

    def store_apart(self, before: int) -> None:
        """Frees the input's entries before a position, by marking live documents there to be stored."""
        for id_, row in self.live.items():
            if row.position is not None:
                if row.position >= before:
                    break
                row.position = None
                self.changed.add(account_id(id_))

    def hand_over(self, changes: Changes) -> None:
        """Adds the changed accounts and texts to a commit, and lets go of the inactive accounts."""
        while self.changed:
            account = self.accounts[own_id := self.changed.pop()]
            for row in account.rows:
                id_ = own_id + row.suffix
                if row.position is None and id_ in self.documents:
                    if self._stored.get(id_) != row.digest:
                        self._stored[id_], changes.documents[id_] = row.digest, self.documents[id_]
                elif self._stored.pop(id_, None):
                    changes.documents[id_] = None
            changes.accounts[own_id] = account if account.active else None
            if not account.active:
                changes.inactive[own_id] = self.accounts.pop(own_id)
        changes.tally, self.tally = self.tally, Tally()

    def waiting_since(self) -> float | None:
        return next((self.live[id_].time for id_ in self.waiting), None)

    def oldest_entry(self) -> str | None:
        """The first input entry that holds the only copy of a live document."""
        return next((row.entry for row in self.live.values() if row.position is not None), None)

    def _take_text(self, own_id: str, row: Row, entry: Document, origin: Origin, now: float) -> Verdict:
        id_, content, kill = own_id + row.suffix, digest(entry), row.holds.kill
        killed = kill is not None and (row.holds.kills(entry.version) or origin.overtaken_by(kill.entry))
        if killed or higher(row.version, entry.version) or origin.overtaken_by(row.entry):
            row.digest = row.digest or content
            self.tally.kept_out += killed
            return "superseded"
        row.version = newest(row.version, entry.version)
        if content == row.digest and (id_ in self.documents or row.state == "expired"):
            return "unchanged"
        row.digest, row.entry = content, origin.entry
        state, time = self._standing(own_id, row, origin.time, now)
        held_texts = len(self.documents) - len(self.live) - (row.state != "live" and id_ in self.documents)
        room = state == "live" or held_texts < self._max_held_texts
        self.tally.outcomes["superseded"] += row.uncounted
        row.uncounted = False
        self._move(id_, row, state, time, trimmed(replace(entry, id=id_)) if room else None)
        row.uncounted = room and entry.status != "withheld"
        # An embargo might not read the same under another time zone, so its entry is never read again.
        if state == "live" and entry.embargo is None and not origin.resent:
            row.position = origin.position
        return "kept" if room else "too_many_embargoes"

    def _standing(self, own_id: str, row: Row, arrival: float, now: float) -> tuple[Standing, float]:
        """Where a row belongs if it has a text, with its `time` there."""
        until = self.accounts[own_id].held_until(row)
        if row.holds.kills(row.version):
            return "absent", 0.0
        if until == FOREVER:
            return "held", now
        return ("embargoed", until) if until > now else ("live", max(arrival, until))

    def _review(self, own_id: str, row: Row, arrival: float, now: float) -> None:
        """Moves a row to where its holds now put it."""
        id_ = own_id + row.suffix
        (state, time), document = self._standing(own_id, row, arrival, now), self.documents.get(id_)
        if state == "live" and document is None:
            state = "expired" if row.state == "expired" else "absent"
        if state != row.state or (state == "embargoed" and time != row.time):
            if state != "live" and len(self.held) + len(self.embargoed) >= _MAX_HELD:
                state = "absent"
            self._move(id_, row, state, time, document)

    def _move(
        self, id_: str, row: Row, state: Standing, time: float = 0.0, document: Document | None = None
    ) -> None:
        if row.state in ("live", "expired") and state not in ("live", "expired"):
            self.withdrawn.append((id_, row.story))
            row.story = None
        self._shelves.get(row.state, {}).pop(id_, None)
        self.documents.pop(id_, None)
        self.waiting.pop(id_, None)
        self.changed.add(account_id(id_))
        self.tally.held += state == "held" and row.state != "held"
        row.state, row.position = state, None
        if state in self._shelves:
            self._order += 1
            row.order, row.time = self._order, time
            self._shelve(id_, row, document)
        else:
            self.tally.outcomes["superseded"] += row.uncounted
            row.order, row.time, row.uncounted = 0, 0.0, False
        if state == "live":
            self.entered.append(id_)

    def _shelve(self, id_: str, row: Row, document: Document | None) -> None:
        self._shelves.get(row.state, {})[id_] = row
        if document is not None:
            self.documents[id_] = document
        if row.state == "live":
            self.waiting[id_] = None
        elif row.state in self._shelves:
            heapq.heappush(self._alarms, _alarm(id_, row))
            if len(self._alarms) > 2 * (len(self.held) + len(self.embargoed)) + 100:  # most are outdated
                self._alarms = sorted(_alarm(*each) for each in (self.held | self.embargoed).items())


def _alarm(id_: str, row: Row) -> tuple[float, int, str]:
    return row.time + (_HELD_SECONDS if row.state == "held" else 0), row.order, id_
