"""Fills an archive without a worker."""

import time

from worker.model import HEAT_HALF_LIFE_SECONDS, Cluster, Placement, Story, iso_time
from worker.store.archive.stored import unix_time
from worker.store.archive.writer import ArchiveLimits, ArchiveWriter
from worker.store.connection.connect import connect
from worker.store.keys import Keys
from worker.window.filing import Filing


def commit(socket, keys, filings, limits=None):
    commands = ArchiveWriter(socket, keys, limits or ArchiveLimits()).commands(filings)
    replies = socket.ask(("MULTI",), *commands, ("EXEC",))[-1]
    assert not [each for each in replies if isinstance(each, Exception)]
    return commands


def filing(documents=(), stories=(), events=(), withdrawn=(), topics=(), now=None):
    return Filing(now or time.time(), *map(list, (documents, stories, events, withdrawn, topics)))


def file(url, feed="news", *, limits=None, **parts):
    """Commits one Filing, of which `parts` are the fields."""
    with connect(url) as connection:
        socket = connection.pinned_socket(Keys(feed))
        commands = commit(socket, Keys(feed), [filing(**parts)], limits)
        socket.close()
    return commands


def file_window(url, window, feed="news", withdrawn=()):
    parts = {"documents": window.documents, "stories": window.stories, "events": window.story_events}
    file(url, feed, **parts, topics=window.clusters, withdrawn=withdrawn)


def placement(id_, story, title=None, hours_ago=0, cluster="c1", duplicate_of=None, **fields):
    fields.setdefault("time", iso_time(time.time() - 3600 * hours_ago))
    return Placement(
        id_, title or f"Title {id_}", cluster, 1.0, 0.0, 0.0, duplicate_of, story=story, **fields
    )


def story(documents, keywords=(), breaking=False):
    """The story of these placements, under the headline of the first."""
    first, latest = min(documents, key=lambda each: each.time), max(documents, key=lambda each: each.time)
    ages = [unix_time(latest.time) - unix_time(each.time) for each in documents]
    return Story(
        id=first.story,
        cluster=first.cluster,
        size=len(documents),
        headline=documents[0].title,
        keywords=list(keywords),
        first=first.id,
        latest=latest.id,
        first_published=first.time,
        last_published=latest.time,
        sources=list(dict.fromkeys(each.source for each in documents if each.source)),
        heat=sum(0.5 ** (age / HEAT_HALF_LIFE_SECONDS) for age in ages),
        breaking=breaking,
        heat_at=latest.time,
        representative=documents[0].id,
    )


def topic(id_, *keywords):
    return Cluster(id_, 2, list(keywords), "", [], "2027-01-01T00:00:00Z", 0, 0)
