"""How well stories agree with known events."""

import numpy as np
from numpy.typing import ArrayLike


def b_cubed(events: ArrayLike, stories: ArrayLike) -> float:
    """The F1 of two means over the documents: how much of its story is its event, and the reverse."""
    truth, found = (np.unique(each, return_inverse=True)[1] for each in (events, stories))
    _, cells, counts = np.unique(truth * len(found) + found, return_inverse=True, return_counts=True)
    precision, recall = ((counts[cells] / np.bincount(each)[each]).mean() for each in (found, truth))
    return float(2 * precision * recall / (precision + recall))
