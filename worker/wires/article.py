"""A file that is one story, in plain text or HTML. Its id comes from its content, since names get reused."""

from worker.wires.record import Item

_LONGEST_HEADLINE = 150
_FURNITURE = frozenset({"nav", "footer", "aside", "button", "select"})


def read_text(text: str, name: str) -> Item:
    text = text.strip()
    first, _, rest = text.partition("\n")
    if rest and len(first) <= _LONGEST_HEADLINE:
        return Item("", {"title": first.strip(), "text": rest.strip(), "url": name})
    return Item("", {"text": text, "url": name})


def read_html(text: str, name: str) -> Item:
    from worker.text.markup import find_all, first_line, parse_html, text_of

    page = parse_html(text) if text.strip() else None
    meta = {each.get("property"): each.get("content") for each in find_all(page, "/meta")}
    parts = (find_all(page, path) for path in ("/article", "/main", "body"))
    texts = (max((text_of(each, _FURNITURE) for each in part), key=len, default="") for part in parts)
    record = {
        "title": meta.get("og:title") or first_line(page, "/article//h1", "head/title", "/h1"),
        "text": next(filter(None, texts), ""),
        "published": meta.get("article:published_time"),
        "source": meta.get("og:site_name"),
        "url": meta.get("og:url") or name,
    }
    return Item("", record)
