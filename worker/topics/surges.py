"""Topics that are getting much more than their usual share of the arrivals.

A share, unlike a rate by the clock, stays the same when the whole wire wakes up or a backlog drains.
"""

import numpy as np
from scipy.special import bdtrc

from worker.numeric.kernels import Doubles, Flags, Ints
from worker.numeric.labels import sizes_of

FRESH_SECONDS = 3 * 3600  # a document that came longer ago is no part of a surge, however quiet the wire is

_RECENT_SHARE, _LEAST_RECENT = 0.1, 20
_NEWBORN_REACH = 3  # a subject can take a window or two to become a topic, so a new one looks further back
_LEAST_ARRIVALS = 4
_START, _CONTINUE = 2.5, 1.5  # times the usual share
_CHANCE = 1e-4  # with tens of topics and thousands of windows a day, a looser test would cry wolf


def surging(labels: Ints, arrived: int, fresh: int, last_shares: Doubles, already: Flags) -> Flags:
    """Whether each of k topics surges, given its share (k,) of the last window, and whether it did then.

    `labels` (n,) has the topic of each document that is no reprint, oldest first. So many of them have
    just `arrived`, and so many are `fresh`. A topic that the last window lacked has a share of 0 in it.
    """
    recent = max(arrived, round(_RECENT_SHARE * len(labels)), _LEAST_RECENT)
    further = min(_NEWBORN_REACH * recent, len(labels) // 2, fresh)
    late = (last_shares == 0) & _above_usual(labels, further, last_shares, already)
    return np.asarray(_above_usual(labels, min(recent, fresh), last_shares, already) | late)


def _above_usual(labels: Ints, recent: int, last_shares: Doubles, already: Flags) -> Flags:
    """The usual share is a topic's share of the older documents, or of the last window if there are few."""
    k, older = len(already), len(labels) - recent
    earlier, arrivals = (sizes_of(part, k) for part in np.split(labels, [older]))
    usual = (earlier + 1) / (older + 2) if older >= recent else np.minimum(last_shares + 1 / (recent + 2), 1)
    expected = usual * recent
    unlikely = bdtrc(arrivals - 1, recent, usual) < _CHANCE
    starts = (arrivals >= np.maximum(_START * expected, _LEAST_ARRIVALS)) & unlikely
    return np.asarray(starts | (already & (arrivals >= np.maximum(_CONTINUE * expected, 1))))
