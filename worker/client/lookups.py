"""The archive's lookups, as single calls. Each raises StoreError if Redis cannot be read."""

import functools

from worker.store.archive.answers import ArchivedDocument, ArchivedStory, Timeline
from worker.store.archive.period import Since
from worker.store.archive.queries import Archive
from worker.store.connection.connect import connect

_URL = "redis://127.0.0.1:6379/0"


@functools.lru_cache(16)
def _archive(url: str, feed: str) -> Archive:
    """Keeps its sockets, since connecting takes longer than a lookup."""
    return Archive(connect(url), feed)


def top(
    url: str = _URL, feed: str = "news", *, since: Since = None, match: str = "", limit: int | None = None
) -> list[ArchivedStory]:
    """Stories with a document since then, such as "8h", hottest first. Lone documents that match follow."""
    return _archive(url, feed).top(since, match, limit).stories


def search(
    match: str, url: str = _URL, feed: str = "news", *, since: Since = None, limit: int | None = None
) -> list[ArchivedDocument]:
    """Documents with all these words in their title or source, newest first."""
    return _archive(url, feed).search(match, since, limit).documents


def story(id: str, url: str = _URL, feed: str = "news") -> Timeline | None:
    """The timeline of a story, of its heir if it has merged, or of a document's story."""
    return _archive(url, feed).timeline(id)


def document(id: str, url: str = _URL, feed: str = "news") -> ArchivedDocument | None:
    """None if it is unknown, withdrawn or under embargo."""
    return _archive(url, feed).document(id)
