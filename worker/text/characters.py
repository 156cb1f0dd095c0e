"""One spelling for each character: no full-width forms, and simplified Chinese.

Each character folds to exactly one, so a place in a folded text is the same place in the text as written.
"""

import codecs
import functools
import unicodedata
from collections.abc import Iterable

import numpy as np
import opencc

from worker.numeric.hash_tables import Units
from worker.numeric.kernels import Longs, leaf

_FIRST_HAN, _LAST_HAN = 0x3400, 0x9FFF
HAN_PATTERN = f"[{chr(_FIRST_HAN)}-{chr(_LAST_HAN)}]"
_HALF, _SECOND_HALF = 0xFC00, 0xDC00  # the bits of a unit that mark half a character, and their value

# The rows of the table. Each of the first four folds more than the one before.
NARROW, SIMPLIFIED, LOWER, LOOSE, CLASS = range(5)
# The classes. A letter is one of any script but Chinese.
OTHER, SPACE, HAN, LETTER, DIGIT = range(5)

# Spellings that OpenCC changes only inside certain words, such as 瞭解, or not at all.
_VARIANTS = str.maketrans("著瞭藉甦彷揹暱薰痺簷睪衞敍枱钜谘馀", "着了借苏仿背昵熏痹檐睾卫叙台巨咨余")
# These differ in meaning, but converting a text to the other script and back confuses them.
_CONFUSED = str.maketrans("覆像俱炼座", "复象具链坐")


def _narrow(character: str) -> str:
    if character.isspace():
        return "\n" if character in "\n\u2028\u2029" else " "
    folded = unicodedata.normalize("NFKC", character)
    return folded if len(folded) == 1 and folded <= "\uffff" else character


def _class(character: str) -> int:
    if character.isalnum():
        return DIGIT if character.isdecimal() else LETTER
    return SPACE if character.isspace() else OTHER


@functools.cache
def character_table() -> Units:
    """(5, 65536): for each UTF-16 unit, its four foldings and its class."""
    narrow = [_narrow(chr(code)) for code in range(0x10000)]
    han = narrow[_FIRST_HAN : _LAST_HAN + 1]
    converted = opencc.OpenCC("t2s").convert("\n".join(han)).translate(_VARIANTS).split("\n")
    simpler = {old: new for old, new in zip(han, converted, strict=True) if new <= "\uffff"}
    simplified = [simpler.get(each, each) for each in narrow]
    lower = [each.lower()[0] for each in simplified]
    loose = [each.translate(_CONFUSED) for each in lower]
    classes = [HAN if each in simpler or each in "〇々" else _class(each) for each in narrow]
    return np.array(
        [*(list(map(ord, row)) for row in (narrow, simplified, lower, loose)), classes], np.uint16
    )


def units_of(text: str) -> Units:
    return np.frombuffer(codecs.utf_16_le_encode(text, "replace")[0], np.uint16)


def joined_units(texts: Iterable[str]) -> tuple[Units, Longs]:
    """The texts end to end, as kernels take them, and where each starts and the last ends."""
    encoded = [codecs.utf_16_le_encode(text, "replace")[0] for text in texts]
    return np.frombuffer(bytearray().join(encoded), np.uint16), np.cumsum([0, *map(len, encoded)]) // 2


def text_of(units: Units | bytes) -> str:
    return codecs.utf_16_le_decode(units, "ignore", True)[0]  # type: ignore[arg-type]


@leaf
def characters_in(units: Units) -> int:
    """A character such as an emoji takes two units."""
    count = 0
    for at in range(len(units)):
        count += units[at] & _HALF != _SECOND_HALF
    return count


@leaf
def units_within(units: Units, size: int) -> int:
    """How many of the first units fit in so many bytes of UTF-8. Half a character counts as three."""
    for at in range(len(units)):
        size -= 1 + (units[at] >= 0x80) + (units[at] >= 0x800)
        if size < 0:
            return at
    return len(units)


def normalise(text: str) -> str:
    """The text in narrow, simplified characters. Letter case is kept."""
    return text_of(character_table()[SIMPLIFIED].take(units_of(text)))
