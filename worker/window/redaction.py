"""Takes withdrawn documents out of a window that was made with them, and out of its labels.

This stands in until the engine has made a window without them. A label that might be theirs stays only if
the titles that remain bear it out.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence

from msgspec.structs import replace

from worker.model import Cluster, Placement, Story, Update, Window


def redact(
    window: Window, absent: Sequence[Story], gone: Mapping[str, str | None]
) -> tuple[Window, list[Story]]:
    """Returns the window, and the changed stories that are not in it. `absent` is as in Outcome.

    `gone` has the documents' ids, each with its story if it had left the window.
    """
    documents = _remaining(window.documents, gone)
    removed = [each for each in window.documents if each.id in gone]
    by_topic, by_story = defaultdict(list), defaultdict(list)
    for each in documents:
        by_topic[each.cluster].append(each)
        by_story[each.story].append(each)

    shrunk = {each.cluster for each in removed}
    topics = [
        _topic(each, members, gone, each.id in shrunk)
        for each in window.clusters
        if (members := by_topic[each.id])
    ]
    losses = Counter((dict(gone) | {each.id: each.story for each in removed}).values())
    stories: list[Story] = []
    outside = [_story(each, [], gone, losses[each.id]) for each in absent]
    for story in window.stories:
        story = _story(story, by_story[story.id], gone, losses[story.id])
        (stories if story.size > 1 and by_story[story.id] else outside).append(story)
    metrics = replace(window.metrics, documents=len(documents), clusters=len(topics))
    return replace(window, clusters=topics, documents=documents, stories=stories, metrics=metrics), outside


def in_hindsight(update: Update, gone: set[str]) -> Update:
    """An old update, without the labels that were made of documents withdrawn since."""
    topics = [
        each if gone.isdisjoint(each.representatives) else replace(each, headline="", keywords=[])
        for each in update.clusters
    ]
    stories = [
        each
        if gone.isdisjoint((each.representative, each.first, each.latest))
        else replace(each, headline="", keywords=[])
        for each in update.stories
    ]
    return replace(update, clusters=topics, stories=stories)


def _remaining(documents: Sequence[Placement], gone: Collection[str]) -> list[Placement]:
    """The first copy of a withdrawn original takes its place."""
    heirs: dict[str, str] = {}
    remaining = []
    for each in documents:
        if each.id in gone:
            continue
        if each.duplicate_of is not None and each.duplicate_of in gone:
            heir = heirs.setdefault(each.duplicate_of, each.id)
            each = replace(each, duplicate_of=None if heir == each.id else heir)
        remaining.append(each)
    return remaining


def _borne_out(keywords: Sequence[str], members: Sequence[Placement]) -> list[str]:
    titles = "\n".join(each.title for each in members).casefold()
    return [word for word in keywords if word.casefold() in titles]


def _topic(topic: Cluster, members: Sequence[Placement], gone: Collection[str], shrunk: bool) -> Cluster:
    titles = {each.id: each.title for each in members}
    typical = [id_ for id_ in topic.representatives if id_ not in gone] or [members[-1].id]
    if topic.headline not in titles.values():
        topic = replace(topic, headline=titles.get(typical[0], members[-1].title))
    if shrunk:
        sources = len({each.source for each in members} - {None})
        topic = replace(topic, keywords=_borne_out(topic.keywords, members), sources=sources)
    return replace(topic, size=len(members), representatives=typical)


def _story(story: Story, members: Sequence[Placement], gone: Collection[str], losses: int) -> Story:
    if not losses and not any(id_ in gone for id_ in (story.representative, story.first, story.latest)):
        return story
    nobody = Placement("", "", None, 0.0, 0.0, 0.0, None)
    by_time = sorted(members, key=lambda each: each.time or "") or [nobody]
    first, latest = by_time[0], by_time[-1]
    if story.representative in gone:
        story = replace(story, headline=latest.title, representative=latest.id)
    if story.first in gone:
        story = replace(story, first=first.id, first_published=first.time or story.first_published)
    if story.latest in gone:
        story = replace(story, latest=latest.id, last_published=latest.time or story.last_published)
    return replace(
        story,
        size=max(story.size - max(losses, 1), len(members)),
        keywords=_borne_out(story.keywords, members),
        sources=[name for name in story.sources if any(each.source == name for each in members)],
    )
