"""The IPTC's News in JSON, versions 1 to 3. Version 3 only changes the case of the names that we read."""

from collections.abc import Mapping
from typing import Any

from worker.wires.fields import fold
from worker.wires.refusal import not_text

_PLAIN = frozenset({"text", "body", "content"})
_MARKS = frozenset(
    {"headlines", "bodies", "descriptions", "body_text", "body_html", "body_xhtml", "renditions"}
)
_MARKS |= {"pubstatus", "pubStatus", "versioncreated", "versionCreated", "description_text"}
_NOT_TEXT = frozenset({"picture", "graphic", "video", "audio", "composite", "component", "event", "planning"})


def recognises(record: Mapping[str, Any]) -> bool:
    return _PLAIN.isdisjoint(record) and (not _MARKS.isdisjoint(record) or {"uri", "type"} <= record.keys())


def _best(choices: object) -> str | None:
    """From a list of headlines, bodies or descriptions: the main one, in plain text if there is a choice."""

    def rank(choice: dict[str, Any]) -> tuple[bool, bool]:
        role = str(choice.get("role") or "main").lower()
        media = str(choice.get("contenttype") or choice.get("contentType") or "")
        return not role.endswith(("main", "text", "html", "html5")), "html" in media + role

    if not isinstance(choices, list):
        return None
    filled = [each for each in choices if isinstance(each, dict) and each.get("value")]
    return min(filled, key=rank)["value"] if filled else None


def flatten(record: Mapping[str, Any]) -> dict[str, Any]:
    """Adds our fields. Status and embargo have names that any record may use, and stay as they are."""
    item = {fold(str(name)): value for name, value in record.items()}

    def first(*names: str) -> Any:
        return next(filter(None, map(item.get, names)), None)

    def any_format(prefix: str) -> Any:
        others = (name for name in item if name.startswith(prefix) and isinstance(item[name], str))
        return first(f"{prefix}text", f"{prefix}html", *others)

    body = _best(item.get("bodies")) or any_format("body")
    item_type = str(item.get("type")).lower()
    # A composite with a body of its own is a report with pictures attached.
    withdrawn = str(item.get("pubstatus")).lower().startswith(("cancel", "withheld"))
    if item_type in _NOT_TEXT and not (withdrawn or (item_type == "composite" and body)):
        raise not_text(item_type)
    # AP's uri changes with each revision.
    lasting_id = item["altids"].get("itemid") if isinstance(item.get("altids"), dict) else None
    return item | {
        "id": lasting_id or first("uri", "guid", "id"),
        "title": _best(item.get("headlines")) or first("headline", "title"),
        "text": body or _best(item.get("descriptions")) or any_format("description"),
        "published": first("versioncreated", "firstcreated", "contentcreated", "published"),
        "source": first("source", "provider", "copyrightholder"),
    }
