"""A file that is one document, in plain text or HTML. Its id comes from its content."""

from worker.wires.formats.located import Located

_LONGEST_HEADLINE = 150
_FURNITURE = frozenset({"nav", "footer", "aside", "button", "select"})


def read_text(text: str, name: str) -> Located:
    text = text.strip()
    first, _, rest = text.partition("\n")
    if rest and len(first) <= _LONGEST_HEADLINE:
        return Located("", {"title": first.strip(), "text": rest.strip(), "url": name})
    return Located("", {"text": text, "url": name})


def read_html(text: str, name: str) -> Located:
    from worker.text.markup import parse_html, text_of
    from worker.wires.formats.tree import find, find_all, first_line

    page = parse_html(text) if text.strip() else None
    meta = {each.get("property"): each.get("content") for each in find_all(page, "/meta")}
    for tag in ("article", "main", "body"):
        # The longest, since teasers are articles too. Inner ones are already within it.
        parts = [each for each in find_all(page, f"/{tag}") if next(each.iterancestors(tag), None) is None]
        texts = ((text_of(each, _FURNITURE), each) for each in parts)
        words, story = max(texts, key=lambda pair: len(pair[0]), default=("", None))
        if words:
            break
    heading = " ".join(text_of(find(story, "/h1")).split())
    title = first_line(page, "head/title")
    record = {
        # Outside an article, the h1 is often the site's name.
        "title": meta.get("og:title") or (heading if tag != "body" else "") or title or heading,
        "text": words,
        "published": meta.get("article:published_time"),
        "source": meta.get("og:site_name"),
        "url": meta.get("og:url") or name,
    }
    return Located("", record)
