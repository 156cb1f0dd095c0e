"""Arrays of cluster numbers, in which −1 means none."""

import numpy as np
from scipy.sparse import csr_array

from worker.numeric.kernels import Floats, Ints, Longs


def no_labels(count: int) -> Ints:
    return np.full(count, -1, np.int32)


def sizes_of(labels: np.ndarray, count: int = 0) -> Longs:
    """The size of each group, for at least `count` groups."""
    return np.bincount(labels + 1, minlength=count + 1)[1:]


def renumbered(labels: np.ndarray) -> Ints:
    """The same groups, numbered from 0 without a gap."""
    used = sizes_of(labels) > 0
    return lookup(np.cumsum(used) - 1, labels)


def lookup(table: np.ndarray, labels: np.ndarray) -> Ints:
    """`table[labels]`, with −1 staying −1."""
    return np.asarray(np.append(table, -1)[labels], np.int32)


def overlaps(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Longs:
    """How many items have each pair of labels."""
    both = (rows >= 0) & (columns >= 0)
    cells = rows[both].astype(np.int64) * shape[1] + columns[both]
    return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)


def centres(points: Floats, labels: Ints, count: int) -> Floats:
    """The mean of each group's rows."""
    rows = np.flatnonzero(labels >= 0)
    shares = 1 / np.bincount(labels[rows])[labels[rows]]
    return np.asarray(
        csr_array((shares.astype(np.float32), (labels[rows], rows)), shape=(count, len(labels))) @ points
    )


def commonest(groups: Ints, labels: Ints) -> Ints:
    """For each group, the label that most of its labelled members have."""
    table = overlaps(groups, labels, (int(groups.max()) + 1, max(int(labels.max()), 0) + 1))
    return np.where(table.any(axis=1), table.argmax(axis=1), -1).astype(np.int32)
