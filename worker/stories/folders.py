"""The stories that windows have published, and what the next window must say and store of them."""

from collections.abc import Collection, Iterable, Mapping, Sequence

import msgspec
from msgspec.structs import replace

from worker.model import HEAT_HALF_LIFE_SECONDS, Event, Story, iso_time
from worker.stories.cabinet import Cabinet
from worker.stories.clippings import Clipping, Cover, Folder, document_record, encode_clipping, story_record
from worker.stories.headlines import Labeller, drop_unsupported_keywords
from worker.stories.heat import BREAKING_SECONDS, HOUR, Coverage
from worker.stories.succession import Heir
from worker.stories.themes import worth

_DOUBTED = 10**9  # as a folder's `unchecked`, it has the story grouped again in any case
_MOST_SOURCES = 100


class Folders:
    """Only the thread that makes windows uses this."""

    def __init__(self, cabinet: Cabinet, clippings: Sequence[Clipping], covers: Mapping[str, Cover]) -> None:
        """Starts with the clippings and covers of an earlier run."""
        self.by_id: dict[str, Folder] = {}
        for each in clippings:
            self._folder(each.story).clippings.append(each)
        for folder in self.by_id.values():
            folder.cover, folder.named_at = covers.get(folder.id, folder.cover), len(folder.clippings)
            if len(folder.clippings) > 1:
                cabinet.join(folder.clippings)
        self._cabinet, self._labeller, self._coverage = cabinet, Labeller(), Coverage(clippings)
        self._breaking = {id_ for id_, cover in covers.items() if cover.breaking}
        self._filed = set(clippings)  # those that are in a folder
        self._changed: dict[Folder, int] = {}  # since the last window, with the size that it had then
        self._entering: set[Clipping] = set()
        self._told: list[Story] = []
        self._events: list[Event] = []
        self._records: dict[str, bytes | None] = {}

    def has(self, clipping: Clipping) -> bool:
        return clipping in self._filed

    def doubt(self, clippings: Iterable[Clipping]) -> None:
        """Their sketches are new, so their stories must be grouped and named again."""
        for each in filter(self.has, clippings):
            folder = self._change(each.story)
            folder.unchecked, folder.named_at = _DOUBTED, 0
            self._records[document_record(each.id)] = encode_clipping(each)

    def lose(self, clippings: Collection[Clipping], aged: bool) -> None:
        """A document that has `aged` out of memory still counts. Of any other, nothing may remain."""
        self._filed.difference_update(clippings)
        self._records.update(dict.fromkeys(document_record(each.id) for each in clippings))
        for story in {each.story for each in clippings}:
            folder = self._change(story)
            gone = [(each.time, each.id) for each in folder.clippings if not self.has(each)]
            folder.clippings = list(filter(self.has, folder.clippings))
            if aged:
                _add_forgotten(folder.cover, len(gone), min(gone))
            else:
                folder.unchecked = _DOUBTED
                drop_unsupported_keywords(folder)

    def withdraw_forgotten(self, ids: Collection[str]) -> None:
        """Of the documents that are too old to be remembered, only each story's first is still named."""
        for folder in self.by_id.values() if ids else ():
            if folder.cover.first and folder.cover.first[1] in ids:
                self._change(folder.id).cover = replace(
                    folder.cover, forgotten=folder.cover.forgotten - 1, first=None
                )

    def touched(self, entering: Iterable[Clipping]) -> list[Clipping]:
        """Counts the entering documents towards their stories. Returns a clipping of each changed story."""
        for each in entering:
            if each.story in self.by_id:
                self._change(each.story).unchecked += 1
        return [folder.clippings[0] for folder in self._changed if folder.clippings]

    def is_due(self, members: Sequence[Clipping], enough: float) -> bool:
        """Whether a group has gained enough to be grouped again. If so, it starts to count afresh."""
        if (folder := self.by_id.get(members[0].story)) is None:
            return len(members) > 2
        due = folder.unchecked >= max(enough, 2)
        folder.unchecked = 0 if due else folder.unchecked
        return due

    def follow(self, heirs: Sequence[Heir], entering: Collection[Clipping]) -> None:
        """Gives each changed group its id, and makes the events that tell of it."""
        self._filed.update(entering)
        self._entering = set(entering)
        self._coverage.add(entering)
        for heir in heirs:
            filed = list(filter(self.has, heir.members))
            if heir.absorbed:
                self._events.append(Event("merged", [heir.id, *heir.absorbed], [heir.id]))
            for each in heir.members:
                moved, each.story = each.story != heir.id, heir.id
                if each in self._entering or (moved and self.has(each)):
                    self._records[document_record(each.id)] = encode_clipping(each)
            if not filed:
                continue
            folder = self._change(heir.id)
            before, folder.clippings = folder.clippings, filed
            if len(before) > 1 and not set(before).issubset(filed):
                drop_unsupported_keywords(folder)
            for story in heir.absorbed:
                self._absorb(folder, story)
            if heir.parent and len(filed) > 1:
                self._events.append(Event("split", [heir.parent], [heir.parent, heir.id]))
                folder.cover.broke, self._changed[folder] = self._broke(heir.parent), len(filed)

    def label(self, clock: float) -> None:
        """Tells each changed story anew."""
        for id_ in self._breaking:
            if not _is_breaking(self.by_id[id_], clock):
                self._change(id_)
        for folder, size in self._changed.items():
            self._review(folder, size, clock)
            if folder.clippings and max(size, folder.size) > 1:
                self._told.append(self._tell(folder, clock))
                self._records[story_record(folder.id)] = msgspec.json.encode(folder.cover)
        self._coverage.forget_before(clock)

    def describe(
        self, topics: Mapping[str, str | None], clock: float
    ) -> tuple[list[Story], list[Story], float | None]:
        """The stories in the window, the changed ones outside it, and when the next stops breaking."""
        told, self._told = self._told, []
        absent = [
            replace(each, cluster=topics.get(each.id))
            for each in told
            if each.id not in topics or each.size < 2
        ]
        present = [(self.by_id[story], topic) for story, topic in topics.items()]
        hour = iso_time(clock // HOUR * HOUR)
        stories = [self._current(folder, topic, clock, hour) for folder, topic in present if folder.size > 1]
        stories.sort(key=lambda story: (-story.heat, -story.size, story.representative))
        ends = [broke + BREAKING_SECONDS for story in self._breaking if (broke := self._broke(story))]
        return stories, absent, min(ends, default=None)

    def take_changes(self) -> tuple[list[Event], dict[str, bytes | None]]:
        """The window's events, and the records to store with it."""
        events, records = self._events, self._records
        self._changed, self._entering, self._events, self._records = {}, set(), [], {}
        return events, records

    def _folder(self, story: str) -> Folder:
        return self.by_id.get(story) or self.by_id.setdefault(story, Folder(story))

    def _change(self, story: str) -> Folder:
        folder = self._folder(story)
        self._changed.setdefault(folder, folder.size)
        return folder

    def _broke(self, story: str) -> float | None:
        return self.by_id[story].cover.broke if story in self.by_id else None

    def _absorb(self, folder: Folder, story: str) -> None:
        if (other := self.by_id.get(story)) is not None:
            _add_forgotten(folder.cover, other.cover.forgotten, other.cover.first)
            folder.cover.broke = max(filter(None, (folder.cover.broke, other.cover.broke)), default=None)
            folder.unchecked += len(other.clippings)
            self._changed.pop(other, None)
            self._discard(other)

    def _discard(self, folder: Folder) -> None:
        del self.by_id[folder.id]
        self._breaking.discard(folder.id)
        if folder.cover != Cover():
            self._records[story_record(folder.id)] = None

    def _review(self, folder: Folder, size: int, clock: float) -> None:
        """Makes the events of a story that had this size: its start, its breaking and its end."""
        ids = [folder.id]
        if not folder.clippings:
            self._discard(folder)
            self._events += [Event("closed", ids, [])] * (size > 1)
        elif folder.size > 1:
            self._events += [Event("created", [], ids)] * (size < 2)
            folder.clippings.sort(key=lambda each: each.moment(clock))
            cover = folder.cover
            if time := self._coverage.breaks_at(
                folder.clippings, self._entering, cover.broke, clock, self._cabinet.kin
            ):
                cover.broke = time
                self._events.append(Event("breaking", ids, ids))

    def _tell(self, folder: Folder, clock: float) -> Story:
        """Labels the story anew. It has no topic yet."""
        clippings, cover = folder.clippings, folder.cover
        clippings.sort(key=lambda each: each.moment(clock))
        shelves = self._cabinet.grouping.kinship.shelves
        lead, cohesion = self._labeller.label(folder, shelves.terms, clock)
        first, latest = (pick(clippings, key=lambda each: (each.time, each.order)) for pick in (min, max))
        first_time, first_id = min(filter(None, (cover.first, (first.time, first.id))))
        cover.breaking = _is_breaking(folder, clock)
        # Reports of a breaking story have many angles, which must not cost it its place at the top.
        share = 1.0 if cover.breaking else worth(clippings, cohesion, shelves, clock)
        folder.heat = self._coverage.heat(clippings, share, clock)
        (self._breaking.add if cover.breaking else self._breaking.discard)(folder.id)
        folder.story = Story(
            id=folder.id,
            cluster=None,
            size=folder.size,
            headline=lead.title,
            keywords=cover.keywords,
            first=first_id,
            latest=latest.id,
            first_published=iso_time(first_time),
            last_published=iso_time(latest.time),
            sources=list(dict.fromkeys(each.source for each in clippings if each.source))[:_MOST_SOURCES],
            heat=_heat(folder, clock),
            breaking=cover.breaking,
            heat_at=iso_time(clock // HOUR * HOUR),
            representative=lead.id,
        )
        return folder.story

    def _current(self, folder: Folder, topic: str | None, clock: float, hour: str) -> Story:
        """The story in its present topic. All heats are as of the same hour, so that they can be compared."""
        story = folder.story or self._tell(folder, clock)
        if story.heat_at != hour:
            story = replace(story, heat=_heat(folder, clock), heat_at=hour)
        folder.story = story if story.cluster == topic else replace(story, cluster=topic)
        return folder.story


def _heat(folder: Folder, clock: float) -> float:
    """As of the start of the hour. Four digits are enough, and the oldest news stays above 0."""
    heat, time = folder.heat
    return float(f"{heat * 0.5 ** min((clock // HOUR * HOUR - time) / HEAT_HALF_LIFE_SECONDS, 1000):.4g}")


def _is_breaking(folder: Folder, clock: float) -> bool:
    return (
        folder.size > 1 and folder.cover.broke is not None and clock < folder.cover.broke + BREAKING_SECONDS
    )


def _add_forgotten(cover: Cover, count: int, first: tuple[float, str] | None) -> None:
    cover.forgotten += count
    cover.first = min(filter(None, (cover.first, first)), default=None)
