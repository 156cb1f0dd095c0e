"""JSON Lines, and whole JSON files: an array, one object, or an API's envelope around either."""

from collections.abc import Iterable, Iterator
from typing import Any

from worker.wires.fields import RANKS, fold
from worker.wires.formats.decoding import split_lines
from worker.wires.formats.located import Located
from worker.wires.record import parse_json, split_json
from worker.wires.refusal import MAX_LINE_CHARACTERS, Refusal, too_large

_ENVELOPES = ("items", "item", "data", "articles", "documents", "results", "records", "stories", "news")


def _contents(value: dict[str, Any]) -> Any:
    """What an envelope holds, or None if this is a document."""
    for name in _ENVELOPES:
        if isinstance(value.get(name), (list, dict)):
            fields = {RANKS[key][0] for key in map(fold, value) if key in RANKS}
            if fields.isdisjoint({"title", "text", "embargo"}) and not fields >= {"id", "status"}:
                return value[name]
    return None


def _items(value: Any, place: str) -> Iterator[Located]:
    if isinstance(value, list):
        for number, each in enumerate(value, 1):
            inner = f"{place}, item {number}".lstrip(", ")
            yield from [Located(inner, {"text": each})] if isinstance(each, str) else _items(each, inner)
    elif not isinstance(value, dict):
        yield Located(place, Refusal("bad_json", "the JSON is not an object"))
    elif isinstance(value.get("items"), list) and "jsonfeed.org" in str(value.get("version")):
        from worker.wires.formats import jsonfeed

        yield from jsonfeed.read(value)
    elif (contents := _contents(value)) is not None:
        yield from _items(contents, place)
    else:
        yield Located(place, value)


def read_lines(texts: Iterable[str]) -> Iterator[Located]:
    for number, line in enumerate(split_lines(texts), 1):
        place = f"line {number}"
        if line is None:
            yield Located(place, too_large("the line", MAX_LINE_CHARACTERS))
        elif line := line.lstrip("\ufeff\x1e").strip():  # joined files have a byte order mark at each seam
            try:
                yield from _items(parse_json(line), place)
            except Refusal as refusal:
                yield Located(place, refusal)


def read(text: str) -> Iterator[Located]:
    """There may be several values, one after another, as jq prints them."""
    for line, value in split_json(text):
        yield from _items(value, f"line {line}" if line > 1 else "")
