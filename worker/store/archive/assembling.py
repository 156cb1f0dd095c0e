"""Puts answers together from what is stored, with a few reads for any number of them."""

from collections.abc import Mapping, Sequence

from msgspec.structs import asdict, replace

from worker.model import Story
from worker.store.archive.answers import ArchivedDocument, ArchivedStory, MergedStory, Timeline
from worker.store.archive.restating import story_of
from worker.store.archive.stored import ArchiveRow, hour_of
from worker.store.archive.tables import Tables

_TREND_HOURS = 24


def documents_from(tables: Tables, rows: Sequence[ArchiveRow]) -> list[ArchivedDocument]:
    """A reprint names its original only while the archive has that, so never a withdrawn one."""
    tables.documents.load(row.duplicate_of for row in rows if row.duplicate_of)
    found = []
    for row in rows:
        original = row.duplicate_of if row.duplicate_of in tables.documents.values else None
        sent = row.published, row.source, row.url
        found.append(ArchivedDocument(row.id, row.title, row.story, row.time, *sent, original))
    return found


def stories_from(
    tables: Tables, ids: Sequence[str], matches: Mapping[str, int] | None = None
) -> list[ArchivedStory]:
    tables.stories.load(ids)
    dossiers = {id_: each for id_ in ids if (each := tables.stories.values.get(id_))}
    tables.bundles.load(number for each in dossiers.values() if not each.story for number in each.bundles)
    stories = [story for id_, each in dossiers.items() if (story := _headlined(tables, id_, each.story))]
    rows = tables.rows(id_ for each in stories for id_ in (each.first, each.representative))
    topics = [dossiers[each.id].topic or each.cluster or "" for each in stories]
    tables.topics.load(topics)
    found = []
    for story, topic in zip(stories, topics, strict=True):
        dossier, label, hour = dossiers[story.id], tables.topics.get(topic), hour_of(story.last_published)
        first, representative = rows.get(story.first), rows.get(story.representative)
        found.append(
            ArchivedStory(
                **asdict(story),
                topic=label.keywords if label else [],
                broke=dossier.broke,
                first_source=first.source if first else None,
                url=representative.url if representative else None,
                trend=[dossier.hours.get(hour - ago, 0) for ago in reversed(range(_TREND_HOURS))],
                matches=None if matches is None else matches.get(story.id, 0),
            )
        )
    return found


def timeline_from(tables: Tables, id_: str) -> Timeline | None:
    if not (rows := tables.timeline(id_)):
        return None
    dossier, titles = tables.stories.values[id_], {row.id: row.title for row in rows}
    return Timeline(
        **asdict(stories_from(tables, [id_])[0]),
        documents=documents_from(tables, rows),
        merged_from=[
            MergedStory(each.id, each.size, titles.get(each.representative or ""), each.time)
            for each in dossier.mergers
        ],
        split_from=dossier.split_from,
    )


def _headlined(tables: Tables, id_: str, story: Story | None) -> Story | None:
    """The stored story, with whatever it lacks taken from its documents."""
    if story and story.headline:
        return story
    if not (rows := tables.timeline(id_)):
        return None
    return replace(story, headline=rows[-1].title, representative=rows[-1].id) if story else story_of(rows)
