"""How much independent coverage a story has had lately, and whether that is breaking news."""

import bisect
from collections.abc import Callable, Iterable, Sequence

from worker.model import HEAT_HALF_LIFE_SECONDS
from worker.stories.clippings import Clipping
from worker.stories.news_time import DAY
from worker.text.terms import Terms

HOUR = 3600.0
BREAKING_SECONDS = 4 * HOUR  # how long a story stays breaking

_OWN_WORDS, _COPY = 0.6, 0.9  # between these two cosines with an earlier report, one fades into a copy
_COPY_WEIGHT = 0.3  # the k-th latest copy counts this, divided by k
_FORMULA_COSINE, _FORMULA_DIGITS, _FORMULA_CHARACTERS = 0.4, 0.14, 300  # see `is_formula`
_SOURCE_FADING = 0.75  # a source's k-th latest report counts 1 / k to this power
_REMEMBERED_SECONDS = 10 * HEAT_HALF_LIFE_SECONDS  # an older report adds under a thousandth

_BURST_SECONDS = 6 * HOUR
_LEAST_BURST = 5.0  # independent reports, on the quietest of feeds
_BURST_FACTOR = 0.36  # times the root of the feed's documents in that time: a busy wire needs more
_MOST_TIMES = 50_000  # that are kept for counting those; only a bulk load has more in a day
_ESCALATION = 0.3  # the burst must be this much of all the coverage in the day before it
_QUIET_SECONDS = 18 * HOUR  # before one story can break again
_LATE_SECONDS = 3 * HOUR  # a report that arrives this long after its time is old news
# A fixture, such as a horoscope, reads like a report of an earlier day, from about the same time of day.
_FIXTURE_COSINE, _FIXTURE_SECONDS, _FIXTURE_SHARE = 0.25, 2 * HOUR, 0.5

Kin = Callable[[Clipping], Sequence[tuple[Clipping, float]]]


def is_formula(text: Terms, echo: float) -> bool:
    """Whether a report is mostly figures in an earlier one's words, as share prices and lottery draws are."""
    opening = text.text[:_FORMULA_CHARACTERS] if echo > _FORMULA_COSINE else ""
    return sum(map(opening.count, "0123456789")) > _FORMULA_DIGITS * len(opening)


class Coverage:
    """Weighs a story's reports against the whole feed's."""

    def __init__(self, clippings: Iterable[Clipping]) -> None:
        self._times: list[float] = []  # of the feed's recent documents, rising
        self._sources: set[str | None] = set()  # up to two: a feed with one source is not marked down for it
        self.add(clippings)

    def add(self, clippings: Iterable[Clipping]) -> None:
        for each in clippings:
            self._times.append(each.time)
            if len(self._sources) < 2:
                self._sources.add(each.source)
        self._times.sort()

    def forget_before(self, clock: float) -> None:
        del self._times[: max(bisect.bisect(self._times, clock - DAY), len(self._times) - _MOST_TIMES)]

    def heat(self, clippings: Sequence[Clipping], worth: float, clock: float) -> tuple[float, float]:
        """A story's heat at its latest report, and that report's time. The clippings are in order of time."""
        latest = clippings[-1].moment(clock)
        weighed = self._weighed(clippings, clock, latest - _REMEMBERED_SECONDS)
        heat = sum(weight * 0.5 ** ((latest - time) / HEAT_HALF_LIFE_SECONDS) for _, time, weight in weighed)
        return heat * worth, latest

    def breaks_at(
        self, clippings: Sequence[Clipping], new: set[Clipping], broke: float | None, clock: float, kin: Kin
    ) -> float | None:
        """The news time at which the `new` clippings last made the story break, if they did."""
        found = None
        for place in range(int(_LEAST_BURST) - 1, len(clippings)):
            if clippings[place] in new and _is_fresh(clippings[place]):
                time = clippings[place].moment(clock)
                rested = broke is None or time > broke + _QUIET_SECONDS
                if rested and self._is_burst(clippings[: place + 1], time, clock, kin):
                    found = broke = time
        return found

    def _is_burst(self, clippings: Sequence[Clipping], time: float, clock: float, kin: Kin) -> bool:
        start = time - _BURST_SECONDS
        volume = bisect.bisect(self._times, time) - bisect.bisect(self._times, start)
        needed = max(_LEAST_BURST, _BURST_FACTOR * volume**0.5)
        # Documents that all have one time, as in a file without dates, show no pace.
        if len(clippings) < needed or clippings[-int(needed)].time <= start or time <= self._times[0]:
            return False
        weighed = self._weighed(clippings, clock, start - DAY)
        burst = {each: weight for each, moment, weight in weighed if moment > start and _is_fresh(each)}
        before = sum(weight for _, moment, weight in weighed if moment <= start)
        if sum(burst.values()) < max(needed, _ESCALATION * before):
            return False
        return sum(_is_routine(each, kin) for each in burst) < _FIXTURE_SHARE * len(burst)

    def _weighed(
        self, clippings: Sequence[Clipping], clock: float, since: float
    ) -> list[tuple[Clipping, float, float]]:
        """The clippings after a time, newest first, each with its time and how independent it is."""
        weighed, counts, copies = [], dict[str, int](), 0.0
        for each in reversed(clippings):
            if (time := each.moment(clock)) < since:
                break
            copied = min(1.0, max(0.0, (each.echo - _OWN_WORDS) / (_COPY - _OWN_WORDS)))
            copies += copied
            weight = 1 - copied + copied * _COPY_WEIGHT / max(copies, 1)
            if each.source and len(self._sources) > 1:
                counts[each.source] = counts.get(each.source, 0) + 1
                weight /= counts[each.source] ** _SOURCE_FADING
            weighed.append((each, time, weight))
        return weighed


def _is_fresh(clipping: Clipping) -> bool:
    return clipping.heard - clipping.time < _LATE_SECONDS


def _is_routine(clipping: Clipping, kin: Kin) -> bool:
    """Goes by the closest of its kin that is about a day old, or more."""
    for other, cosine in kin(clipping):
        if (age := clipping.time - other.time + _FIXTURE_SECONDS) > DAY:
            return cosine > _OWN_WORDS or (cosine > _FIXTURE_COSINE and age % DAY < 2 * _FIXTURE_SECONDS)
    return False
