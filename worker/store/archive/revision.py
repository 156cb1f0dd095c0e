"""Applies filings to the parts of the archive that they touch, in memory."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from worker.errors import SettingsError
from worker.model import Event, Placement, Story, iso_time
from worker.store.archive.restating import restated, shown_by
from worker.store.archive.stored import (
    ArchiveRow,
    Dossier,
    Head,
    Seal,
    StoredMerger,
    StoredStory,
    TopicLabel,
    hour_of,
)
from worker.store.archive.tables import Tables
from worker.window.filing import Filing

_BUNDLE_DOCUMENTS = 64  # more would compress little better, and any change rewrites a whole bundle
_LEAST_BUNDLES = 32  # within either limit, so that dropping one leaves the archive nearly full
_MOST_DROPPED = 5000  # in one commit, beyond those filed, so that a lowered limit does not stall Redis
_TOPIC_KEYWORDS = 4  # enough for a heading
_TOPIC_SWEEP = 16  # bundles between searches for labels to forget, each of which reads them all


class ArchiveLimits(Struct, frozen=True):
    """Age counts from when a document was filed, so old news is kept as long as new."""

    days: float = 30
    documents: int = 300_000

    def __post_init__(self) -> None:
        if not (self.days > 0 and self.documents > 0):
            raise SettingsError("--archive-days and --archive-documents must be above 0")


def _row(each: Placement, now: float) -> ArchiveRow:
    story, time = each.story or "", each.time or iso_time(now)
    sent = each.published, each.source, each.url
    return ArchiveRow(each.id, each.title, story, time, *sent, each.duplicate_of, each.cluster)


class Revision:
    """Changes the values in `tables`, for the writer to compare with what is stored."""

    def __init__(self, tables: Tables, limits: ArchiveLimits) -> None:
        self.rewritten: set[int] = set()  # the bundles that have changed or gone
        self._tables = tables
        self._head = tables.heads.values["head"] = tables.head() or Head()
        self._limits = limits
        self._seconds = limits.days * 86_400
        self._shrunk: set[str] = set()  # stories whose labels may show a document that they have lost

    def apply(self, filing: Filing) -> None:
        tables, withdrawn = self._tables, set(filing.withdrawn)
        rows = [
            _row(each, filing.time) for each in filing.documents if each.story and each.id not in withdrawn
        ]
        known = tables.rows([*(row.id for row in rows), *withdrawn])
        tables.stories.load(
            [row.story for row in (*rows, *known.values())]
            + [each.id for each in filing.stories]
            + [id_ for event in filing.events for id_ in (*event.from_, *event.to)]
        )
        erased = [known[id_] for id_ in withdrawn & known.keys()]
        for row in erased:
            self._erase(row)
        for event in filing.events:
            self._follow(event, filing.time)
        for row in rows:
            if row.id in known:
                self._replace(known[row.id], row)
        self._append([row for row in rows if row.id not in known], filing.time)
        breaking = {id_ for event in filing.events if event.type == "breaking" for id_ in event.to}
        for story in filing.stories:
            self._describe(story, story.id in breaking, withdrawn)
        for id_ in self._shrunk:
            self._restate(id_)
        self._shrunk.clear()
        self._clean_topics(erased)
        tables.topics.load(topic.id for topic in filing.topics)
        for topic in filing.topics:
            tables.topics.values[topic.id] = TopicLabel(topic.keywords[:_TOPIC_KEYWORDS], self._head.newest)
        self._keep_within_limits(filing.time, len(rows) + _MOST_DROPPED)

    def _dossier(self, story: str) -> Dossier:
        return self._tables.stories.get(story) or self._tables.stories.values.setdefault(story, Dossier())

    def _count(self, rows: Iterable[ArchiveRow], number: int, step: int) -> None:
        """Notes that documents of one bundle have joined their stories, or with a step of -1 have left."""
        self.rewritten.add(number)
        for row in rows:
            dossier = self._dossier(row.story)
            for counts, place in ((dossier.bundles, number), (dossier.hours, hour_of(row.time))):
                if (count := counts.pop(place, 0) + step) > 0:
                    counts[place] = count

    def _append(self, rows: list[ArchiveRow], now: float) -> None:
        """Fills the newest bundle, and starts another whenever that is full or old."""
        tables, head = self._tables, self._head
        size = min(_BUNDLE_DOCUMENTS, math.ceil(self._limits.documents / _LEAST_BUNDLES))
        head.documents += len(rows)
        while rows:
            bundle, seal = tables.bundles.get(head.newest), tables.seals.get(head.newest)
            if not (
                bundle and seal and len(bundle) < size and now - seal.opened < self._seconds / _LEAST_BUNDLES
            ):
                head.newest += 1
                tables.bundles.create(head.newest, bundle := [])
                tables.seals.create(head.newest, Seal(now))
            added, rows = rows[: size - len(bundle)], rows[size - len(bundle) :]
            bundle += added
            tables.documents.values.update((row.id, head.newest) for row in added)
            self._count(added, head.newest, 1)

    def _replace(self, old: ArchiveRow, new: ArchiveRow) -> None:
        number = self._tables.documents.values[old.id]
        bundle = self._tables.bundles.values[number]
        bundle[bundle.index(old)] = new
        self._count([old], number, -1)
        self._count([new], number, 1)
        if old.story != new.story:
            self._shrunk.add(old.story)

    def _erase(self, row: ArchiveRow) -> None:
        number = self._tables.documents.values.pop(row.id)
        self._tables.bundles.values[number].remove(row)
        self._count([row], number, -1)
        self._shrunk.add(row.story)
        self._head.documents -= 1

    def _follow(self, event: Event, now: float) -> None:
        if event.type == "merged":
            for id_ in event.from_:
                if id_ != event.to[0]:
                    self._merge(id_, event.to[0], now)
        elif event.type == "split":
            for id_ in set(event.to) - set(event.from_):
                self._dossier(id_).split_from = event.from_[0]
        elif event.type == "closed":
            for dossier in map(self._dossier, event.from_):
                dossier.story = dossier.story and replace(dossier.story, breaking=False)

    def _merge(self, id_: str, heir_id: str, now: float) -> None:
        old, heir, rows = self._dossier(id_), self._dossier(heir_id), self._tables.timeline(id_)
        for row in rows:
            row.story = heir_id
        self.rewritten.update(old.bundles)
        heir.bundles = dict(Counter(heir.bundles) + Counter(old.bundles))
        heir.hours = dict(Counter(heir.hours) + Counter(old.hours))
        representative = old.story.representative if old.story else rows[0].id if rows else None
        merger = StoredMerger(id_, len(rows) + old.aged_out, representative, iso_time(now), self._head.newest)
        heir.mergers += (*old.mergers, merger)
        heir.aged_out += old.aged_out
        heir.broke = max(filter(None, (heir.broke, old.broke)), default=None)
        self._tables.stories.values[id_] = Dossier(heir=heir_id)
        self._tables.stories.load(each.id for each in old.mergers)
        for each in old.mergers:  # so that no reader has a chain to follow
            self._dossier(each.id).heir = heir_id

    def _describe(self, story: Story, just_broke: bool, withdrawn: set[str]) -> None:
        dossier = self._dossier(story.id)
        dossier.story = StoredStory.of(story) if story.size > 1 else None
        dossier.topic = story.cluster or dossier.topic
        if just_broke or (story.breaking and not dossier.broke):
            dossier.broke = story.last_published
        named = (story.first, story.latest, story.representative)
        if story.headline and all(named) and withdrawn.isdisjoint(named):
            self._shrunk.discard(story.id)
        else:
            self._shrunk.add(story.id)

    def _restate(self, id_: str) -> None:
        dossier = self._dossier(id_)
        if dossier.story:
            rows = self._tables.timeline(id_)
            remains = rows and len(rows) + dossier.aged_out > 1
            dossier.story = (
                StoredStory.of(restated(dossier.story, rows, dossier.aged_out)) if remains else None
            )

    def _clean_topics(self, erased: Sequence[ArchiveRow]) -> None:
        """Takes from topics that have gone each keyword that may be a withdrawn document's alone."""
        if not erased:
            return
        tables = self._tables
        tables.topics.load_all(bytes.decode)
        theirs = {id_ for row in erased for id_ in (row.topic, self._dossier(row.story).topic)}
        labels = tables.topics.values
        doubtful = set(shown_by(erased, {word for label in labels.values() for word in label.keywords}))
        doubtful.update(word for id_ in labels.keys() & theirs for word in labels[id_].keywords)
        doubtful.difference_update(
            shown_by((row for rows in tables.bundles.values.values() for row in rows), doubtful)
        )
        for label in labels.values():
            label.keywords = [word for word in label.keywords if word not in doubtful]

    def _keep_within_limits(self, now: float, most: int) -> None:
        tables, head = self._tables, self._head
        first, floor, excess = head.oldest, head.documents - most, head.documents - self._limits.documents
        likely = range(first, first + math.ceil(min(excess, most) / _BUNDLE_DOCUMENTS))
        tables.bundles.load(likely)
        tables.seals.load(likely)
        while head.oldest <= head.newest and head.documents > floor:
            seal = tables.seals.get(head.oldest)
            if seal and head.documents <= self._limits.documents and now - seal.opened <= self._seconds:
                break
            head.documents -= len(tables.bundles.get(head.oldest) or ())
            head.oldest += 1
        self._drop(range(first, head.oldest))
        if first // _TOPIC_SWEEP < head.oldest // _TOPIC_SWEEP:
            tables.topics.load_all(bytes.decode)
            labels = tables.topics.values.items()
            tables.topics.values = {id_: label for id_, label in labels if label.bundle >= head.oldest}

    def _drop(self, numbers: range) -> None:
        tables = self._tables
        bundles = {number: tables.bundles.values.pop(number, []) for number in numbers}
        tables.stories.load(row.story for rows in bundles.values() for row in rows)
        for number, rows in bundles.items():
            tables.seals.values.pop(number, None)
            tables.documents.delete(row.id for row in rows)
            self._count(rows, number, -1)
            for row in rows:
                self._age(self._dossier(row.story), row, number)

    def _age(self, dossier: Dossier, dropped: ArchiveRow, number: int) -> None:
        dossier.aged_out += 1
        if dossier.story and dossier.story.representative == dropped.id:
            dossier.story = replace(dossier.story, headline="")  # no withdrawal could find it now
        if dossier.mergers:
            for each in dossier.mergers:
                if each.bundle < number:
                    self._dossier(each.id).heir = None
            dossier.mergers = tuple(each for each in dossier.mergers if each.bundle >= number)
