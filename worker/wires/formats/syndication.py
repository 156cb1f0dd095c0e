"""RSS and Atom, of every version. Feeds are often not well-formed, and feedparser reads them anyway."""

import io
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import feedparser

from worker.errors import InputError
from worker.text.plain import tidy_lines, without_markup
from worker.wires.formats.located import Located
from worker.wires.formats.tree import find_all, parse_xml, repaired
from worker.wires.record import Record
from worker.wires.refusal import Refusal
from worker.wires.times import is_later

_ITEM_START = re.compile(r"(?=<(?:\w+:)?(?:item|entry)[\s>])")
_WHOLE_ITEM = re.compile(r"(?s).*</(?:\w+:)?(?:item|entry)\s*>")
_ROOT_TAG = re.compile(r"\s*(<([\w.:-]+)[^<>]{0,4000}>)?")
_MEDIA_PREFIX = re.compile(r"""xmlns:(\w{1,20})=["'][^"'<>]{0,100}(?:mrss|itunes)""")


def _parse(text: str) -> Any:
    data = io.BytesIO(repaired(text).encode())  # given a string, feedparser would open it as a URL or a file
    try:
        return feedparser.parse(data, sanitize_html=False, resolve_relative_uris=False)
    except Exception:  # its lenient parser lets through whatever the damage happens to cause
        return feedparser.FeedParserDict(bozo=True, entries=[], feed={})


def _entries(text: str) -> tuple[Mapping[str, Any], list[dict[str, Any] | None]]:
    """The feed's own fields, and its items. If it is broken, each is parsed alone, and may be None."""
    # feedparser takes a picture's title and credit for the item's, unless they go by another name.
    prefixes = "|".join({"media", "itunes", *_MEDIA_PREFIX.findall(text)[:5]})
    text = re.sub(rf"(</?)(?:{prefixes}):", r"\1attached_", text)
    parsed = _parse(text)
    if not parsed.bozo:
        return parsed.feed, list(map(dict, parsed.entries))
    head, *pieces = _ITEM_START.split(text)
    root = _ROOT_TAG.match(head)
    start, end = (root[1], f"</{root[2]}>") if root and root[1] else ("", "")
    wholes = (_WHOLE_ITEM.match(piece) for piece in pieces)
    found = (whole and _parse(start + whole[0] + end).entries for whole in wholes)
    return _parse(head + end).feed, [dict(each[0]) if each else None for each in found]


def _plain(detail: Mapping[str, Any] | None) -> str:
    if not detail:
        return ""
    value = str(detail.get("value", ""))
    # RSS calls every description HTML, but many are plain words.
    return tidy_lines(without_markup(value)) if "html" in detail.get("type", "") else value


def _record(entry: Mapping[str, Any], feed: Mapping[str, Any]) -> Record:
    content = max(map(_plain, entry.get("content", [])), key=len, default="")
    attached = entry.get("attached_description") or entry.get("attached_summary")  # all that a video has
    return {
        "title": " ".join(_plain(entry.get("title_detail")).split()),
        "text": content or _plain(entry.get("summary_detail")) or attached,
        # The strings, because feedparser takes a time without a zone for UTC.
        "published": entry.get("published") or entry.get("updated") or entry.get("created"),
        "source": entry.get("source", {}).get("title") or _plain(feed.get("title_detail")),
        "post_status": entry.get("wp_status"),  # WordPress exports its drafts too
        "url": link if "://" in (link := entry.get("link") or "") else None,  # it may only be the id
    }


def read(text: str, root: str) -> Iterator[Located]:
    feed, entries = _entries(text)
    # A guid or a link that different items share is no id: each would replace the one before.
    distinct = {(each.get("id", ""), each.get("link", ""), each.get("title")) for each in entries if each}
    guids, links = Counter(each[0] for each in distinct), Counter(each[1] for each in distinct)
    tombstones = find_all(parse_xml(text)[0], "/deleted-entry") if "deleted-entry" in text else []
    deleted = {each.get("ref", ""): each.get("when", "") for each in tombstones}
    canceled = dict.fromkeys(deleted)
    for number, entry in enumerate(entries, 1):
        if entry is None:
            yield Located(
                f"item {number}", Refusal("bad_field", "broken XML: the item is damaged or cut short")
            )
            continue
        guid, link = entry.get("id", ""), entry.get("link", "")
        record = {"id": guid if guid and guids[guid] == 1 else link if links[link] == 1 else None}
        record |= _record(entry, feed)
        if (guid or link) in deleted:
            if is_later(entry.get("updated", ""), deleted[guid or link]):
                canceled.pop(guid or link, None)
            elif record["id"] == (guid or link):
                continue
            else:
                record["pubstatus"] = "canceled"
        yield Located(f"item {number}", record)
    for identifier in canceled:
        yield Located("deleted-entry", {"id": identifier, "pubstatus": "canceled"})
    if (lost := text.count("</item>") + text.count("</entry>") - len(entries)) > 0 and parse_xml(text)[1]:
        raise InputError(f"broken XML hides {lost} of the feed's items")
    if not re.search(rf"</([\w.-]+:)?{root}\s*>|\A\s*<[^<>]*/>\s*\Z", text):
        raise InputError(f"the feed is cut short: <{root}> is never closed")
