"""What is kept of a document once it has been read."""

from msgspec import Struct

from worker.numeric.kernels import Floats, Ints, Longs
from worker.text.characters import text_of

# Cleaned text holds no control character, so these are free to mark boundaries.
WORD_BREAK = "\x01"  # between two words that no mark or space divides
EDGE = "\x02"  # before the title, between it and the body, and after the body


class Terms(Struct, frozen=True, eq=False, gc=False):
    """All that clustering needs of one document. It has t distinct terms, in order of first occurrence."""

    ids: Longs  # (t,)
    counts: Floats  # (t,)
    spans: Ints  # (t,) each term's first occurrence in `words`, as start × 256 + length
    words: bytes  # the title and the opening, normalised and with WORD_BREAKs, in UTF-16
    written: bytes  # the same, unit for unit, in the document's own script
    title_end: int  # the unit of `words` at which the title ends, with a line break
    text: str  # the title and the body between EDGEs, as written, without credits or boilerplate
    figures: dict[str, str]  # each sentence of its boilerplate that has numbers, under its form without them
    digest: bytes  # of the content: it gives documents an order that does not depend on their arrival
    title: str  # for display: its own, or else the opening words
    chinese: bool
    meaning: Floats | None = None  # from the sentence encoder, if there is one

    def spelling(self, place: int) -> str:
        """The word at this place in `ids`, as it was written."""
        start, length = divmod(int(self.spans[place]), 256)
        return text_of(self.written[2 * start : 2 * (start + length)])
