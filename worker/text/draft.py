"""A document's text while it is being cleaned."""

import re
import unicodedata
import zlib

from msgspec import Struct

from worker.model import Document
from worker.text.credits import without_credits
from worker.text.opening_words import SHOWN_CHARACTERS, opening_words, start_of
from worker.text.plain import opening, without_markup
from worker.text.terms import EDGE

_TITLE_CHARACTERS = 300
_INVISIBLE = r"\0-\x08\x0e-\x1f\x7f\xad\u200b-\u200f\u202a-\u202e\u2060-\u206f\ud800-\udfff\ufeff"
_LIGATURES = {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"}
_ODD = re.compile(f"[{_INVISIBLE}{''.join(_LIGATURES)}]")
_SENTENCE = re.compile(r"(?:[^。.\n\x02]|\.(?=\d))++[。.]?")
_NUMBER = re.compile(r"[-+−]?\d[\d.,]*")


class Draft(Struct, eq=False):
    """A text that may yet lose boilerplate. Terms describes the first two fields."""

    text: str
    figures: dict[str, str]
    own_title: str
    start: str  # of the body, with its credits, if it has no title
    checksum: int  # of its first text. It picks witnesses, whatever the order of arrival

    def title(self) -> str:
        return self.own_title or opening_words(self.start)

    def cut_to(self, text: str, removed: str) -> None:
        """Takes the text that is left without some boilerplate. That may have hidden credits."""
        _, title, body, _ = text.split(EDGE)
        if self.start and text[: SHOWN_CHARACTERS + 2] != self.text[: SHOWN_CHARACTERS + 2]:
            self.start = start_of(body)
        earlier_body = self.text.split(EDGE)[2].strip()
        self.text = EDGE.join(("", title, without_credits(body.strip(), earlier_body), ""))
        stated = (each for each in _SENTENCE.findall(removed) if each[-1] in "。." and _NUMBER.search(each))
        self.figures = self.figures | {_NUMBER.sub("", each).strip(): each.strip() for each in stated}


def draft_of(document: Document) -> Draft:
    title, body = without_markup(document.title).strip(), _visible(opening(document.text))
    text = EDGE.join(("", _visible(title[:_TITLE_CHARACTERS]), without_credits(body), ""))
    return Draft(text, {}, title, "" if title else start_of(body), zlib.crc32(text.encode()))


def _visible(text: str) -> str:
    """Without invisible characters, and with accents and ligatures in their usual form."""
    text = _ODD.sub(lambda odd: _LIGATURES.get(odd[0], ""), text.replace("\r", ""))
    return unicodedata.normalize("NFC", text)
