"""The words that are shown for a document without a title."""

import re
from collections.abc import Iterator
from itertools import islice

from worker.text.credits import between_credits

SHOWN_CHARACTERS = 80

_LEAST_SHOWN = 12  # characters. A shorter sentence says too little
_NARROWEST, _RAGGED = 18, 0.15  # the full lines of a wrapped text: their least length, and how it varies
_WRAPPED_LINES = 3  # full lines that stop in mid-sentence, which show that it was
_LOOSE_MARKS = "，,、；;：:|●■◆【】 "  # which a credit or boilerplate leaves behind
# Only in Chinese is the end of a sentence beyond doubt. A lead that opens on a date or a source may touch
# its headline.
_SENTENCE_END = re.compile(
    r"(?=[。 近当据\d])(?:。|(?<=[！？]) |(?<![根数依证占收，、])(?=据[^，。]{2,20}(?:消息|报道)，)"
    r"|(?<![至于在到从自是年间\d\W])"
    r"(?=(?:近日|(?:当地时间)?(?:\d{4}年)?\d\d?月\d\d?日)，))"
)
_WIDE_GAP = re.compile(r"\s{4,}")
_FOUR_LETTERS = re.compile(r"(?:[\W\d_年月日]*+.){4}")
_STOPS = tuple("。.！!？?”")
_LAST_PAUSE = re.compile(r".*(?:[，；！？]|[a-z,;] )")


def start_of(body: str) -> str:
    """All that `opening_words` reads of it."""
    return body.lstrip()[: 8 * SHOWN_CHARACTERS]


def opening_words(body: str) -> str:
    """Its first line or sentence that is no credit or date."""
    start = start_of(body)
    for line in _unwrapped(start.splitlines()):
        stop = line.find("。", SHOWN_CHARACTERS // 2, 2 * SHOWN_CHARACTERS)  # what follows is not needed
        for part in filter(None, _WIDE_GAP.split(line[: stop + 1 or 2 * SHOWN_CHARACTERS].strip())):
            pieces = [each.strip(_LOOSE_MARKS) for each in between_credits(" ".join(part.split()))]
            # What little stands before a credit is mostly the rest of it.
            words = next((each for each in pieces if len(each) >= _LEAST_SHOWN), max(pieces, key=len))
            if _FOUR_LETTERS.match(words):
                return _shortened(words)
    return " ".join(start[:SHOWN_CHARACTERS].split())


def _unwrapped(lines: list[str]) -> Iterator[str]:
    """Joins each line that was broken only because it was full to the next."""
    width = sorted(map(len, lines))[len(lines) // 2] if len(lines) >= _WRAPPED_LINES else 0

    def is_full(line: str) -> bool:
        return abs(len(line) - width) <= _RAGGED * width and not line.rstrip().endswith(_STOPS)

    wrapped = (
        width >= _NARROWEST and len(list(islice(filter(is_full, lines), _WRAPPED_LINES))) == _WRAPPED_LINES
    )
    joined = ""
    for line in lines:
        if wrapped and is_full(line):
            joined += line + " " * line[-1:].isascii()
        else:
            yield joined + line
            joined = ""
    yield joined


def _shortened(line: str) -> str:
    """To its first sentence, or to where its headline is said again, or else to a pause."""
    if end := _SENTENCE_END.search(line, _LEAST_SHOWN, SHOWN_CHARACTERS + 1):
        line = line[: end.start()]
    if (again := line.find(line[:_LEAST_SHOWN], _LEAST_SHOWN)) > 0 and not line[:_LEAST_SHOWN].isascii():
        line = line[:again].rstrip(_LOOSE_MARKS)
    if len(line) <= SHOWN_CHARACTERS:
        return line
    line = line[: SHOWN_CHARACTERS - 1]
    pause = _LAST_PAUSE.match(line, SHOWN_CHARACTERS // 2)
    return (line[: pause.end()].rstrip(_LOOSE_MARKS) if pause else line) + "…"
