"""An entry of the input stream. This is on the worker's hot path, and imports nothing heavy."""

import re
from collections.abc import Mapping
from datetime import tzinfo

from worker.model import Document
from worker.wires.fields import NAMES, RANKS, build_document, fold, no_text
from worker.wires.record import parse_json, values_of
from worker.wires.refusal import MAX_DOCUMENT_BYTES, Refusal, check_field_count, too_large

_OWN_NAMES = {field.encode(): field for field in NAMES}
_OBJECT = re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*["}]')


def _decode(name: str, value: bytes) -> str:
    try:
        return value.decode()
    except UnicodeDecodeError as error:
        raise Refusal("bad_encoding", f"{name} is not UTF-8, at byte {error.start}") from None


def _values(fields: Mapping[bytes, bytes]) -> dict[str, str]:
    if len(fields) == 1:
        ((name, value),) = fields.items()
        # A story may open with a brace, but not in a field whose name we do not know.
        if _OBJECT.match(value) or (value[:1] == b"{" and fold(name.decode(errors="replace")) not in RANKS):
            return values_of(parse_json(_decode("the JSON", value).removeprefix("\ufeff")))
    if fields.keys() <= _OWN_NAMES.keys():
        texts = ((_OWN_NAMES[name], _decode(_OWN_NAMES[name], value)) for name, value in fields.items())
        return {field: text for field, text in texts if text and not text.isspace()}
    named = ((fold(name.decode(errors="replace")), value) for name, value in fields.items())
    return values_of({name: _decode(name, value) for name, value in named if name in RANKS})


def document_from_entry(fields: Mapping[bytes, bytes], timezone: tzinfo | None = None) -> Document:
    """Raises `Refusal`, an `InputError` with a `kind`. `timezone` is for an embargo that has none."""
    check_field_count(len(fields))
    if sum(map(len, fields.values())) + sum(map(len, fields)) > MAX_DOCUMENT_BYTES:
        raise too_large()
    document = build_document(_values(fields), timezone)
    if document.status == "usable" and not (document.title or document.text):
        raise no_text()
    return document


def entry_from_document(document: Document) -> dict[bytes, bytes]:
    """Fields with their default value are left out."""
    entry = {}
    for name, field in _OWN_NAMES.items():
        value = getattr(document, field)
        if value is not None and value != "" and (field, value) != ("status", "usable"):
            entry[name] = str(value).encode()
    return entry
