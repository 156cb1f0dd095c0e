"""JSON Feed 1 and 1.1."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from worker.text.plain import html_text
from worker.wires.formats.located import Located
from worker.wires.refusal import Refusal


def read(feed: Mapping[str, Any]) -> Iterator[Located]:
    # An id that items with different links share is none: each would replace the one before.
    pairs = {(str(each.get("id")), str(each.get("url"))) for each in feed["items"] if isinstance(each, dict)}
    ids = Counter(identifier for identifier, _ in pairs)
    for number, item in enumerate(feed["items"], 1):
        if not isinstance(item, dict):
            yield Located(f"item {number}", Refusal("bad_json", "the JSON is not an object"))
            continue
        has_id = item.get("id") not in (None, "") and ids[str(item["id"])] == 1
        html = str(item.get("content_html") or "")
        record = {
            "id": item["id"] if has_id else item.get("url"),
            "title": item.get("title"),
            "text": item.get("content_text") or html_text(html) or item.get("summary"),
            "published": item.get("date_published") or item.get("date_modified"),
            "source": feed.get("title"),
            "url": item.get("url") or item.get("external_url"),
        }
        yield Located(f"item {number}", record)
