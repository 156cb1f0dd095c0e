"""XML and HTML to trees, and trees to plain text. Names are matched without their namespace."""

import html.entities
import re
from collections.abc import Iterator

from lxml import etree

from worker.errors import InputError

Element = etree._Element

_BLOCKS = {"p", "br", "hr", "div", "pre", "blockquote", "section", "article", "header", "footer"}
_BLOCKS |= {"h1", "h2", "h3", "h4", "h5", "h6", "li", "dt", "dd", "table", "tr", "caption", "figcaption"}
_BLOCKS |= {"hl1", "hl2", "block", "bq"}  # NITF's own
_UNSEEN = frozenset({"script", "style", "head", "template", "noscript", "svg", "media"})
_ENDINGS = re.compile(r"</(?:html|body)\s*>", re.I)
_NESTING_TAGS = re.compile(r"<(?!/?(?:script|style)\b)/?[a-z][^<>]*+>", re.I)
_ENTITY = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)(\w{2,32};)")


def name_of(element: Element) -> str:
    return element.tag.rpartition("}")[2].rpartition(":")[2] if isinstance(element.tag, str) else ""


def find_all(element: Element | None, path: str) -> list[Element]:
    steps = "/".join(step and f"{{*}}{step}" for step in path.split("/"))
    return [] if element is None else element.findall(f"./{steps}")


def find(element: Element | None, path: str) -> Element | None:
    """A path such as `head/title`; one that starts with a slash is looked for at any depth."""
    return next(iter(find_all(element, path)), None)


def attribute(element: Element | None, path: str, name: str) -> str:
    found = find(element, path)
    return "" if found is None else found.get(name, "").strip()


def _pieces(root: Element, unseen: frozenset[str]) -> Iterator[str]:
    walk = etree.iterwalk(root, events=("start", "end", "comment", "pi"))
    for event, element in walk:
        name = name_of(element)
        yield "\n" if name in _BLOCKS else " " if name in ("td", "th") else ""
        if event != "start":
            yield "" if element is root else element.tail or ""
        elif name in unseen:
            walk.skip_subtree()
        else:
            yield element.text or ""


def text_of(element: Element | None, without: frozenset[str] = frozenset()) -> str:
    if element is None:
        return ""
    lines = "".join(_pieces(element, _UNSEEN | without)).split("\n")
    return "\n".join(filter(None, (" ".join(line.split()) for line in lines)))


def first_line(element: Element | None, *paths: str) -> str:
    """The text, on one line, of the first element on any of the paths that has some."""
    texts = (text_of(found) for path in paths for found in find_all(element, path))
    return next(filter(None, texts), "").replace("\n", " ")


def to_utf8(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        line = text.count("\n", 0, error.start) + 1
        raise InputError(f"line {line} has bytes of another encoding (see --encoding)") from None


def parse_xml(text: str, *, recover: bool = False) -> Element:
    """`text` has lost its DOCTYPE, so it declares no entity. HTML's names, like &nbsp;, still read."""

    def numbered(match: re.Match[str]) -> str:
        return "".join(f"&#{ord(each)};" for each in html.entities.html5.get(match[1], "")) or match[0]

    parser = etree.XMLParser(resolve_entities=False, load_dtd=False, no_network=True, recover=recover)
    try:
        return etree.fromstring(to_utf8(_ENTITY.sub(numbered, text)), parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"broken XML: {error.msg}") from error


def parse_html(text: str) -> Element | None:
    """libxml2 drops all that follows </html>, or its 2,048th level, which pages of unclosed <font>s reach."""
    parser = etree.HTMLParser(encoding="utf-8", no_network=True, huge_tree=True)
    page = etree.fromstring(to_utf8(_ENDINGS.sub(" ", text)), parser)
    if parser.error_log.filter_from_fatals():
        page = etree.fromstring(to_utf8(_NESTING_TAGS.sub(" ", text)), parser)
    return page


def html_text(text: str) -> str:
    return text_of(parse_html(text)) if text.strip() else ""
