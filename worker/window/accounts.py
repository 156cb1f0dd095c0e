"""What the ledger remembers under each id, and how the sources that share one are told apart."""

import hashlib
import re
import unicodedata
from typing import Literal

import msgspec
from msgspec import Struct

from worker.model import Document, Version
from worker.window.holds import FOREVER, NO_HOLDS, Holds

SEPARATOR = "@@"  # between an id and its source, where another source had that id first
_WORLDWIDE = re.compile(r"(urn|tag|https?):", re.I)
_WITHDRAWALS_KEPT_SECONDS = 366 * 86400

# A `held` one waits for a notice, and an `embargoed` one for its time. Either may lack its text.
# An `absent` one has no text and waits for nothing: it was killed or rejected, or only a notice has named it.
Standing = Literal["live", "held", "embargoed", "expired", "absent"]


class Row(Struct, array_like=True, omit_defaults=True, gc=False):
    """One source's document. Stored by position: add fields only at the end, with defaults."""

    source: str  # as `address` spells it
    suffix: str  # what subscribers see after the sender's id
    state: Standing = "absent"
    digest: str = ""  # of the last text, if one has ever come
    entry: str = ""  # the input entry that brought that text
    story: str | None = None  # set when it expires, so None means that no subscriber has kept it
    version: Version = None  # the highest that has come with a text
    holds: Holds = NO_HOLDS
    order: int = 0  # rises with every change in the feed, so it sorts the live by age
    time: float = 0.0  # when it became live or held; under an embargo, when that ends
    position: int | None = None  # the entry's number in the input; None once the text is stored apart
    uncounted: bool = False  # the entry has no outcome yet


class Account(Struct, array_like=True, omit_defaults=True):
    """The documents that were sent under one id: nearly always one. Stored by position."""

    rows: list[Row]
    expiry: int = 0  # how many documents had expired when the last of these did
    keep_until: int = 0  # for the sake of its holds
    holds: Holds = NO_HOLDS  # from entries that named no source, and so bind any that comes later

    def rows_of(self, source: str, suffix: str) -> list[Row]:
        """The rows that an entry could mean. A source that is new here gets one."""
        if self.rows and not source:
            return self.rows
        for row in self.rows:
            if row.source == source or not (row.source or suffix):
                row.source = source
                return [row]
        taken = any(not row.suffix for row in self.rows)
        self.rows.append(Row(source, suffix or (SEPARATOR + source if taken else ""), holds=self.holds))
        return self.rows[-1:]

    def held_until(self, row: Row) -> float:
        """A notice from a source that has sent no text under this id may mean another's, and binds it too."""
        doubts = (each.holds for each in self.rows if each is not row and not each.digest)
        return max([row.holds.until, *(FOREVER if each.kill else each.until for each in doubts)])

    def renew(self, now: float) -> None:
        """Has it kept until its embargoes end, and for a year if only a sender can end a hold."""
        for holds in (row.holds for row in self.rows):
            lasting = holds.kill or holds.until == FOREVER
            end = max(now + _WITHDRAWALS_KEPT_SECONDS if lasting else 0, holds.embargo % FOREVER)
            self.keep_until = max(self.keep_until, int(end) + (end > 0))

    @property
    def active(self) -> bool:
        """The others are not kept in memory."""
        return any(row.state not in ("expired", "absent") for row in self.rows)


def account_id(id_: str) -> str:
    """The sender's own part of an id."""
    return id_.partition(SEPARATOR)[0]


def address(document: Document) -> tuple[str, str, str]:
    """An entry's account, its source, and the suffix if its id has one. A URI is the same from any source."""
    id_, separator, source = document.id.partition(SEPARATOR)
    if separator:
        return id_, source or separator, separator + source
    if not document.source or _WORLDWIDE.match(id_):
        return id_, "", ""
    return id_, "".join(unicodedata.normalize("NFKC", document.source).casefold().split()), ""


def digest(document: Document) -> str:
    """Names an id with its content. Stored, so it must never change for the same document."""
    content = (document.id, document.title, document.text, document.embargo)
    details = (document.published, document.source, document.url)
    return hashlib.sha256(msgspec.msgpack.encode(content + details)).hexdigest()[:24]
