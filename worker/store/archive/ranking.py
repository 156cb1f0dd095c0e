"""Finds stories' places in the order of heat, without reading the stories themselves."""

import itertools
import re
from collections.abc import Collection, Iterator

from worker.store.archive.stored import unix_time
from worker.store.archive.tables import Ask
from worker.store.keys import Keys
from worker.store.long_commands import in_parts
from worker.text.matching import Query

Place = tuple[float, str]  # in a list: a story's rank or a document's time, and its id

_STEP = 250  # stories in one read; a list's first answer seldom needs a second
_SCANNED = 2000  # stories in one step of a scan, which keeps Redis for about a millisecond
_GLOB = re.compile(r"[\\*?\[\]]")


class Ranking:
    """The stories of two or more documents that have one from `start` on."""

    def __init__(self, ask: Ask, keys: Keys, start: str) -> None:
        self._ask = ask
        self._keys = keys
        self._start = unix_time(start) if start else float("-inf")
        self.count: int
        self.count, last = ask(
            ("ZCOUNT", keys.by_time, repr(self._start), "+inf"),
            ("ZRANGE", keys.by_time, -1, -1, "WITHSCORES"),
        )
        self.latest = float(last[1]) if last else None  # the time of the latest document in any story

    def hottest(self) -> Iterator[Place]:
        """Recent stories are the hot ones, so few others have to be passed over."""
        seen: set[str] = set()
        for first in itertools.count(0, _STEP):
            if len(seen) >= self.count:
                return
            last = first + _STEP - 1
            (flat,) = self._ask(("ZRANGE", self._keys.by_heat, first, last, "REV", "WITHSCORES"))
            if not flat:
                return
            ranks = dict(zip(map(bytes.decode, flat[::2]), map(float, flat[1::2]), strict=True))
            for id_ in self._recent(ranks):
                if id_ not in seen:
                    seen.add(id_)
                    yield ranks[id_], id_

    def ranks(self, ids: Collection[str]) -> dict[str, float]:
        """Of those that are stories of two or more."""
        return self._scores(self._keys.by_heat, ids)

    def labelled(self, query: Query) -> list[str]:
        """Those whose keywords match. Redis picks out the ones with the query's longest word."""
        found: dict[str, str] = {}
        for form in query.longest_word:
            pattern, cursor = "*\n*" + _GLOB.sub(r"\\\g<0>", form) + "*", b"0"
            while True:
                ((cursor, flat),) = self._ask(
                    ("ZSCAN", self._keys.keywords, cursor, "MATCH", pattern, "COUNT", _SCANNED)
                )
                found.update(member.decode().split("\n") for member in flat[::2])
                if cursor == b"0":
                    break
        return self._recent([id_ for id_, keywords in found.items() if query.lines(keywords)])

    def _recent(self, ids: Collection[str]) -> list[str]:
        return [id_ for id_, time in self._scores(self._keys.by_time, ids).items() if time >= self._start]

    def _scores(self, key: str, ids: Collection[str]) -> dict[str, float]:
        scores = (score for part in in_parts("ZMSCORE", key, list(ids)) for score in self._ask(part)[0])
        return {id_: float(score) for id_, score in zip(ids, scores, strict=True) if score is not None}
