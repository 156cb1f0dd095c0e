"""Tells the XML formats apart, after removing the DOCTYPE so that no parser meets an entity or a DTD."""

import re
from collections.abc import Iterator

from worker.errors import InputError
from worker.text.markup import Element
from worker.wires.formats import newsml, nitf
from worker.wires.formats.located import Located
from worker.wires.formats.tree import name_of, parse_xml
from worker.wires.refusal import MAX_FEED_BYTES, too_large

_PROLOG = re.compile(
    r"(?:\s++|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*+)?>)*+(?=<(?:[\w.-]+:)?([\w.-]+))",
    re.S | re.I,
)
_FEEDS = ("rss", "feed", "RDF", "entry")


def root_name(text: str) -> str:
    match = _PROLOG.match(text)
    return match[1] if match else ""


def _documents(element: Element) -> Iterator[Located]:
    """Agencies wrap their items in messages and in envelopes of their own."""
    name = name_of(element)
    if name in newsml.ITEMS:
        yield newsml.read(element, name)
    elif name == "nitf":
        yield from nitf.read(element)
    elif name == "NewsML":
        # Its NITF could be read, but its status and embargo would be missed.
        raise InputError("this is NewsML 1, which is not supported; NewsML-G2 is")
    else:
        for child in element:
            yield from _documents(child)


def read(text: str) -> Iterator[Located]:
    prolog = _PROLOG.match(text)
    if prolog is None:
        raise InputError("broken XML: there is no root element")
    root = prolog[1]
    text = "\n" * prolog[0].count("\n") + text[prolog.end() :]
    if root in _FEEDS:
        from worker.wires.formats import syndication

        if len(text) > MAX_FEED_BYTES:
            raise too_large("the feed", MAX_FEED_BYTES)
        if not re.search(rf"</([\w.-]+:)?{root}\s*>|\A\s*<[^<>]*/>\s*\Z", text):
            raise InputError(f"the feed is cut short: <{root}> is never closed")
        yield from syndication.read(text)
        return
    items = list(_documents(parse_xml(text)))
    if not items and root != "newsMessage":
        raise InputError(f"<{root}> is not NewsML-G2, NITF, RSS or Atom")
    yield from items
