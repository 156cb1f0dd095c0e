"""XML to a tree, and paths in it. Names are matched without their namespace."""

import html.entities
import re

from lxml import etree

from worker.errors import InputError
from worker.text.markup import Element, text_of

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
