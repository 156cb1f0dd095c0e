"""JSON Lines, and whole JSON files."""

import re
from collections.abc import Iterable, Iterator

from worker.wires.formats.decoding import split_lines
from worker.wires.formats.located import Located
from worker.wires.formats.naming import Columns
from worker.wires.formats.nested import records
from worker.wires.record import parse_json, parse_value, salvaged_objects
from worker.wires.refusal import MAX_LINE_CHARACTERS, Refusal, too_large

_VISIBLE = re.compile(r"\S")


def _salvaged(text: str, place: str) -> Iterator[Located]:
    return (Located(place, dict(reversed(pairs)), damaged=True) for pairs in salvaged_objects(text))


def read_lines(texts: Iterable[str], columns: Columns) -> Iterator[Located]:
    for number, line in enumerate(split_lines(texts), 1):
        place = f"line {number}"
        if line is None:
            yield Located(place, too_large("the line", MAX_LINE_CHARACTERS))
        elif line := line.lstrip("\ufeff\x1e").strip():  # joined files have a byte order mark at each seam
            try:
                yield from records(parse_json(line), place, columns)
            except Refusal as refusal:
                yield Located(place, refusal)
                yield from _salvaged(line, place)


def read(text: str, columns: Columns) -> Iterator[Located]:
    """There may be several values, one after another, as jq prints them."""
    line, start, end = 1, 0, 0
    while match := _VISIBLE.search(text, end):
        line += text.count("\n", start, match.start())
        start = match.start()
        try:
            value, end = parse_value(text, start)
        except Refusal as refusal:
            yield Located("", refusal)
            yield from _salvaged(text[start:], "")
            return
        yield from records(value, f"line {line}" if line > 1 else "", columns)
