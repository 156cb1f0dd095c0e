"""JSON Lines, and whole JSON files."""

import json
import re
from collections.abc import Iterable, Iterator

from worker.wires.formats.decoding import split_lines
from worker.wires.formats.located import Located
from worker.wires.formats.naming import Columns
from worker.wires.formats.nested import records
from worker.wires.record import parse_json, parse_value
from worker.wires.refusal import MAX_LINE_CHARACTERS, Refusal, too_large

_VISIBLE = re.compile(r"\S")
_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_TOKEN = re.compile(rf"[{{}}]|({_STRING})(?:\s*+:\s*+({_STRING}|[\d.]++(?=[\s,}}])))?")


def _wreckage(text: str, place: str) -> Iterator[Located]:
    """The pairs that can still be read in each object of broken JSON, for the sake of any kill among them."""
    opened: list[dict[str, object]] = []
    for token in _TOKEN.finditer(text):
        if token[0] == "{":
            opened.append({})
        elif token[0] == "}" and opened:
            yield Located(place, opened.pop(), damaged=True)
        elif token[2] and opened:
            try:
                opened[-1].setdefault(token[1].strip('"'), json.loads(token[2], parse_float=str))
            except ValueError:
                continue
    yield from (Located(place, pairs, damaged=True) for pairs in opened if pairs)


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
                yield from _wreckage(line, place)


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
            yield from _wreckage(text[start:], "")
            return
        yield from records(value, f"line {line}" if line > 1 else "", columns)
