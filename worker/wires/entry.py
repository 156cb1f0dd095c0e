"""An entry of the input stream. This is on the worker's hot path, and imports nothing heavy."""

import re
from collections.abc import Collection, Mapping
from datetime import tzinfo

from msgspec.structs import asdict, replace

from worker.model import Document
from worker.wires.document import find_fields, read_document
from worker.wires.fields import RANKS, fold
from worker.wires.record import fields_of, parse_json, salvaged_objects
from worker.wires.refusal import MAX_DOCUMENT_BYTES, Refusal, too_large, too_many_fields
from worker.wires.times import read_published

_Fields = Mapping[bytes, bytes] | Collection[tuple[bytes, bytes]]

_OBJECT = re.compile(r'\ufeff?\s*\{\s*["}]')


def document_from_entry(fields: _Fields, timezone: tzinfo | None = None) -> Document:
    """As `read_document`. Pairs may repeat a name. `timezone` is for times that have none."""
    document = _read(fields, timezone)
    if timezone and document.published:
        return replace(document, published=read_published(document.published.strip(), timezone))
    return document


def _read(fields: _Fields, timezone: tzinfo | None) -> Document:
    raw = fields.items() if isinstance(fields, Mapping) else fields
    oversize = sum(len(name) + len(value) for name, value in raw) > MAX_DOCUMENT_BYTES
    fault = too_many_fields(len(raw)) or (too_large() if oversize else None)
    # Bad bytes count only in a field that is read.
    pairs = [(name.decode(errors="replace"), value.decode(errors="surrogateescape")) for name, value in raw]
    if len(pairs) != 1 or not _is_json(*pairs[0]):
        return read_document(find_fields(reversed(pairs)), timezone, fault)
    text = pairs[0][1].removeprefix("\ufeff")
    try:
        if fault is not None:
            raise fault
        record = parse_json(text)
    except Refusal as refusal:
        salvaged = [pair for pairs in salvaged_objects(text) for pair in pairs]
        if sum(name.lower() == "id" for name, _ in salvaged) > 1:
            raise  # a kill in it may be about either
        return read_document(find_fields(salvaged), None, refusal)
    return read_document(fields_of(record), timezone, too_many_fields(len(record)))


def _is_json(name: str, value: str) -> bool:
    """A text may open with a brace, but not in a field whose name we do not know."""
    return bool(_OBJECT.match(value)) or (value[:1] == "{" and fold(name) not in RANKS)


def entry_from_document(document: Document) -> dict[bytes, bytes]:
    """Fields with no value are left out."""
    values = asdict(document).items()
    return {name.encode(): str(value).encode() for name, value in values if value not in (None, "")}
