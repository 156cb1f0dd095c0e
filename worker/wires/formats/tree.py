"""XML to a tree, paths in it, and its text. Names are matched without their namespace."""

import html
import html.entities
import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from worker.text.plain import BLOCKS, tidy_lines, without_markup

Element = etree._Element

_BLOCK = re.compile(f"{BLOCKS}|hl1|hl2|block|bq|para(graph)?", re.I)
_UNSEEN = frozenset({"script", "style", "head", "template", "noscript", "svg", "media"})
_FORBIDDEN = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# Half of a two-byte character takes the first bracket of a CDATA section's end for its other half.
_EATEN_BRACKET = re.compile(r"\]>(?<=[^\0-\x7f]\]>)(?=\s*</)")
_SLIP = re.compile(
    r"(?P<fine><!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z))"
    r"|(?P<prolog><\?xml\s[^<>]*>|<!DOCTYPE[^<>\[]*>)"
    r"|&(?!(?:amp|lt|gt|quot|apos);)(?P<entity>#[0-9]{1,8};|#x[0-9a-fA-F]{1,6};|\w{2,32};)?"
    r"|<(?![/!?]|[^\W\d][\w.:-]*+[\s/>])",
    re.S,
)


def name_of(element: Element) -> str:
    return element.tag.rpartition("}")[2].rpartition(":")[2] if isinstance(element.tag, str) else ""


def find_all(element: Element | None, path: str) -> list[Element]:
    """A path such as `head/title`; one that starts with a slash is looked for at any depth."""
    steps = "/".join(step and f"{{*}}{step}" for step in path.split("/"))
    return [] if element is None else element.findall(f"./{steps}")


def find(element: Element | None, path: str) -> Element | None:
    return next(iter(find_all(element, path)), None)


def attribute(element: Element | None, path: str, name: str) -> str:
    found = find(element, path)
    return "" if found is None else found.get(name, "").strip()


def _pieces(root: Element) -> Iterator[str]:
    walk = etree.iterwalk(root, events=("start", "end", "comment", "pi"))
    for event, element in walk:
        name = name_of(element)
        yield "\n" if _BLOCK.fullmatch(name) else " " if name in ("td", "th") else ""
        if event != "start":
            yield "" if element is root else element.tail or ""
        elif name in _UNSEEN and element is not root:
            walk.skip_subtree()
        else:
            yield element.text or ""


def text_of(element: Element | None) -> str:
    """With a line for each block."""
    if element is None:
        return ""
    return tidy_lines("".join(_pieces(element)) if len(element) else element.text or "")


def plain_text(element: Element) -> str:
    """The text of an element whose content may be elements, escaped HTML or plain words."""
    return text_of(element) if len(element) else without_markup(text_of(element))


def first_line(element: Element | None, *paths: str) -> str:
    """The text, on one line, of the first element on any of the paths that has some."""
    texts = (text_of(found) for path in paths for found in find_all(element, path))
    return next(filter(None, texts), "").replace("\n", " ")


def _mended(slip: re.Match[str]) -> str:
    if slip["fine"] or slip["prolog"]:
        return slip["fine"] or ""
    entity = slip["entity"] or ""
    meant = html.unescape(slip[0]) if entity[:1] == "#" or entity in html.entities.html5 else slip[0]
    return html.escape(_FORBIDDEN.sub("", meant), quote=False).replace('"', "&quot;").replace("'", "&apos;")


def repaired(text: str) -> str:
    """Mends what programs that print XML get wrong: a bare & or <, HTML's entities, and control codes."""
    return _SLIP.sub(_mended, _EATEN_BRACKET.sub("]]>", _FORBIDDEN.sub("", text)))


def parse_xml(text: str) -> tuple[Element, Any]:
    """An element around all of the text's, and the first fault or None. After a fault the tree is a guess."""
    parser = etree.XMLParser(resolve_entities=False, load_dtd=False, no_network=True, recover=True)
    file = etree.fromstring(f"<file>{repaired(text)}</file>".encode(), parser)
    if parser.error_log:  # perhaps only a prefix that was declared outside this text
        for element in file.iter("{*}*"):
            if ":" in element.tag.rpartition("}")[2] and name_of(element).replace(".", "").isalnum():
                element.tag = name_of(element).lstrip("0123456789.") or "unnamed"
    return file, next(iter(parser.error_log.filter_from_fatals()), None)
