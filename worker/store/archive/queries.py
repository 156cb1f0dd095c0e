"""Looking things up in a feed's archive. Nothing here writes to Redis.

A lookup takes several reads, and a commit may fall between them. Whatever has gone by then is left out.
"""

import functools
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from msgspec.structs import asdict, replace

from worker.errors import SettingsError
from worker.model import HEAT_HALF_LIFE_SECONDS, iso_time
from worker.store.archive.answers import (
    ArchivedDocument,
    ArchivedStory,
    DocumentList,
    MergedStory,
    StoryList,
    Timeline,
)
from worker.store.archive.period import Since, start_of
from worker.store.archive.restating import story_of
from worker.store.archive.stored import Card, Row, hour_of, unix_time
from worker.store.archive.tables import Tables
from worker.store.archive.titles import Hit, TitleIndex
from worker.store.connection.connect import Command, Connection
from worker.store.keys import Keys
from worker.text.matching import Query, fold

_TREND_HOURS = 24
_CARDS = 1000  # in one read
_LONE = -1e12  # added to a lone document's time, it gives a rank below any story's
_ATTEMPTS = 5  # at a story that keeps merging while it is read
_INDEXED_FEEDS = 4  # whose titles stay in memory, at about 70 MB for a full archive

Place = tuple[float, str]  # in a list: a story's rank or a document's time, and its id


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
        start = start_of(since)
        total, latest = self._ask(
            ("ZCOUNT", self._keys.by_time, repr(unix_time(start)) if start else "-inf", "+inf"),
            ("ZRANGE", self._keys.by_time, -1, -1, "WITHSCORES"),
        )
        cards = self._cards(start, total)
        places: Iterable[Place] = ((score, card.id) for score, card in cards)
        counts = None
        if query := Query(match):
            places, counts = _matching(list(cards), self._hits(query, start), query, lone)
            total = len(places)
        if not total:
            self._check_feed()
        ids, more = _page(places, limit, after)
        stories = [
            replace(
                _as_of(each, float(latest[1])) if latest else each,
                matches=None if counts is None else counts[each.id],
            )
            for each in _stories(self._tables(), ids)
        ]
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
            elif rows := tables.timeline(id_):
                titles = {row.id: row.title for row in rows}
                return Timeline(
                    **asdict(_stories(tables, [id_])[0]),
                    documents=_documents(tables, rows),
                    merged_from=[
                        MergedStory(each.id, each.size, titles.get(each.representative or ""), each.time)
                        for each in dossier.mergers
                    ],
                    split_from=dossier.split_from,
                )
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
        return _documents(tables, [rows[id_] for id_ in ids if id_ in rows])

    def timeline(self, id_: str) -> Timeline | None:
        """Of the story with this id, or else of the document's story."""
        if story := self.story(id_):
            return story
        document = self.document(id_)
        return document and self.story(document.story)

    def latest_time(self) -> str | None:
        """The news time of the latest document in any story."""
        (latest,) = self._ask(("ZRANGE", self._keys.by_time, -1, -1, "WITHSCORES"))
        return iso_time(float(latest[1])) if latest else None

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

    def _cards(self, start: str, count: int) -> Iterator[tuple[float, Card]]:
        """The `count` stories from `start` on, hottest first. Recent ones are hot, so few others are read."""
        seen: set[str] = set()
        for first in itertools.count(0, _CARDS):
            if len(seen) >= count:
                return
            (flat,) = self._ask(
                ("ZRANGE", self._keys.by_heat, first, first + _CARDS - 1, "REV", "WITHSCORES")
            )
            if not flat:
                return
            for card, score in zip(map(Card.unpack, flat[::2]), flat[1::2], strict=True):
                if card.last_published >= start and card.id not in seen:
                    seen.add(card.id)
                    yield float(score), card


def _matching(
    cards: Sequence[tuple[float, Card]], hits: Sequence[Hit], query: Query, lone: bool
) -> tuple[list[Place], Counter[str]]:
    """The stories with a matching keyword or document, in order, and how many documents of each match."""
    counts = Counter(story for _, _, story in hits)
    places = {story: _LONE + time for time, _, story in hits} if lone else {}
    labelled = query.lines("\n".join([fold(card.keywords) for _, card in cards]))
    for line, (score, card) in enumerate(cards):
        if line in labelled or card.id in counts:
            places[card.id] = score
    return sorted(((score, id_) for id_, score in places.items()), reverse=True), counts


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


def _as_of(story: ArchivedStory, time: float) -> ArchivedStory:
    """With its heat at another time, so that those of one list can be compared."""
    half_lives = (unix_time(story.heat_at) - time) / HEAT_HALF_LIFE_SECONDS
    return replace(story, heat=float(f"{story.heat * 2**half_lives:.4g}"), heat_at=iso_time(time))


def _stories(tables: Tables, ids: Sequence[str]) -> list[ArchivedStory]:
    """Fetches what each of these stories points to, for all of them at once."""
    tables.stories.load(ids)
    dossiers = {id_: each for id_ in ids if (each := tables.stories.values.get(id_))}
    tables.bundles.load(number for each in dossiers.values() if not each.story for number in each.bundles)
    stories = [
        each.story or story_of(rows)
        for id_, each in dossiers.items()
        if each.story or (rows := tables.timeline(id_))
    ]
    rows_of = tables.rows(id_ for each in stories for id_ in (each.first, each.representative))
    topics = [dossiers[each.id].topic or each.cluster or "" for each in stories]
    tables.topics.load(topics)
    found = []
    for story, topic in zip(stories, topics, strict=True):
        dossier, label, hour = dossiers[story.id], tables.topics.get(topic), hour_of(story.last_published)
        first, representative = rows_of.get(story.first), rows_of.get(story.representative)
        found.append(
            ArchivedStory(
                **asdict(story),
                topic=label.keywords if label else [],
                broke=dossier.broke,
                first_source=first.source if first else None,
                url=representative.url if representative else None,
                trend=[dossier.hours.get(hour - ago, 0) for ago in reversed(range(_TREND_HOURS))],
                matches=None,
            )
        )
    return found


def _documents(tables: Tables, rows: Sequence[Row]) -> list[ArchivedDocument]:
    """A reprint names its original only while the archive has that, so never a withdrawn one."""
    originals = tables.documents
    originals.load(row.duplicate_of for row in rows if row.duplicate_of)
    return [
        ArchivedDocument(
            row.id,
            row.title,
            row.story,
            row.time,
            row.published,
            row.source,
            row.url,
            row.duplicate_of if row.duplicate_of in originals.values else None,
        )
        for row in rows
    ]
