"""How heavily a feed covers its events, as the newest documents' lists of kin show without any label."""

import numpy as np

from worker.numeric.kernels import Floats, Ints, leaf

# After any change to them, run `make refit`.
MEASURES = (
    "crowded",  # the share of the newest documents that have many close kin
    "few",  # the logarithm of how many times too few the documents are for that share to show much
)

_NEWEST, _ENOUGH = 2000, 650  # documents
_MANY, _CLOSE = 8, 0.33  # kin, and their cosine


@leaf
def measure_crowding(likeness: Floats, groups: Ints, count: int, measures: Floats) -> None:
    """Fills `measures`, from the first `count` rows of the Shelves' arrays."""
    live = crowded = 0
    for row in range(max(0, count - _NEWEST), count):
        live += groups[row] >= 0
        crowded += (groups[row] >= 0) & (likeness[row, _MANY - 1] > _CLOSE)
    measures[0], measures[1] = crowded / max(live, 1), np.log(max(1.0, _ENOUGH / max(live, 1)))
