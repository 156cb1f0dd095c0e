"""Marks down the heat of stories that may be only a theme, or a series such as lottery draws."""

from collections.abc import Sequence

from worker.numeric.kernels import leaf
from worker.stories.clippings import Clipping
from worker.stories.kinship import KIN, SAMPLE, Shelves
from worker.stories.news_time import DAY

_TIGHT, _LOOSEST = 0.38, 0.3  # the cohesion below which a story is marked down, and the least share of that
# A story of so few documents, which are closer to outsiders than to one another, is a slice of a theme.
_SMALL, _SLICE_WORTH = 5, 0.4
# A series has reports on so many days, and most before its last. Its worth is the second over its days.
_SERIES_DAYS, _SERIES_WORTH = 5, 2.0


def worth(clippings: Sequence[Clipping], cohesion: float, shelves: Shelves, clock: float) -> float:
    """What a story's heat is multiplied by, up to 1. The clippings are in order of time."""
    factor = min(1.0, max(cohesion / _TIGHT, _LOOSEST)) ** 2
    if len(clippings) <= _SMALL:
        return factor * (_SLICE_WORTH if _closest_outsider(shelves, clippings[-1].row) > cohesion else 1.0)
    times = [each.moment(clock) for each in clippings[:: 1 + len(clippings) // SAMPLE]]
    days, steady = (
        len({time // DAY for time in times}),
        times[len(times) // 2] < clippings[-1].moment(clock) - DAY,
    )
    return factor * (_SERIES_WORTH / days if steady and days >= _SERIES_DAYS else 1.0)


@leaf
def _closest_outsider(shelves: Shelves, row: int) -> float:
    """The mean, over the row's group, of each document's greatest cosine with one that is not in it."""
    group, total = shelves.groups[row], 0.0
    count = min(shelves.sizes[group], SAMPLE)
    for number in range(count):
        member = shelves.samples[group, number]
        for place in range(KIN):
            other = shelves.groups[shelves.kin[member, place]]
            if other >= 0 and other != group:
                total += shelves.likeness[member, place]
                break
    return float(total / count)
