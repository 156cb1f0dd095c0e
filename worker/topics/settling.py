"""Decides between seating a window's new texts and partitioning it anew, and does either.

To partition for every document would cost the whole window each time, and give a borderline topic hundreds
of chances a day to flap.
"""

from typing import NamedTuple, Self

import numpy as np
from msgspec.structs import replace

from worker.model import Event
from worker.numeric.kernels import Flags, Ints
from worker.topics.gathering import gathered, stories_of_texts
from worker.topics.memory import Memory
from worker.topics.partition import partition, viable
from worker.topics.placing import Partition
from worker.topics.profiles import Profiles
from worker.topics.represent import Space
from worker.topics.seating import seated
from worker.topics.stopwatch import Stopwatch
from worker.topics.tracking import track

# A partition lasts until about this share of the window has come or gone, or this share has come and
# fitted no topic.
_CHANGED, _STRANGE = 0.25, 0.025


class Settled(NamedTuple):
    """A window's topics, and the places of its n documents."""

    memory: Memory
    profiles: Profiles
    parts: Partition
    seated: Flags  # (n,) whether it came after the last partition
    strange: Flags  # (n,) whether it also had no provisional topic
    quality: float | None = None  # at the last partition

    @classmethod
    def of(cls, memory: Memory, profiles: Profiles, parts: Partition) -> Self:
        nobody = np.zeros(len(parts.labels), bool)
        return cls(memory, profiles, parts, nobody, nobody)


def settle(
    last: Settled, earlier: Ints, space: Space, stories: Ints, k: int | None, time: str, watch: Stopwatch
) -> tuple[Settled, list[Event]]:
    """The next window, given each document's row in the `last`, or −1, and its story. Both are (n,)."""
    before, stories = earlier[space.first], stories_of_texts(space.rows, stories)
    prior, new = last.parts.take(before), np.flatnonzero(before < 0)
    prior.labels[new], prior.confidence[new] = last.profiles.assign([space.texts[row] for row in new])
    guests = np.append(last.seated, True)[before]
    strange = np.where(before < 0, prior.labels < 0, np.append(last.strange, False)[before])

    changes = max(len(earlier), len(last.seated)) - np.count_nonzero(earlier >= 0)
    wear = last.memory.wear + float(changes / _CHANGED + strange[new].sum() / _STRANGE) / len(earlier)
    if wear < 1 and k == last.memory.count and not space.drifted:
        parts = gathered(seated(space.graph, prior), stories)
        if viable(space, parts.labels, len(last.memory.topics)).all():
            quality = space.graph.agreement(parts.labels) if last.quality is None else last.quality
            memory, rows = replace(last.memory, wear=wear), space.rows
            return Settled(memory, last.profiles, parts.take(rows), guests[rows], strange[rows], quality), []

    # A seat was only a guess, which must not bind the new partition.
    prior.labels[strange], prior.confidence[guests], prior.points[guests] = -1, 0, np.nan
    if space.drifted:
        prior.confidence[:] /= 2  # it was won under other weights
    parts = partition(space, stories, k, prior, watch)
    profiles, after = Profiles.of(space, parts.labels), parts.take(space.rows)
    memory, events, points = track(last.memory, last.parts.take(earlier), after, profiles, time)
    settled = Settled.of(replace(memory, count=k, wear=0.0), profiles, after._replace(points=points))
    return settled._replace(quality=space.graph.agreement(parts.labels)), events
