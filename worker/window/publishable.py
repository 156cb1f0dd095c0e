"""The ledger's rules for a list of documents, with no stream around them."""

import math
from collections.abc import Iterable

from worker.model import Document
from worker.window.holds import Origin
from worker.window.ledger import Ledger


def publishable(entries: Iterable[Document], now: float) -> tuple[list[Document], dict[str, list[str]]]:
    """What a worker would cluster at `now`, oldest first, and the ids that it would keep back, by reason."""
    ledger = Ledger(max_held_texts=math.inf)
    verdicts = [(each.id, ledger.accept(each, Origin(), now)) for each in entries]
    rows = ((id_ + row.suffix, row) for id_, account in ledger.accounts.items() for row in account.rows)
    kept_back = {
        "canceled": [id_ for id_, row in rows if row.holds.kills(row.version)],
        "under embargo": list(ledger.embargoed),
        "held until further notice": list(ledger.held),
        "with no text": [id_ for id_, verdict in verdicts if verdict == "no_text" and id_ not in ledger.live],
        "with no source, where several share the id": [
            id_ for id_, each in verdicts if each == "ambiguous_id"
        ],
    }
    return [ledger.documents[id_] for id_ in ledger.live], {why: ids for why, ids in kept_back.items() if ids}
