"""Makes docs/schemas/ from the records. After changing one, run `python -m tests.docs.schemas`."""

import json
from pathlib import Path
from typing import get_args

import msgspec

from worker.model import SCHEMA, Document, Metrics, Snapshot, Update
from worker.wires.refusal import MAX_FIELDS, MAX_LENGTHS, Kind

FOLDER = Path(__file__).parents[2] / "docs" / "schemas"

_STREAM_FIELDS = ["feed", "seq", "update_id"]


def _of(record):
    schema = msgspec.json.schema(record)
    own = schema["$defs"].pop(record.__name__)
    if "schema" in own["properties"]:
        own["properties"]["schema"] = {"const": SCHEMA}
        own["required"].insert(0, "schema")
    return own | ({"$defs": schema["$defs"]} if schema["$defs"] else {})


def _given(name):
    return {"required": [name], "properties": {name: {"type": "string", "pattern": r"\S"}}}


def _document():
    schema = _of(Document)
    fields = schema["properties"]
    for name, limit in MAX_LENGTHS.items():
        fields[name]["maxLength"] = limit
    fields["version"] = {"type": ["number", "string", "null"], "maxLength": MAX_LENGTHS["version"]}
    worded = {
        "description": "A document. Only a notice may have the status `unknown`.",
        "anyOf": [_given("title"), _given("text")],
        "properties": {"status": {"not": {"const": "unknown"}}},
    }
    notice = _given("id") | {
        "description": "A notice about the document with this id.",
        "anyOf": [_given("status"), _given("embargo")],
        "not": {"anyOf": worded["anyOf"]},
    }
    return schema | {
        "description": "An input entry's fields, or its one JSON object, under their main names.",
        "required": [],
        "maxProperties": MAX_FIELDS,
        "anyOf": [worded, notice],
    }


def _snapshot():
    schema = _of(Snapshot)
    return schema | {
        "required": [name for name in schema["required"] if name not in _STREAM_FIELDS],
        "dependentRequired": dict.fromkeys(_STREAM_FIELDS, _STREAM_FIELDS),
    }


def _metrics():
    schema = _of(Metrics)
    return schema | {
        "properties": {"seq": {"type": "integer"}} | schema["properties"],
        "required": ["seq", *schema["required"]],
    }


def _rejection():
    return {
        "title": "Rejection",
        "description": "The fields of an entry of the rejected stream. The input entry's own fields follow.",
        "type": "object",
        "properties": {
            "reason": {"type": "string", "minLength": 1},
            "kind": {"type": "string", "examples": list(get_args(Kind))},
            "entry": {"type": "string", "pattern": "^[0-9]+-[0-9]+$"},
            "truncated": {"type": "string", "pattern": "^[0-9]+$"},
            "packed": {"type": "string", "contentMediaType": "application/json"},
        },
        "required": ["reason", "kind", "entry"],
        "additionalProperties": {"type": "string"},
    }


def schemas():
    made = {
        "document": _document(),
        "update": _of(Update),
        "snapshot": _snapshot(),
        "metrics": _metrics(),
        "rejection": _rejection(),
    }
    return {name: {"$schema": "https://json-schema.org/draft/2020-12/schema"} | made[name] for name in made}


if __name__ == "__main__":
    for name, schema in schemas().items():
        (FOLDER / f"{name}.json").write_text(json.dumps(schema, indent=2) + "\n", encoding="utf-8")
