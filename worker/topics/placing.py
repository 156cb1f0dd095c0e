"""Where texts or documents are: in which topic, how surely, and at which point of the map."""

from typing import NamedTuple, Self

import numpy as np

from worker.numeric.kernels import Floats, Ints
from worker.numeric.labels import lookup, no_labels


class Partition(NamedTuple):
    """Of n texts, or of n documents."""

    labels: Ints  # (n,) the topic, or −1
    confidence: Floats  # (n,) the probability that it belongs there
    points: Floats  # (n, 2) the map; NaN for one that has no place yet

    @classmethod
    def blank(cls, n: int) -> Self:
        return cls(no_labels(n), np.zeros(n, np.float32), np.full((n, 2), np.nan, np.float32))

    def take(self, rows: Ints) -> "Partition":
        """A copy of these rows. Row −1 is blank."""
        blank = self.blank(1)
        confidence, points = (
            np.append(self.confidence, blank.confidence),
            np.vstack([self.points, blank.points]),
        )
        return Partition(lookup(self.labels, rows), confidence[rows], points.take(rows, axis=0))
