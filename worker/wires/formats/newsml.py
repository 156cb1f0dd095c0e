"""The IPTC's NewsML-G2: one item, or a message that holds several."""

from worker.text.plain import html_text
from worker.wires.formats import nitf
from worker.wires.formats.tree import Element, attribute, find, find_all, first_line, plain_text, text_of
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
        if not content.get("encoding") and (text := plain_text(content)):  # some call HTML text/plain
            return text
    return first_line(item, "contentMeta/description")


def read(item: Element, item_name: str) -> Record | Refusal:
    if item_name != "newsItem":
        return not_text(item_name.removesuffix("Item"))
    status = _code(item, "itemMeta/pubStatus")
    embargo = first_line(item, "itemMeta/embargoed")
    if not embargo and find(item, "itemMeta/embargoed") is not None and status.lower() in ("usable", ""):
        status = "embargoed"  # an empty element can mean until further notice
    item_class = _code(item, "itemMeta/itemClass").lower()
    # An item that was text may be withdrawn under another class.
    if item_class not in ("text", "") and status.lower() not in ("canceled", "withheld"):
        return not_text(item_class[:20])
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
