"""The API's OpenAPI description, made from the types that it reads and writes."""

import functools
from importlib.metadata import version
from typing import Any

import msgspec

from worker.store.archive.answers import ArchivedDocument, DocumentList, StoryList, Timeline
from worker.view.api.parameters import DocumentFilter, StoryFilter

_TEXT = {"type": "string"}
_ERRORS = {
    "400": "A parameter is wrong.",
    "401": "The token is missing or wrong.",
    "403": "The server does not go by this host name.",
    "404": "There is no such feed, story or document.",
    "503": "Redis cannot be read.",
}


class Problem(msgspec.Struct):
    """Why a request failed."""

    error: str


def _in_path(name: str) -> dict[str, Any]:
    return {"name": name, "in": "path", "required": True, "schema": _TEXT}


def _in_query(kind: type) -> list[dict[str, Any]]:
    fields = msgspec.json.schema(kind)["$defs"][kind.__name__]["properties"]
    return [
        {"name": name, "in": "query", "description": schema.pop("description"), "schema": schema}
        for name, schema in fields.items()
    ]


@functools.cache
def description() -> bytes:
    kinds = (StoryList, Timeline, DocumentList, ArchivedDocument, Problem)
    references, schemas = msgspec.json.schema_components(kinds, ref_template="#/components/schemas/{name}")
    json = {
        kind: {"application/json": {"schema": each}} for kind, each in zip(kinds, references, strict=True)
    }

    def get(name: str, summary: str, parameters: list[Any], content: Any, **others: Any) -> dict[str, Any]:
        responses = {
            "200": {"description": summary, "headers": {"ETag": {"schema": _TEXT}}, "content": content},
            "304": {"description": "The ETag in If-None-Match still holds."},
            **{code: {"description": text, "content": json[Problem]} for code, text in _ERRORS.items()},
            **others,
        }
        operation = {"operationId": name, "summary": summary, "responses": responses}
        return {"get": operation | {"parameters": [_in_path("feed"), *parameters]}}

    by_id, atom = [_in_path("id")], {"application/atom+xml": {"schema": _TEXT}}
    merged = {"301": {"description": "It has merged into the story at Location."}}
    paths = {
        "stories": get("top", "Stories, hottest first.", _in_query(StoryFilter), json[StoryList]),
        "stories.atom": get("atom", "The same stories as an Atom feed.", _in_query(StoryFilter), atom),
        "stories/{id}": get("story", "A story with its timeline.", by_id, json[Timeline], **merged),
        "documents": get("search", "Documents, newest first.", _in_query(DocumentFilter), json[DocumentList]),
        "documents/{id}": get("document", "A document, and its story's id.", by_id, json[ArchivedDocument]),
    }
    tokens = {
        "bearer": {"type": "http", "scheme": "bearer"},
        "query": {"type": "apiKey", "in": "query", "name": "token"},
    }
    return msgspec.json.encode(
        {
            "openapi": "3.1.0",
            "info": {"title": "wirecluster", "version": version("wirecluster")},
            "servers": [{"url": ".."}],
            "paths": {"/api/feeds/{feed}/" + path: each for path, each in paths.items()},
            "components": {"schemas": schemas, "securitySchemes": tokens},
            "security": [{}, {"bearer": []}, {"query": []}],
        }
    )
