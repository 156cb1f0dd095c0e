"""RSS and Atom, of every version. Feeds are often not well-formed, and feedparser reads them anyway."""

import io
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import feedparser

from worker.errors import InputError
from worker.text.markup import html_text
from worker.wires.formats.located import Located
from worker.wires.formats.tree import find_all, parse_xml, to_utf8
from worker.wires.times import is_later


def _plain(detail: Mapping[str, Any] | None) -> str:
    if not detail:
        return ""
    value = str(detail.get("value", ""))
    return html_text(value) if "html" in detail.get("type", "") else value


def read(text: str) -> Iterator[Located]:
    data = io.BytesIO(to_utf8(text))  # given a string, feedparser would open it as a URL or a file
    try:
        parsed = feedparser.parse(data, sanitize_html=False, resolve_relative_uris=False)
    except Exception as error:  # its lenient parser lets through whatever the damage happens to cause
        raise InputError(f"the feed is too damaged to read: {error}") from error
    # A link that several items share is no id: each would replace the one before.
    links = Counter(entry.get("link") for entry in parsed.entries)
    tombstones = find_all(parse_xml(text, recover=True), "deleted-entry") if "deleted-entry" in text else []
    deleted = {each.get("ref", ""): each.get("when", "") for each in tombstones}
    for number, entry in enumerate(map(dict, parsed.entries), 1):
        identifier = entry.get("id") or (entry.get("link") if links[entry.get("link")] == 1 else None)
        if identifier in deleted:
            if not is_later(entry.get("updated", ""), deleted[identifier]):
                continue
            del deleted[identifier]
        content = max(map(_plain, entry.get("content", [])), key=len, default="")
        record = {
            "id": identifier,
            "title": " ".join(_plain(entry.get("title_detail")).split()),
            "text": content or _plain(entry.get("summary_detail")),
            # The strings, because feedparser takes a time without a zone for UTC.
            "published": entry.get("published") or entry.get("updated") or entry.get("created"),
            "source": entry.get("source", {}).get("title") or _plain(parsed.feed.get("title_detail")),
            "url": link if "://" in (link := entry.get("link", "")) else None,  # it may only be the id
        }
        yield Located(f"item {number}", record)
    for identifier in deleted:
        yield Located("deleted-entry", {"id": identifier, "pubstatus": "canceled"})
    if parsed.bozo and (lost := text.count("</item>") + text.count("</entry>") - len(parsed.entries)) > 0:
        raise InputError(f"broken XML hides {lost} of the feed's items: {parsed.bozo_exception}")
