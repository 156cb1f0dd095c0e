"""Labels made from the archive's own documents, for stories and topics that the engine has forgotten."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from worker.model import Story
from worker.store.archive.stored import ArchiveRow
from worker.text.matching import fold


def story_of(timeline: Sequence[ArchiveRow]) -> Story:
    """What can be said of a story from its documents alone."""
    first, latest = timeline[0], timeline[-1]
    return Story(
        id=latest.story,
        cluster=latest.topic,
        size=len(timeline),
        headline=latest.title,
        keywords=[],
        first=first.id,
        latest=latest.id,
        first_published=first.time,
        last_published=latest.time,
        sources=list(dict.fromkeys(row.source for row in timeline if row.source)),
        heat=0.0,
        breaking=False,
        heat_at=latest.time,
        representative=latest.id,
    )


def shown_by(rows: Iterable[ArchiveRow], keywords: Iterable[str]) -> list[str]:
    """The keywords that these titles show. Any other may have come from the text of one that has gone."""
    titles = "\n".join(fold(row.title) for row in rows)
    return [word for word in keywords if fold(word) in titles]


def restated(story: Story, timeline: Sequence[ArchiveRow], aged_out: int) -> Story:
    """A story that has lost documents, with nothing left of theirs."""
    size = len(timeline) + aged_out
    fresh = replace(
        story_of(timeline),
        cluster=story.cluster,
        size=size,
        keywords=shown_by(timeline, story.keywords),
        heat=story.heat * min(1, size / story.size),
        heat_at=story.heat_at,
        breaking=story.breaking,
    )
    if story.headline and any(row.id == story.representative for row in timeline):
        return replace(fresh, headline=story.headline, representative=story.representative)
    return fresh
