"""Looking things up in a feed's archive. Nothing here writes to Redis.

A lookup takes several reads, and a commit may fall between them. Whatever has gone by then is left out.
"""

import functools
import itertools
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from worker.errors import SettingsError
from worker.model import iso_time
from worker.store.archive.answers import (
    ArchivedDocument,
    DocumentList,
    StoryList,
    Timeline,
)
from worker.store.archive.assembling import documents_from, stories_from, timeline_from
from worker.store.archive.period import Since, start_of
from worker.store.archive.ranking import Place, Ranking
from worker.store.archive.tables import Tables
from worker.store.archive.titles import Hit, TitleIndex
from worker.store.connection.connect import Command, Connection
from worker.store.keys import Keys
from worker.text.matching import Query

_LONE = -1e12  # added to a lone document's time, it gives a rank below any story's
_ATTEMPTS = 5  # at a story that keeps merging while it is read
_INDEXED_FEEDS = 4  # whose titles stay in memory, each some tens of megabytes when full


class UnknownFeed(SettingsError):
    """Redis holds nothing under this name."""


@functools.lru_cache(_INDEXED_FEEDS)
def _title_index(server: str, feed: str) -> TitleIndex:
    return TitleIndex(Keys(feed))


class Archive:
    """Raises StoreError or UnknownFeed. A list's `next`, given as `after`, continues it."""

    def __init__(self, connection: Connection, feed: str) -> None:
        self._connection = connection
        self._keys = Keys(feed)

    def top(
        self,
        since: Since = None,
        match: str = "",
        limit: int | None = None,
        after: str = "",
        lone: bool = True,
    ) -> StoryList:
        """Stories with a document in that time, hottest first. Lone documents that match follow them."""
        start, counts = start_of(since), None
        ranking = Ranking(self._ask, self._keys, start)
        places: Iterable[Place] = ranking.hottest()
        total = ranking.count
        if query := Query(match):
            hits = self._hits(query, start)
            counts = Counter(story for _, _, story in hits)
            ranks = {story: _LONE + time for time, _, story in hits} if lone else {}
            ranks |= ranking.ranks({*counts, *ranking.labelled(query)})
            places, total = sorted(((rank, id_) for id_, rank in ranks.items()), reverse=True), len(ranks)
        if not total:
            self._check_feed()
        ids, more = _page(places, limit, after)
        stories = stories_from(self._tables(), ids, counts)
        if ranking.latest is not None:
            stories = [each.as_of(iso_time(ranking.latest)) if each.heat else each for each in stories]
        return StoryList(stories, total, more)

    def search(
        self, match: str = "", since: Since = None, limit: int | None = None, after: str = ""
    ) -> DocumentList:
        """Documents whose title or source matches, newest first. With no `match`, all."""
        hits = self._hits(Query(match), start_of(since))
        if not hits:
            self._check_feed()
        ids, more = _page(sorted(((time, id_) for time, id_, _ in hits), reverse=True), limit, after)
        return DocumentList(self.documents(ids), len(hits), more)

    def story(self, id_: str) -> Timeline | None:
        """A merged id gives its heir."""
        for _ in range(_ATTEMPTS):
            tables = self._tables()
            if (dossier := tables.stories.get(id_)) is None:
                break
            if dossier.heir:
                id_ = dossier.heir
            elif timeline := timeline_from(tables, id_):
                return timeline
        self._check_feed()
        return None

    def document(self, id_: str) -> ArchivedDocument | None:
        if found := self.documents([id_]):
            return found[0]
        self._check_feed()
        return None

    def documents(self, ids: Sequence[str]) -> list[ArchivedDocument]:
        """Those that the archive has, in the same order."""
        tables = self._tables()
        rows = tables.rows(ids)
        return documents_from(tables, [rows[id_] for id_ in ids if id_ in rows])

    def timeline(self, id_: str) -> Timeline | None:
        """Of the story with this id, or else of the document's story."""
        if story := self.story(id_):
            return story
        document = self.document(id_)
        return self.story(document.story) if document else None

    def latest_time(self) -> str | None:
        """The news time of the latest document in any story."""
        latest = Ranking(self._ask, self._keys, "").latest
        return None if latest is None else iso_time(latest)

    def _check_feed(self) -> None:
        """Tells a misspelt feed from a quiet one, by any key that this user may see."""
        keys = self._keys
        signs = (keys.bundles, keys.snapshot, keys.lease, keys.input)
        if 1 not in self._ask(*(("EXISTS", key) for key in signs), errors=True):
            raise UnknownFeed(f"there is no feed {keys.feed!r}")

    def _ask(self, *commands: Command, errors: bool = False) -> list[Any]:
        with self._connection.explained():
            return self._connection.ask(self._keys, *commands, errors=errors)

    def _tables(self) -> Tables:
        return Tables(self._ask, self._keys)

    def _hits(self, query: Query, start: str) -> list[Hit]:
        return _title_index(self._connection.name, self._keys.feed).search(self._ask, query, start)


def _page(places: Iterable[Place], limit: int | None, after: str) -> tuple[list[str], str | None]:
    """The next ids, and the place to go on from. Unlike an offset, a place holds while the list changes."""
    if limit is not None and limit < 1:
        raise SettingsError(f"the limit must be 1 or more, not {limit}")
    score, _, id_ = after.partition(",")
    try:
        end = (float(score or "inf"), id_)
    except ValueError:
        raise SettingsError(
            f"`after` must come from an earlier answer's `next`, not {after[:60]!r}"
        ) from None
    rest = (each for each in places if each < end)
    chosen = list(itertools.islice(rest, limit))
    return [id_ for _, id_ in chosen], "{!r},{}".format(*chosen[-1]) if next(rest, None) else None
