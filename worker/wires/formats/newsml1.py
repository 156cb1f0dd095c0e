"""NewsML 1, and Xinhua's CNML (GB/T 20092), which took its identifiers and statuses from it."""

from worker.wires.formats import nitf
from worker.wires.formats.tree import (
    Element,
    attribute,
    find,
    find_all,
    first_line,
    name_of,
    plain_text,
    text_of,
)
from worker.wires.record import Record
from worker.wires.refusal import Refusal, not_text


def _urn(scheme: str, identifier: Element | None, own: str, public: str) -> str:
    """The public identifier, without the revision at its end."""
    parts = [first_line(identifier, name) for name in ("ProviderId", "DateId", own)]
    if all(parts):
        return ":".join(["urn", scheme, *parts])
    urn = first_line(identifier, public)
    return ":".join(urn.split(":")[:5]) if urn.lower().startswith("urn:") else urn or parts[-1]


def _code(element: Element | None, path: str) -> str:
    return (
        attribute(element, path, "FormalName")
        or attribute(element, path, "topicRef")
        or first_line(element, path)
    )


def _is_text(content: Element) -> bool:
    role = _code(content.getparent(), "Role").lower()
    return _code(content, "MediaType").lower() in ("text", "") and "caption" not in role


def _texts(content: Element) -> list[str]:
    """An item that names an encoding is such as base64."""
    data = find_all(content, "DataContent") if _is_text(content) and find(content, "Encoding") is None else []
    return [nitf.body(find(each, "nitf")) or plain_text(each) for each in data]


def read_newsml(item: Element) -> Record | Refusal:
    management = find(item, "NewsManagement")
    status = _code(management, "Status").lower()
    changes = find_all(management, "StatusWillChange")
    releases = (each for each in changes if _code(each, "FutureStatus").lower() == "usable")
    release = first_line(next(releases, None), "DateAndTime")
    contents = find_all(item, "/ContentItem")
    texts = [text for content in contents for text in _texts(content)]
    if contents and not any(map(_is_text, contents)) and status in ("usable", "") and not release:
        return not_text(_code(contents[-1], "MediaType").lower()[:20])
    identifier = find(item, "Identification/NewsIdentifier")
    return {
        "id": _urn("newsml", identifier, "NewsItemId", "PublicIdentifier"),
        "title": first_line(item, "/NewsLines/HeadLine") or nitf.headline(find(item, "/nitf")),
        "text": "\n".join(dict.fromkeys(filter(None, texts))),
        "version": first_line(identifier, "RevisionId"),
        "pubstatus": status,
        "embargoed": release,
        "published": first_line(management, "ThisRevisionCreated", "FirstCreated"),
        "source": _code(item, "/Provider/Party") or first_line(identifier, "ProviderId"),
    }


def read_cnml(item: Element) -> Record | Refusal:
    """Templates differ in where they put a time of release, so any element that names one is heeded."""
    group = find(item, "MetaInfo/AdministrationMetaGroup")
    elements = (each for info in find_all(item, "MetaInfo") for each in info.iter("{*}*"))
    names = ("embargo", "releasetime", "releasedate", "statuswillchange")
    holds = (
        each
        for each in elements
        if any(name in f"{name_of(each)}{each.get('kind')}".lower() for name in names)
    )
    texts = map(plain_text, find_all(item, "Contents/ContentItem/DataContent"))
    return {
        "id": _urn("cnml", find(group, "Id"), "ItemId", "PublicId"),
        "title": first_line(item, "MetaInfo/DescriptionMetaGroup/Titles/HeadLine"),
        "text": "\n".join(filter(None, texts)) or first_line(item, "MetaInfo/DescriptionMetaGroup/Abstract"),
        "version": first_line(group, "Id/VersionId"),
        "pubstatus": _code(group, "Status"),
        "embargoed": next(filter(None, map(text_of, holds)), ""),
        "published": first_line(group, "CurrentRevisionTime", "FirstCreateTime"),
        "source": first_line(group, "Provider//Name", "Id/ProviderId"),
    }
