"""The IPTC's NewsML-G2: one item, or a message that holds several."""

from worker.text.markup import Element, html_text, text_of
from worker.wires.formats import nitf
from worker.wires.formats.located import Located
from worker.wires.formats.tree import attribute, find, find_all, first_line
from worker.wires.record import Record
from worker.wires.refusal import Refusal, not_text

ITEMS = ("newsItem", "packageItem", "planningItem", "conceptItem", "knowledgeItem", "catalogItem")


def _code(item: Element, path: str) -> str:
    """`text`, whether it is written as ninat:text or as the end of a URI."""
    value = attribute(item, path, "qcode") or attribute(item, path, "uri")
    return value.rstrip("/").rpartition(":")[2].rpartition("/")[2]


def _headline(item: Element) -> str:
    """The main one has no role, or says that it is, and may come after a subheading."""
    headlines = find_all(item, "contentMeta/headline")
    headlines.sort(key=lambda each: "main" not in each.get("role", "main").lower())
    return next(filter(None, map(text_of, headlines)), "").replace("\n", " ")


def _body(item: Element) -> str:
    for content in find_all(item, "contentSet/inlineXML"):
        inner = find(content, "nitf")
        main = [each for each in find_all(content, "/section") if "main" in each.get("class", "").split()]
        text = nitf.body(inner) if inner is not None else "\n".join(map(text_of, main or [content]))
        if text:
            return text if len(content) else html_text(text)
    for content in find_all(item, "contentSet/inlineData"):
        if not content.get("encoding") and (text := text_of(content)):
            return html_text(text) if "</" in text else text  # some call HTML text/plain
    return first_line(item, "contentMeta/description")


def _record(item: Element, item_name: str) -> Record | Refusal:
    if item_name != "newsItem":
        return not_text(item_name.removesuffix("Item"))
    if (item_class := _code(item, "itemMeta/itemClass").lower()) not in ("text", ""):
        return not_text(item_class[:20])
    status = _code(item, "itemMeta/pubStatus")
    embargo = first_line(item, "itemMeta/embargoed")
    if not embargo and find(item, "itemMeta/embargoed") is not None and status.lower() in ("usable", ""):
        return Refusal("bad_embargo", "the embargoed element is empty, which can mean until further notice")
    return {
        "id": item.get("guid"),
        "title": _headline(item)
        or nitf.headline(find(item, "contentSet/inlineXML/nitf"))
        or first_line(item, "contentSet/inlineXML/html/head/title"),
        "text": _body(item),
        "version": item.get("version", "1"),
        "pubstatus": status,
        "embargoed": embargo,
        "published": first_line(item, "itemMeta/versionCreated", "itemMeta/firstCreated"),
        "source": first_line(item, "itemMeta/provider/name")
        or attribute(item, "itemMeta/provider", "literal")
        or attribute(item, "itemMeta/provider", "uri")
        or _code(item, "itemMeta/provider"),
    }


def read(item: Element, item_name: str) -> Located:
    return Located(f"line {item.sourceline}", _record(item, item_name))
