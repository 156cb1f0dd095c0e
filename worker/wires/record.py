"""A record is a mapping from names to values: a JSON object, a row, or what a format's reader made."""

import json
import re
from collections.abc import Iterator, Mapping
from datetime import tzinfo
from typing import Any

from msgspec.structs import asdict, astuple, replace

from worker.model import Document
from worker.wires import ninjs
from worker.wires.document import Found, find_fields, is_larger, read_document
from worker.wires.refusal import MAX_DOCUMENT_BYTES, MAX_NESTING, Refusal, too_large, too_many_fields
from worker.wires.times import read_published

Record = Mapping[str, Any]

_TOO_DEEP = f"the JSON is nested deeper than the limit of {MAX_NESTING} levels"
_BRACE_OR_PAIR = re.compile(
    r'[{}]|"([^"\\\n]{1,100}+)"\s*+:\s*+("(?:[^"\\]|\\.)*+"|[\d.]{1,40}+(?=[\s,}])|true)'
)
_NAMES_BYTES = 256  # room for field names and a derived id, so that a worker accepts whatever a sender does


def _read_decimal(text: str) -> float | str:
    """A version of 1.10 is not 1.1."""
    return text if text.endswith("0") and not float(text).is_integer() else float(text)


# Python and pandas write NaN for a missing value, and scripts leave tabs unescaped.
_JSON = json.JSONDecoder(strict=False, parse_constant=lambda _: None, parse_float=_read_decimal)


def parse_value(text: str, start: int) -> tuple[Any, int]:
    """The JSON value that starts there, and where it ends."""
    try:
        value, end = _JSON.raw_decode(text, start)
    except RecursionError:
        raise Refusal("too_deep", _TOO_DEEP) from None
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if error.lineno > 1 else ""
        raise Refusal("bad_json", f"broken JSON: {error.msg} ({line}column {error.colno})") from error
    except ValueError as error:
        raise Refusal("bad_json", "broken JSON: a number is too long") from error
    if text.find("{", start + 1, end) == text.find("[", start, end) == -1:
        return value, end  # as most lines of a file are flat
    level = [value]
    for _ in range(MAX_NESTING + 1):
        level = [each for each in level if isinstance(each, (dict, list))]
        if not level:
            return value, end
        level = [child for each in level for child in (each.values() if isinstance(each, dict) else each)]
    raise Refusal("too_deep", _TOO_DEEP)


def parse_json(text: str) -> Any:
    text = text.strip()
    value, end = parse_value(text, 0)
    if end < len(text):
        raise Refusal("bad_json", f"broken JSON: more follows the value (column {end + 1})")
    return value


def salvaged_objects(text: str) -> Iterator[list[tuple[str, object]]]:
    """The pairs that can still be read in each object of broken JSON, for the sake of any kill among them."""
    opened: list[list[tuple[str, object]]] = [[]]
    for token in _BRACE_OR_PAIR.finditer(text):
        if token[1]:
            opened[-1].append((token[1], _loosely(token[2])))
        elif token[0] == "{":
            opened.append([])
        elif len(opened) > 1:
            yield opened.pop()
    yield from filter(None, opened)


def _loosely(value: str) -> object:
    try:
        return _JSON.decode(value)
    except ValueError:
        return value.strip('"')


def record_of(item: object) -> Record:
    """Whatever a Python caller may give as a document."""
    if isinstance(item, str):
        return {"text": item}
    if isinstance(item, Document):
        return asdict(item)
    if isinstance(item, Mapping):
        return item
    raise Refusal("bad_field", f"expected a text, a mapping or a Document, not {type(item).__name__}")


def fields_of(record: Record) -> Found:
    return find_fields((ninjs.flatten(record) if ninjs.recognises(record) else record).items())


def document_from_record(record: Record, timezone: tzinfo | None = None) -> Document:
    return document_from_fields(fields_of(record), timezone, too_many_fields(len(record)))


def document_from_fields(found: Found, timezone: tzinfo | None, fault: Refusal | None = None) -> Document:
    """As `read_document`, for a sender. Its time of publication becomes ISO 8601 where that is sure."""
    document = read_document(found, timezone, fault)
    texts = [value for value in astuple(document) if isinstance(value, str)]
    if is_larger(texts, MAX_DOCUMENT_BYTES - _NAMES_BYTES):
        return read_document(found, timezone, too_large())
    return replace(
        document, published=document.published and read_published(document.published.strip(), timezone)
    )
