"""What a text's reprints are recognised and looked up by."""

import numpy as np

from worker.numeric.hash_tables import Units, hash_of
from worker.numeric.kernels import Longs, kernel
from worker.text.counting import is_han

_LETTERS = 1000
_SHORT_BODY = 120  # letters; a shorter body may be a stock notice under many titles
_ANCHORS, _ANCHOR_LETTERS, _ANCHORED = 8, 12, 200


@kernel
def fingerprint(text: Units, title_end: int, table: Units) -> tuple[Units, Longs, bool]:
    """The letters that are compared, their anchors, and whether they are Chinese."""
    letters = _letters(text[title_end:], table)
    if len(letters) < _SHORT_BODY:
        letters = _letters(text, table)
    return letters, _anchors(letters), mostly_han(letters)


@kernel
def _letters(text: Units, table: Units) -> Units:
    """The first letters and digits, in lower case and with nothing between them."""
    letters, count = np.empty(min(_LETTERS, len(text)), np.uint16), 0
    for unit in text:
        if table[unit] and count < len(letters):
            letters[count] = table[unit]
            count += 1
    return letters[:count].copy()


@kernel
def _anchors(letters: Units) -> Longs:
    """The least shingle hashes of the opening. A copy shares some, even with a new start or a cut end."""
    anchors = np.full(_ANCHORS, np.iinfo(np.int64).max, np.int64)
    size = min(_ANCHOR_LETTERS, len(letters))
    for start in range(min(len(letters), _ANCHORED) - size + 1):
        shingle = hash_of(letters[start:], size)
        place = shingle & (_ANCHORS - 1)
        anchors[place] = min(anchors[place], shingle)
    for place in range(_ANCHORS):
        if anchors[place] == np.iinfo(np.int64).max:
            anchors[place] = anchors.min()
    return anchors


@kernel
def mostly_han(letters: Units) -> bool:
    """One Chinese character says about as much as three letters."""
    han = 0
    for letter in letters:
        han += is_han(letter)
    return 4 * han > len(letters)
