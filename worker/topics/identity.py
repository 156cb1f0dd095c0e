"""Which of a window's topics continue which earlier ones, and what became of the rest."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from worker.model import Event
from worker.numeric.kernels import Floats, Longs

_SAME_SUBJECT = 0.3  # the cosine between two gists at which one topic can continue another
_SAME_GROWING = 0.5  # the same, if it has grown: a new subject would come in that way
_WITNESSES = 3  # surviving documents, below which a topic is judged by its subject alone
_REMNANT = 0.25  # of its peak size; a topic that has dwindled below this closes, and does not merge


class Lineage(NamedTuple):
    """Rows are the earlier topics, and columns the new ones."""

    shared: Longs  # surviving documents that went from each to each
    likeness: Floats  # of each earlier topic's subject with each new one
    peaks: Longs  # the largest size that each earlier topic had
    sizes: Longs  # of the new topics


def heirs(lineage: Lineage) -> dict[int, int]:
    """For each new topic that continues an earlier one, that one's row. Most documents keep their id."""
    shared, likeness = lineage.shared, lineage.likeness
    survivors = shared.sum(axis=1, keepdims=True)
    # An id follows a good part of its documents, but ends with its subject: strays must not carry it on.
    needed = np.where(lineage.sizes > survivors, _SAME_GROWING, _SAME_SUBJECT)
    intact = 4 * shared >= 3 * np.maximum(lineage.peaks[:, None], lineage.sizes)
    on_subject = (likeness >= needed) | intact
    by_documents = (3 * shared >= survivors) & (shared > 0) & on_subject
    by_subject = (survivors < _WITNESSES) & (likeness >= _SAME_SUBJECT)
    scores = np.where(by_documents | by_subject, shared + likeness, 0)
    rows, columns = linear_sum_assignment(scores, maximize=True)
    return {
        int(column): int(row) for row, column in zip(rows, columns, strict=True) if scores[row, column] > 0
    }


def events(lineage: Lineage, old_ids: Sequence[str], new_ids: Sequence[str]) -> list[Event]:
    """Every id that appears is `created` or `split` off, and every id that goes is `merged` or `closed`."""
    shared, earlier, present = lineage.shared, set(old_ids), set(new_ids)
    result: list[Event] = []
    merged: dict[str, list[str]] = {}
    split: dict[str, list[str]] = {}
    for row, topic in enumerate(old_ids):
        if topic in present:
            continue
        moved = shared[row].max(initial=0)
        if moved >= max(2, _REMNANT * lineage.peaks[row]):
            merged.setdefault(new_ids[int(shared[row].argmax())], []).append(topic)
        else:
            result.append(Event("closed", [topic], []))
    for column, topic in enumerate(new_ids):
        if topic in earlier:
            continue
        inherited = shared[:, column]
        parent = (
            old_ids[int(inherited.argmax())]
            if 2 * inherited.max(initial=0) >= lineage.sizes[column]
            else None
        )
        if parent is not None and parent in present:
            split.setdefault(parent, []).append(topic)
        else:
            result.append(Event("created", [], [topic]))
    result += [Event("split", [parent], [parent, *children]) for parent, children in split.items()]
    return result + [
        Event("merged", [*([heir] if heir in earlier else []), *gone], [heir])
        for heir, gone in merged.items()
    ]
