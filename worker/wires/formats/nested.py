"""Finds the records in nested data by its shape: lists, tables, and any API's envelope around them."""

from collections.abc import Iterator
from typing import Any

from worker.wires import ninjs
from worker.wires.fields import BODY_NAMES, NAMES, fold
from worker.wires.formats.located import Located, Remark
from worker.wires.formats.naming import GUARDS, Columns, flatten, names_document, plan_for
from worker.wires.refusal import Refusal

# Among several keys that hold records, these are the documents, and the rest are such as their authors.
_COLLECTIONS = {"items", "item", "data", "articles", "article", "documents", "docs", "doc", "stories", "news"}
_COLLECTIONS |= {"results", "result", "records", "newslist", "entries", "posts", "hits", "list", "rows"}
_COLLECTIONS |= {"content", "response"}
_TITLE_NAMES, _TEXT_NAMES, _ADDRESS_NAMES = (
    frozenset(names.split()) for names in (NAMES["title"], NAMES["text"], f"{NAMES['id']} {NAMES['url']}")
)
_WITHDRAWALS = {"canceled", "cancelled", "withheld", "embargoed", "killed"}
_SAMPLE = 20  # a list is judged by so many of its first values


def _table(value: Any, columns: Columns) -> list[dict[str, Any]] | None:
    """The rows of a table that is given by column, or as lists under a header."""
    names, rows = None, None
    parts = list(value.values()) if isinstance(value, dict) else []
    if isinstance(value, list) and value and all(isinstance(row, list) for row in value):
        names, *rows = value
    elif len(parts) > 1 and all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts):
        names, rows = list(value), list(zip(*parts, strict=True))
    elif parts and all(isinstance(part, dict) and part.keys() == parts[0].keys() for part in parts):
        names, rows = list(value), [[part[index] for part in parts] for index in parts[0]]
    if parts and isinstance(header := value.get("columns") or value.get("fields"), list):
        cells = (part for part in parts if part is not header and isinstance(part, list))
        if found := next((each for each in cells if all(isinstance(row, list) for row in each)), None):
            names, rows = [each.get("name") if isinstance(each, dict) else each for each in header], found
    if not rows or not names or not all(isinstance(name, str) for name in names):
        return None
    if not names_document(plan_for(names, columns).fields):
        return None
    return [dict(zip(names, row, strict=False)) for row in rows]


def _is_list_of_objects(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(each, dict) for each in value[:_SAMPLE])


def _is_collection(name: str, envelope: dict[str, Any]) -> bool:
    """By its name, or else as a list of whole documents in an object that has no id or link of its own."""
    if fold(name) in _COLLECTIONS:
        return True
    value = envelope[name]
    keys = (
        set(map(fold, value[0]))
        if isinstance(value, list) and value and isinstance(value[0], dict)
        else set()
    )
    return bool(keys & _TITLE_NAMES and keys & _TEXT_NAMES) and _ADDRESS_NAMES.isdisjoint(map(fold, envelope))


def _own(value: dict[str, Any], columns: Columns) -> tuple[dict[str, Any], dict[str, list[str]]]:
    """An object's values by path, without those of its lists of objects, and each field's paths."""
    flat = flatten({name: each for name, each in value.items() if not _is_list_of_objects(each)})
    return flat, plan_for(flat, columns).fields


def holds_documents(value: Any, columns: Columns, *, titled: bool = False) -> bool:
    """Whether there is a document in it, at any depth."""
    if isinstance(value, dict):
        fields = _own(value, columns)[1]
        if ("title" in fields if titled else names_document(fields)) or ninjs.recognises(value):
            return True
    elif not isinstance(value, list):
        return False
    parts = value.values() if isinstance(value, dict) else value[:_SAMPLE]
    return bool(_table(value, columns)) or any(
        holds_documents(each, columns, titled=titled) for each in parts
    )


def _envelope(
    value: dict[str, Any], place: str, columns: Columns, outer: dict[str, Any]
) -> Iterator[Located] | None:
    """The records inside an envelope, or None if the object is itself a record."""
    flat, fields = _own(value, columns)
    titled = "title" in fields or "text" in fields  # a feed has a title too, but no body
    inner = [name for name, each in value.items() if holds_documents(each, columns, titled=titled)]
    if titled:
        named = [name for name in inner if _is_collection(name, value)]
        names = [name for name in named if isinstance(value[name], list) or not _own(value[name], columns)[1]]
    elif inner:
        names = [name for name in inner if fold(name) in _COLLECTIONS] or inner
    elif names_document(fields) and "id" in value:
        return None
    else:
        names = [
            name for name, each in value.items() if fold(name) in _COLLECTIONS and isinstance(each, list)
        ]
    if not names:
        return None
    said = {field: flat[fields[field][0]] for field in ("id", *GUARDS) if field in fields}
    if str(said.get("status")).lower() not in _WITHDRAWALS:  # it is the request's, such as "ok"
        said.pop("status", None)

    def contents() -> Iterator[Located]:
        for name in names:
            yield from records(value[name], place, columns, outer | said)
        for name in inner:
            if name not in names and isinstance(value[name], list):
                yield Located(place, Remark(f"the records under {name!r} are not read"))

    return contents()


def _is_plainly_a_record(value: dict[str, Any]) -> bool:
    """It has nothing nested, or a body, or else a title or summary and no collection beside it."""
    nested = [name for name, each in value.items() if isinstance(each, (dict, list))]
    if not nested or ninjs.recognises(value):
        return True
    names = {fold(name) for name, each in value.items() if isinstance(each, str)}
    if not BODY_NAMES.isdisjoint(names):
        return True
    has_prose = names & _TITLE_NAMES or names & _TEXT_NAMES
    return bool(has_prose) and not any(_is_collection(name, value) for name in nested)


def records(
    value: Any, place: str, columns: Columns, outer: dict[str, Any] | None = None
) -> Iterator[Located]:
    """`outer` is what envelopes say of their contents: a withdrawal, an embargo, or one document's id."""
    outer = outer or {}
    if isinstance(value, dict) and _is_plainly_a_record(value):
        yield Located(place, value | {"envelope": outer} if outer else value)
    elif (rows := _table(value, columns)) is not None or isinstance(value, list):
        outer = {field: each for field, each in outer.items() if field != "id"}
        for number, each in enumerate(rows or value, 1):
            inner = f"{place}, item {number}".lstrip(", ")
            if isinstance(each, list) and not holds_documents(each, columns):
                yield Located(inner, Refusal("bad_json", "the row has no header that names a title or text"))
            else:
                yield from records({"text": each} if isinstance(each, str) else each, inner, columns, outer)
    elif not isinstance(value, dict):
        yield Located(place, Refusal("bad_json", "the JSON is not an object"))
    elif isinstance(value.get("items"), list) and "jsonfeed.org" in str(value.get("version")):
        from worker.wires.formats import jsonfeed

        yield from jsonfeed.read(value)
    else:
        contents = _envelope(value, place, columns, outer)
        yield from contents or [Located(place, value | {"envelope": outer} if outer else value)]
