"""Tells the XML formats apart, after removing the DOCTYPE so that no parser meets an entity or a DTD."""

import itertools
import re
from collections.abc import Iterator
from typing import Any, cast

from worker.errors import InputError
from worker.wires.formats import nested, newsml, newsml1, nitf
from worker.wires.formats.located import Located
from worker.wires.formats.naming import Columns, names_document, plan_for
from worker.wires.formats.tree import Element, find, name_of, parse_xml, text_of
from worker.wires.record import Record
from worker.wires.refusal import MAX_FEED_BYTES, Refusal, too_large

_PROLOG = re.compile(
    r"(?:\s++|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*+)?>)*+(?=<(?:[\w.-]+:)?([\w.-]+))",
    re.S | re.I,
)
_FEEDS = ("rss", "feed", "RDF", "entry")
_AGENCY_ROOTS = ("newsMessage", "NewsML", "CNML")
# Plain records may have these names too. The parts tell NewsML 1 and CNML from them.
_TELLING_PARTS = {"NewsItem": ("Identification", "NewsManagement"), "Item": ("MetaInfo",)}
_PARAGRAPHS = frozenset({"p", "div", "br", "span", "para", "paragraph"})


def root_name(text: str) -> str:
    match = _PROLOG.match(text)
    return match[1] if match else ""


def _is_agency_item(element: Element) -> bool:
    name = name_of(element)
    if name in _TELLING_PARTS:
        return any(find(element, part) is not None for part in _TELLING_PARTS[name])
    return name == "nitf" or name in newsml.ITEMS


def _agency_items(element: Element) -> list[Element]:
    """Agencies wrap their items in messages and in envelopes of their own."""
    return (
        [element]
        if _is_agency_item(element)
        else [item for child in element for item in _agency_items(child)]
    )


def _agency_records(item: Element) -> Iterator[Record | Refusal]:
    match name_of(item):
        case "nitf":
            yield from nitf.read(item)
        case "NewsItem":
            yield newsml1.read_newsml(item)
        case "Item":
            yield newsml1.read_cnml(item)
        case name:
            yield newsml.read(item, name)


def _data(element: Element) -> Any:
    """An element as JSON would have it. A database's `<field name="title">` goes by that name."""
    children = [child for child in element if name_of(child)]
    attributes = {str(name).rpartition("}")[2]: value for name, value in element.items() if name != "name"}
    has_words = any(text and text.strip() for text in (element.text, *(child.tail for child in element)))
    if has_words or all(name_of(child).lower() in _PARAGRAPHS for child in children):
        text = text_of(element)
        return attributes | ({"text": text} if text else {}) if attributes else text
    values: dict[str, list[Any]] = {}
    for child in children:
        values.setdefault(child.get("name") or name_of(child), []).append(_data(child))
    return attributes | {name: some if len(some) > 1 else some[0] for name, some in values.items()}


def _records(file: Element, first_line: int, columns: Columns) -> Iterator[Located]:
    """An agency's items if there are any, and else whatever has the shape of a record."""
    items = _agency_items(file)
    for element in items or file.iterchildren("{*}*"):
        place = f"line {first_line + cast(int, element.sourceline) - 1}"
        if items:
            yield from (Located(place, record) for record in _agency_records(element))
        elif nested.holds_documents(data := _data(element), columns):
            yield from nested.records(data, place, columns)


def _record_tag(file: Element, columns: Columns) -> str | None:
    """The name of the first agency item, or else of the first element whose children are fields."""

    def is_record(element: Element) -> bool:
        return names_document(plan_for(dict.fromkeys(map(name_of, element)), columns).fields)

    found = itertools.chain(_agency_items(file), filter(is_record, file.iterdescendants("{*}*")))
    return next(map(name_of, found), None)


def _salvaged(text: str, tag: str, columns: Columns) -> Iterator[Located]:
    """Parses each record of a broken file by itself, so that none is lost for another's fault."""
    name = rf"(?:[\w.-]+:)?{re.escape(tag)}"
    head, *pieces = re.split(rf"(?=<{name}[\s>])", text)
    line = head.count("\n") + 1
    for piece in pieces:
        closed = re.match(rf"(?s).*</{name}\s*>", piece)
        element, fault = parse_xml(closed[0] if closed else piece)
        if fault:
            yield Located(f"line {line}", Refusal("bad_field", f"broken XML: {fault.message}"), damaged=True)
        for place, record, _ in _records(element, line, columns):
            if not (fault and isinstance(record, Refusal)):
                yield Located(place, record, damaged=bool(fault))
        line += piece.count("\n")


def read(text: str, columns: Columns) -> Iterator[Located]:
    prolog = _PROLOG.match(text)
    if prolog is None:
        raise InputError("broken XML: there is no root element")
    root = prolog[1]
    text = "\n" * prolog[0].count("\n") + text[prolog.end() :]
    if root in _FEEDS:
        from worker.wires.formats import syndication

        if len(text) > MAX_FEED_BYTES:
            raise too_large("the feed", MAX_FEED_BYTES)
        yield from syndication.read(text, root)
        return
    file, fault = parse_xml(text)
    if not fault:
        found = list(_records(file, 1, columns))
    else:
        tag = _record_tag(file, columns)
        found = list(_salvaged(text, tag, columns)) if tag else []
    yield from found
    if fault and not any(each.damaged for each in found):
        raise InputError(f"broken XML: {fault.message} (line {fault.line})")
    if not found and root not in _AGENCY_ROOTS:
        raise InputError(f"<{root}> is not a wire or a feed, and has no title or text in it: see --column")
