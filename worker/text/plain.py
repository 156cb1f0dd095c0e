"""From a text as it came to the plain opening that is read. This loads no numerical library.

Markup is stripped by patterns, in linear time. A parser's grows with the square of the number of
attributes or unclosed tags.
"""

import html
import re

from msgspec.structs import replace

from worker.model import Document

# News puts its subject first, so this much is read: about 2,000 Chinese characters, or 1,000 English words.
READ_BYTES = 6000
# More is kept, since it may turn out that a site's menu comes first.
KEPT_BYTES = 4 * READ_BYTES

BLOCKS = "p|br|hr|div|pre|blockquote|section|article|header|footer|h[1-6]|li|dt|dd|table|tr|(?:fig)?caption"

# Whatever one of these begins, it takes to its end or the text's, so that nothing is scanned twice.
_TAG_END = r"""(?=[\s/>])(?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^>])*+>?"""
_MARKUP = re.compile(
    r"<!--.*?(?:-->|\Z)|<[!?][^>]*+>?"
    r"|<(?P<unseen>script|style|title|template|noscript|svg)\b(?![^<>]*/>).*?(?:</(?P=unseen)\s*>|\Z)"
    rf"|</?(?:(?P<block>{BLOCKS}|body|html)|(?P<cell>t[dh])|[a-z][\w:-]*+){_TAG_END}",
    re.IGNORECASE | re.DOTALL | re.ASCII,
)
_GAPS: dict[str | None, str] = {"block": "\n", "cell": " "}
_SURE_TAG = re.compile(r"</[a-z]\w*+\s*+>|<(?:br|p|img|div|hr|!--|!doctype)(?:\s[^<>]*+)?/?>", re.I | re.A)
_LONG_NUMBER = re.compile(r"&#\d{9,}")  # names no character, and `unescape` raises on a very long one


def _unescaped(text: str) -> str:
    if "&" not in text:
        return text
    return html.unescape(_LONG_NUMBER.sub(" ", text.replace("&nbsp;", "\xa0")))  # by far the commonest


def tidy_lines(text: str) -> str:
    """Without blank lines, and with single spaces."""
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.split("\n"))))


def html_text(text: str) -> str:
    """What a reader sees of HTML, with a line for each block."""
    return tidy_lines(_unescaped(_MARKUP.sub(lambda tag: _GAPS.get(tag.lastgroup, ""), text)))


def without_markup(text: str) -> str:
    """A text that may or may not be HTML, as plain text. In `a <b and c> d` there is no tag."""
    return html_text(text) if "<" in text and _SURE_TAG.search(text) else _unescaped(text)


def first_bytes(text: str, count: int) -> str:
    """As much as fits in so many bytes of UTF-8, which measure Chinese and English about alike."""
    if 4 * len(text) <= count:
        return text
    return text[:count].encode(errors="replace")[:count].decode(errors="ignore")


def opening(text: str) -> str:
    """All that can ever be read of a document's text."""
    return first_bytes(without_markup(text).lstrip(), KEPT_BYTES)


def trimmed(document: Document) -> Document:
    """The document without what will never be read. It is clustered just as the whole one is."""
    if len(document.text) <= KEPT_BYTES:
        return document
    return replace(document, text=opening(document.text).replace("&", "&amp;").replace("<", "&lt;"))
