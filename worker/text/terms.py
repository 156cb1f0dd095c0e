"""What is kept of a document once it has been read."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from worker.numeric.hash_tables import Units
from worker.numeric.kernels import Floats, Ints, Longs
from worker.text.segment import WORD_BREAK


class Terms(Struct, frozen=True, eq=False, gc=False):
    """All that clustering needs of one document."""

    ids: Longs
    counts: Floats
    spans: Ints
    words: bytes  # the segmented text in UTF-16, which the spans point into
    title_end: int  # the UTF-16 unit of `words` at which the title ends, with a line break
    letters: Units  # what reprints are recognised by
    anchors: Longs  # what they are looked up by
    digest: bytes  # of the content: it gives documents an order that does not depend on their arrival
    title: str  # for display: as it came, or else the opening words
    chinese: bool
    meaning: Floats | None = None  # from the sentence encoder, if there is one

    def spelling(self, place: int) -> str:
        """The word at this place in `ids`, as it was written."""
        start, length = divmod(int(self.spans[place]), 256)
        return self._text(start, start + length)

    def around(self, place: int, units: int) -> tuple[str, str]:
        """The text before that word, and the text after it."""
        start, length = divmod(int(self.spans[place]), 256)
        return self._text(max(0, start - units), start), self._text(start + length, start + length + units)

    def _text(self, start: int, end: int) -> str:
        return self.words[2 * start : 2 * end].decode("utf-16-le", "ignore").replace(WORD_BREAK, "")


def joined(arrays: Sequence[NDArray[Any]]) -> tuple[NDArray[Any], Longs]:
    """Documents' arrays end to end, as kernels take them, and where each starts and the last ends."""
    return np.concatenate(arrays), np.cumsum([0, *map(len, arrays)])
