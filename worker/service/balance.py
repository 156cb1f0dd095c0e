"""Which feeds a worker should own, so that they spread evenly without a coordinator."""

import threading
from collections.abc import Sequence


class FairShare:
    """Counts the feeds that this worker owns. `others` has the same count for each rival for a feed."""

    def __init__(self, feeds: int) -> None:
        self._feeds = feeds
        self._owned: set[str] = set()
        self._lock = threading.Lock()

    @property
    def load(self) -> int:
        return len(self._owned)

    def take(self, feed: str, others: Sequence[int], regardless: bool) -> bool:
        """Counts a free feed as ours if we are below an even share, or nobody has fewer."""
        with self._lock:
            below_share = self.load < self._feeds // (len(others) + 1)
            if regardless or below_share or self.load <= min(others, default=self.load):
                self._owned.add(feed)
            return feed in self._owned

    def hand_over(self, feed: str, others: Sequence[int]) -> bool:
        """Stops counting the feed if that brings us nearer to another worker."""
        with self._lock:
            if others and self.load >= min(others) + 2:
                self._owned.discard(feed)
            return feed not in self._owned

    def drop(self, feed: str) -> None:
        with self._lock:
            self._owned.discard(feed)
