"""Stories as an Atom feed (RFC 4287). Every sender's word is plain text in it."""

import re
from collections.abc import Sequence
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, tostring

from worker.model import iso_time
from worker.store.archive.answers import ArchivedStory
from worker.text.links import web_link

_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_SOURCES = 10  # named in an entry


def _text(parent: Element, **children: str) -> None:
    for name, text in children.items():
        SubElement(parent, name).text = _NOT_XML.sub(" ", text)


def atom_feed(feed: str, match: str, stories: Sequence[ArchivedStory]) -> bytes:
    root, urn = Element("feed", xmlns="http://www.w3.org/2005/Atom"), f"urn:wirecluster:{quote(feed)}"
    _text(
        root,
        id=f"{urn}:top:{quote(match, errors='replace')}".rstrip(":"),
        title=f"{feed}: {match or 'top stories'}",
        updated=max((each.last_published for each in stories), default=iso_time(0)),
    )
    _text(SubElement(root, "author"), name="wirecluster")
    for story in stories:
        entry = SubElement(root, "entry")
        facts = [f"Documents: {story.size:,}"]
        facts += [f"First: {story.first_source}"] if story.first_source else []
        facts += [f"Sources: {', '.join(story.sources[:_SOURCES])}"] if story.sources else []
        _text(
            entry,
            id=f"{urn}:story:{quote(story.id)}",
            title=story.headline,
            published=story.first_published,
            updated=story.last_published,
            content=". ".join(facts) + ".",
        )
        if link := web_link(story.url):
            SubElement(entry, "link", href=link)
        for term in ["breaking"] * story.breaking + story.keywords:
            SubElement(entry, "category", term=_NOT_XML.sub(" ", term))
    return bytes(tostring(root, encoding="utf-8", xml_declaration=True))
