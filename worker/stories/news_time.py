"""When a document's news happened, and what time it is in a feed's news."""

import math
from collections import deque
from datetime import UTC, datetime
from statistics import median_high

DAY = 86400.0

_EARLIEST = 3650 * DAY  # 1980: anything before is a zero or a default, and no date
_CLOCK_ERROR = 600.0  # seconds by which a sender's clock may be ahead of ours
_WITNESSES = 9  # the latest documents, most of which must agree before the feed's clock jumps ahead


def published_time(published: str | None, arrival: float) -> float | None:
    """The time that a sender gave, unless it is unreadable or implausible. Without a zone it is UTC."""
    try:
        parsed = datetime.fromisoformat(published or "")
        time = parsed.replace(tzinfo=parsed.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None
    # A bare date says only that much, so on that day the arrival says more.
    latest = time + DAY if len(published or "") <= len("2027-01-02") else time
    return time if _EARLIEST < time < arrival + _CLOCK_ERROR and not time < arrival < latest else None


class NewsClock:
    """The present of a feed's news: the real time on a live feed, and the archive's own in a replay.

    It runs `lag` seconds behind the real time. The lag only shrinks, so old news never turns it back.
    """

    def __init__(self, lag: float = math.inf) -> None:
        self.lag = lag
        self._lags: deque[float] = deque(maxlen=_WITNESSES)

    def hear(self, time: float, arrival: float) -> float:
        """Takes in the next document's news time, and returns the feed's time as of its arrival."""
        self._lags.append(max(0.0, arrival - time))
        usual = median_high(self._lags)
        if len(self._lags) > _WITNESSES // 2:
            self.lag = min(self.lag, usual)
        return self.at(arrival)

    def at(self, real_time: float) -> float:
        """Until there are enough witnesses, it goes by those that there are."""
        return real_time - (self.lag if self.lag < math.inf else median_high(self._lags or [0.0]))
