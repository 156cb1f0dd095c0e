"""What lookups return. These are the JSON API's answers, field for field."""

from msgspec import Struct

from worker.model import Story


class ArchivedDocument(Struct, frozen=True, gc=False):
    """A document without its text. `time` is its news time, and `duplicate_of` the id of what it reprints."""

    id: str
    title: str
    story: str
    time: str
    published: str | None
    source: str | None
    url: str | None
    duplicate_of: str | None


class ArchivedStory(Story, frozen=True):
    """A story as last published, and what the archive adds. A lone document is a story of size 1."""

    topic: list[str]  # its topic's keywords, even after the topic has gone
    broke: str | None  # the news time at which it last became breaking
    first_source: str | None
    url: str | None  # of the document whose title is the headline
    trend: list[int]  # its documents in each of 24 hours, the last being that of `last_published`
    matches: int | None  # in a search, how many of its documents match


class MergedStory(Struct, frozen=True):
    """A story that has become part of another."""

    id: str
    size: int
    headline: str | None  # null once its document has left the archive
    time: str  # when it merged


class Timeline(ArchivedStory, frozen=True):
    """A story with its documents, in order of news time."""

    documents: list[ArchivedDocument]
    merged_from: list[MergedStory]
    split_from: str | None


class StoryList(Struct, frozen=True):
    """Some of `total` stories, hottest first. `next` leads to more."""

    stories: list[ArchivedStory]
    total: int
    next: str | None


class DocumentList(Struct, frozen=True):
    """Some of `total` documents, newest first. `next` leads to more."""

    documents: list[ArchivedDocument]
    total: int
    next: str | None
