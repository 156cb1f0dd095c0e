"""Stories that are getting much more than their usual share of the arrivals.

A share, unlike a rate by the clock, stays the same when the whole wire wakes up or a backlog drains.
"""

import numpy as np
from scipy.special import bdtrc

from worker.kernels import Doubles, Flags, Ints

_RECENT_SHARE, _LEAST_RECENT = 0.1, 20
_LEAST_ARRIVALS = 4
_START, _CONTINUE = 2.5, 1.5  # times the usual share
_CHANCE = 1e-4


def surging(labels: Ints, arrived: int, last_shares: Doubles, already: Flags) -> Flags:
    """`labels` has the cluster of each document that is no reprint, oldest first; `arrived` of them are new.

    The usual share is a story's share of the older documents, or of the last window if there are few.
    """
    k = len(already)
    recent = min(len(labels), max(arrived, round(_RECENT_SHARE * len(labels)), _LEAST_RECENT))
    older = len(labels) - recent
    earlier, arrivals = (np.bincount(part + 1, minlength=k + 1)[1:] for part in np.split(labels, [older]))
    usual = (earlier + 1) / (older + 2) if older >= recent else np.minimum(last_shares + 1 / (recent + 2), 1)
    expected = usual * recent
    unlikely = bdtrc(arrivals - 1, recent, usual) < _CHANCE
    starts = (arrivals >= np.maximum(_START * expected, _LEAST_ARRIVALS)) & unlikely
    return np.asarray(starts | (already & (arrivals >= _CONTINUE * expected)))
