"""One spelling for each text: no markup, no full-width forms, simplified characters, no wrapped lines."""

import functools
import re
import unicodedata

import numpy as np
import opencc
from numpy.typing import NDArray

from worker.text.plain import READ_BYTES

_WRAP = re.compile(r"\n(?:(?<=[\u4e00-\u9fff]\n)(?=\S)|(?<=\S\n)(?=[\u4e00-\u9fff]))")
_SIMPLIFIER = opencc.OpenCC("t2s")


@functools.cache
def _folding() -> NDArray[np.uint16]:
    """NFKC for each single UTF-16 unit, which is twenty times as fast as `normalize` on Chinese text.

    Control characters become spaces, and invisible ones become NUL, to be removed.
    """
    table = np.arange(0x10000, dtype=np.uint16)
    for code in range(0x10000):
        folded = unicodedata.normalize("NFKC", chr(code))
        category = unicodedata.category(chr(code))
        if category == "Cf" or folded == "\r":
            table[code] = 0
        elif (category == "Cc" and folded != "\n") or folded == "...":
            table[code] = ord(" ")
        elif len(folded) == 1 and ord(folded) < 0x10000:
            table[code] = ord(folded)
    return table


def normalise(plain: str) -> str:
    """The opening of a text without markup. Letter case is kept, so that keywords can show it."""
    text = plain.lstrip()[:READ_BYTES].encode(errors="replace")[:READ_BYTES].decode(errors="ignore")
    units = _folding().take(np.frombuffer(text.encode("utf-16-le"), np.uint16))
    text = units.tobytes().decode("utf-16-le").replace("\0", "")
    if text.isascii():
        return text
    return str(_SIMPLIFIER.convert(unicodedata.normalize("NFKC", text)))


def unwrap(text: str) -> str:
    """Chinese has no spaces, so a line can be wrapped inside a word. An indented line starts a paragraph."""
    return text if text.isascii() else _WRAP.sub("", text)
