"""Reads a feed that was stored in format 1. One commit then stores it in today's.

Format 1 has a field `r:<id>` for each id that is remembered, `s:<id>` for each that subscribers have, and
`d:<id>` as today.
"""

from collections.abc import Mapping

import msgspec
from msgspec import Struct

from worker.model import Assignment, Document, Placement
from worker.window.accounts import Account, Row, Standing, address
from worker.window.changes import Changes, Saved, Withdrawal
from worker.window.holds import Decision, Holds

_STANDINGS: dict[str, Standing] = {
    "live": "live",
    "embargoed": "embargoed",
    "expired": "expired",
    "withheld": "held",
}


class _Remembered(Struct, array_like=True):
    state: str
    order: int
    digest: str
    version: int | float | None  # the highest seen
    time: float = 0.0
    entry: str = ""
    position: int | None = None


class _Shown(Struct, array_like=True):
    cluster: str | None
    confidence: float
    duplicate_of: str | None
    order: int  # 0 if only an arrival has named it


def migrate(fields: Mapping[str, bytes], saved: Saved, now: float) -> list[str]:
    """Fills in the accounts and what subscribers have, and returns the fields that must be deleted."""
    checkpoint = saved.checkpoint
    checkpoint.settings = ""  # so that a window is made at once, and gives the documents their stories
    if checkpoint.published_at is not None:
        checkpoint.window_seq = checkpoint.snapshot_seq = (
            saved.snapshot.seq if saved.snapshot else checkpoint.seq
        )
    placed = {each.id: each for each in saved.snapshot.documents} if saved.snapshot else {}
    for id_, data in _table(fields, "s:").items():
        topic, confidence, original, order = msgspec.structs.astuple(msgspec.json.decode(data, type=_Shown))
        if order:
            saved.placed[id_] = placed.get(id_) or Placement(id_, "", topic, confidence, 0.0, 0.0, original)
        else:
            saved.provisional[id_] = Assignment(id_, topic, confidence, original)

    known = {id_: msgspec.json.decode(data, type=_Remembered) for id_, data in _table(fields, "r:").items()}
    for id_, old in sorted(known.items(), key=lambda each: each[1].order):
        own_id, source, suffix = address(Document(id_))
        account = saved.accounts.setdefault(own_id, Account([]))
        account.rows.append(row := _row(old, source, suffix, checkpoint.cursor, now))
        if not suffix and old.state != "embargoed":
            account.holds = row.holds
        if old.state == "expired":
            checkpoint.expired = account.expiry = checkpoint.expired + 1
        account.renew(now)
    for id_ in (*saved.placed, *saved.provisional):
        if id_ not in known or known[id_].state not in ("live", "expired"):
            saved.withdrawals[id_] = Withdrawal(untold=True)
    return [name for name in fields if name.startswith(("r:", "s:"))]


def finish(saved: Saved) -> Changes:
    """Once the documents have been found, notes their sources, and returns the commit that stores it all."""
    for own_id, account in saved.accounts.items():
        for row in account.rows:
            if document := saved.documents.get(own_id + row.suffix):
                row.source = address(document)[1]
    inactive = {id_: each for id_, each in saved.accounts.items() if not each.active}
    saved.accounts = {id_: each for id_, each in saved.accounts.items() if each.active}
    return Changes(
        saved.checkpoint,
        accounts=dict(saved.accounts),
        placed=dict(saved.placed),
        provisional=dict(saved.provisional),
        withdrawals=dict(saved.withdrawals),
        inactive=inactive,
    )


def _table(fields: Mapping[str, bytes], prefix: str) -> dict[str, bytes]:
    return {name.removeprefix(prefix): data for name, data in fields.items() if name.startswith(prefix)}


def _row(old: _Remembered, source: str, suffix: str, cursor: str, now: float) -> Row:
    """Where format 1 did not note an entry, the last that was read stands in, so `resend` undoes nothing."""
    entry = old.entry or ("" if old.state == "dropped" else cursor)
    row = Row(source, suffix, _STANDINGS.get(old.state, "absent"), old.digest, entry, version=old.version)
    decision = Decision(old.version, entry)
    if old.state == "expired":
        row.story = ""
    elif old.state == "canceled":
        row.holds = Holds(kill=decision)
    elif old.state == "withheld":
        row.holds, row.order, row.time = Holds(status="withheld", status_from=decision), old.order, now
    elif old.state != "dropped":
        row.order, row.time, row.position, row.uncounted = old.order, old.time, old.position, True
    if old.state == "embargoed":
        row.holds = Holds(embargo=old.time, embargo_from=decision)
    return row
