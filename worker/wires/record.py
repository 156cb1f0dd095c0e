"""A record is a mapping from names to values: a JSON object, a row, or what a format's reader made."""

import json
import re
from collections.abc import Iterator, Mapping
from datetime import date, tzinfo
from typing import Any

from msgspec.structs import asdict

from worker.model import Document
from worker.wires import ninjs
from worker.wires.fields import build_document, fold, ranks_for
from worker.wires.refusal import MAX_DOCUMENT_BYTES, MAX_NESTING, Kind, Refusal, check_field_count, too_large
from worker.wires.times import read_published

Record = Mapping[str, Any]

# Python and pandas write NaN for a missing value, and scripts leave tabs unescaped.
_JSON = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
_VISIBLE = re.compile(r"\S")
_TOO_DEEP = f"the JSON is nested deeper than the limit of {MAX_NESTING} levels"


def _parse_value(text: str, start: int) -> tuple[Any, int]:
    try:
        value, end = _JSON.raw_decode(text, start)
    except RecursionError:
        raise Refusal("too_deep", _TOO_DEEP) from None
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if error.lineno > 1 else ""
        raise Refusal("bad_json", f"broken JSON: {error.msg} ({line}column {error.colno})") from error
    except ValueError as error:
        raise Refusal("bad_json", "broken JSON: a number is too long") from error
    level = [value]
    for _ in range(MAX_NESTING + 1):
        level = [each for each in level if isinstance(each, (dict, list))]
        if not level:
            return value, end
        level = [child for each in level for child in (each.values() if isinstance(each, dict) else each)]
    raise Refusal("too_deep", _TOO_DEEP)


def parse_json(text: str) -> Any:
    text = text.strip()
    value, end = _parse_value(text, 0)
    if end < len(text):
        raise Refusal("bad_json", f"broken JSON: more follows the value (column {end + 1})")
    return value


def split_json(text: str) -> Iterator[tuple[int, Any]]:
    """Each of several values in a row, with the line that it starts on."""
    line, start, end = 1, 0, 0
    while match := _VISIBLE.search(text, end):
        line += text.count("\n", start, match.start())
        start = match.start()
        value, end = _parse_value(text, start)
        yield line, value


def record_of(item: object) -> Record:
    """Whatever a Python caller may give as a document."""
    if isinstance(item, str):
        return {"text": item}
    if isinstance(item, Document):
        return asdict(item)
    if isinstance(item, Mapping):
        return item
    raise Refusal("bad_field", f"expected a text, a mapping or a Document, not {type(item).__name__}")


def _as_text(field: str, value: object) -> str:
    if isinstance(value, str):
        return value
    if value is None or value is False or value != value:  # NaN is how a data frame leaves a cell empty
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, dict) and field in ("source", "title", "text"):
        return _as_text("", value.get("name") or value.get("rendered"))
    if isinstance(value, list) and field == "text" and all(isinstance(each, str) for each in value):
        return "\n".join(value)
    if isinstance(value, (bool, dict, list, tuple, set, bytes)):
        if field in ("published", "source", "url"):
            return ""  # not worth the story
        kind: Kind = "bad_embargo" if field == "embargo" else "bad_field"
        raise Refusal(kind, f"{field or 'a field'} must be a string, not a {type(value).__name__}")
    return str(value)


def values_of(record: Record, columns: Mapping[str, str] | None = None) -> dict[str, str]:
    """The record's values under our names. `columns` gives fields other names, if the record has them."""
    check_field_count(len(record))
    if ninjs.recognises(record):
        record = ninjs.flatten(record)
    if columns:
        names = {"", *(fold(str(name)) for name in record)}
        columns = {field: name for field, name in columns.items() if fold(name) in names}
    ranks = ranks_for(columns)
    values: dict[str, str] = {}
    size = 0
    found = [(known, value) for name, value in record.items() if (known := ranks.get(fold(str(name))))]
    for (field, _), value in sorted(found, key=lambda each: each[0][1]):
        if field not in values and (text := _as_text(field, value)) and not text.isspace():
            try:
                size += len(text.encode())
            except UnicodeEncodeError:
                reason = f"{field} has a lone surrogate, or bytes of another encoding (see --encoding)"
                raise Refusal("bad_encoding", reason) from None
            values[field] = text
    # Room is left for names and a derived id, so that the worker accepts whatever a sender does.
    if size > MAX_DOCUMENT_BYTES - 256:
        raise too_large()
    return values


def document_from_record(
    record: Record, timezone: tzinfo | None = None, columns: Mapping[str, str] | None = None
) -> Document:
    values = values_of(record, columns)
    if "published" in values:
        values["published"] = read_published(values["published"].strip(), timezone)
    return build_document(values, timezone)
