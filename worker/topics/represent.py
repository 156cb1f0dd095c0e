"""The first step: a window's texts as vectors with neighbours, at the cost of the texts that are new."""

from collections.abc import Callable, Sequence
from itertools import count, filterfalse
from typing import NamedTuple

import numpy as np

from worker.numeric.kernels import Flags, Ints
from worker.text.terms import Terms
from worker.text.texts import Reviewed
from worker.topics.graph import Graph, extended
from worker.topics.stopwatch import Stopwatch
from worker.topics.vectors import Intake, Vectors, Weighed, Weighting, carried, selected, take_in, vectors_of
from worker.topics.vocabulary import Vocabulary

_MUCH_COPIED = 0.005  # the share of a window at which the copies of one text are a topic by themselves

# The weights are learned anew when this share of the texts has changed since; sooner scored no better. But
# old weights hide a new subject, so a far smaller share does it if those texts are novel, which is to have
# most of their neighbours in the newest quarter of the window.
_CHANGED, _NOVEL, _NEWEST = 0.8, 0.02, 0.25


class Space(NamedTuple):
    """A window's n distinct texts. Copies of a text count once."""

    texts: list[Terms]
    row_of: dict[Terms, int]
    rows: Ints  # (documents,) each document's text
    first: Ints  # (n,) each text's oldest document
    copied: Flags  # (n,) whether it is much reprinted
    vocabulary: Vocabulary
    weighting: Weighting
    vectors: Vectors
    graph: Graph
    changes: int  # texts that have come or gone since the weights were learned, whichever are more
    novel: int  # of those that have come
    drifted: bool = False  # whether the last window's weights would no longer do


def distinct(
    terms: Sequence[Terms], fullest: Ints, earlier: Sequence[Terms]
) -> tuple[dict[Terms, int], Ints]:
    """The row of each distinct text, and each document's row.

    Those of the `earlier` texts that are left come first. The rest go in an order that depends on their
    content alone, so the order within a batch changes nothing.
    """
    documents = [terms[row] for row in fullest.tolist()]
    present = dict.fromkeys(documents)
    row_of = dict(zip(filter(present.__contains__, earlier), count()))
    new = sorted(filterfalse(row_of.__contains__, present), key=lambda text: text.digest)
    row_of.update(zip(new, count(len(row_of))))
    return row_of, np.fromiter(map(row_of.__getitem__, documents), np.int32, len(documents))


def represent(
    reviewed: Reviewed, last: Space | None, watch: Stopwatch, learn: Callable[[Intake], Weighed] = selected
) -> Space:
    """The space of a window with at least one document. It uses up the `last` window's."""
    earlier = last.texts if last else []
    row_of, rows = distinct(reviewed.terms, reviewed.fullest, earlier)
    kept = np.fromiter(map(row_of.__contains__, earlier), bool, len(earlier))
    texts, old = list(row_of), int(kept.sum())
    changes = last.changes + max(len(texts), len(earlier)) - old if last else 0
    if changes >= _CHANGED * len(texts):
        return represent(reviewed, None, watch, learn)._replace(drifted=True)
    first = np.empty(len(row_of), np.int32)
    first[rows[::-1]] = np.arange(len(rows))[::-1]  # of repeated places, the last to be set counts
    copied = np.bincount(rows) >= max(2, _MUCH_COPIED * len(rows))

    vocabulary = last.vocabulary if last else Vocabulary()
    vocabulary.remove([earlier[row] for row in np.flatnonzero(~kept)])
    intake = take_in(vocabulary, texts[old:], copied[old:])
    watch.lap("matrix")
    weighed = carried(intake, last.weighting) if last else learn(intake)
    weighting, vectors = weighed.weighting, vectors_of(intake, weighed)
    vectors = vectors.after(last.vectors, kept) if last else vectors
    watch.lap("selection")
    graph = extended(last.graph.of(kept) if last else Graph.blank(len(texts)), vectors)
    watch.lap("neighbours")
    novel = (
        last.novel + graph.inward(old, len(texts) - min(changes, int(_NEWEST * len(texts)))) if last else 0
    )
    if novel >= _NOVEL * len(texts):
        return represent(reviewed, None, watch, learn)._replace(drifted=True)
    return Space(texts, row_of, rows, first, copied, vocabulary, weighting, vectors, graph, changes, novel)
