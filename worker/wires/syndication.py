"""RSS and Atom, of every version. Feeds are often not well-formed, and feedparser reads them anyway."""

import io
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

import feedparser

from worker.wires.markup import find_all, html_text, parse_xml, to_utf8
from worker.wires.record import Item


def _plain(detail: Mapping[str, Any] | None) -> str:
    if not detail:
        return ""
    value = str(detail.get("value", ""))
    return html_text(value) if "html" in detail.get("type", "") else value


def _is_later(time: str, other: str) -> bool:
    try:
        return datetime.fromisoformat(time) > datetime.fromisoformat(other)
    except (ValueError, TypeError):
        return False


def read(text: str) -> Iterator[Item]:
    # Given a string, feedparser would open it as a URL or a file.
    parsed = feedparser.parse(io.BytesIO(to_utf8(text)), sanitize_html=False, resolve_relative_uris=False)
    tombstones = find_all(parse_xml(text, recover=True), "deleted-entry") if "deleted-entry" in text else []
    deleted = {each.get("ref", ""): each.get("when", "") for each in tombstones}
    for number, entry in enumerate(map(dict, parsed.entries), 1):
        identifier = entry.get("id") or entry.get("link")
        if identifier in deleted:
            if not _is_later(entry.get("updated", ""), deleted[identifier]):
                continue
            del deleted[identifier]
        bodies = [*entry.get("content", []), entry.get("summary_detail")]
        record = {
            "id": identifier,
            "title": " ".join(_plain(entry.get("title_detail")).split()),
            "text": max(map(_plain, bodies), key=len),
            # The strings, because feedparser takes a time without a zone for UTC.
            "published": entry.get("published") or entry.get("updated") or entry.get("created"),
            "source": entry.get("source", {}).get("title") or _plain(parsed.feed.get("title_detail")),
            "url": entry.get("link"),
        }
        yield Item(f"item {number}", record)
    for identifier in deleted:
        yield Item("deleted-entry", {"id": identifier, "status": "canceled"})
