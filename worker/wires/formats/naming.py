"""Finds a document's fields in a record that someone else named and nested.

A record is first flattened to paths, such as `source.title`. The paths alone then decide what is read.
"""

import functools
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, time
from typing import Any, NamedTuple

from worker.wires import ninjs
from worker.wires.document import KEPT_BACK, Found
from worker.wires.fields import RANKS, fold
from worker.wires.record import Record

Columns = Mapping[str, str]  # --column: our field, and its path in the file, or "" to ignore it

GUARDS = ("status", "embargo")

# Objects whose keys count as the record's own: `_source.title` is the title.
_WRAPPERS = {"_source", "attributes", "fields", "properties", "metadata", "meta", "head", "header", "article"}
_WRAPPERS |= {"content", "detail", "envelope"}  # our readers put what they know of a record under the last
# Keys that hold their parent's value, best first: `title.rendered` is the title.
_LEAVES = ["name", "text", "plain", "rendered", "main", "value", "content", "html", "href"]
_LEAVES += ["#text", "$t", "$oid", "$date", "$numberlong"]
_SOURCE_LEAVES = [*_LEAVES, "title", "domain"]
_DEEPEST = 4  # levels of a record in which a field is looked for
# --column is meant for a table, and must not lift the embargo of an agency file in the same folder.
_WIRE_GUARDS = ("pubstatus", "embargoed", "embargoeduntil")
# A column such as `shipping_status` uses these of other things than a document.
_UNPUBLISHED = KEPT_BACK - {"pending", "scheduled", "offline"}
_UNPUBLISHED_FLAGS = {"draft", "deleted", "retracted", "withdrawn"}
_UNPUBLISHED_FLAGS |= {prefix + word for word in _UNPUBLISHED for prefix in ("is", "是否")}
_ASIDE = re.compile(r"[(（][^()（）]*[)）]$|[_-](?:zh|cn|en)$", re.I)  # as in 正文（全文） and title_zh
_NO = frozenset({"", "false", "no", "n", "0", "none", "null", "否", "无", "無"})
_CLOCK = re.compile(r"([上下]午\s*)?\d\d?[:时時]\d\d[\w\s:.+-]{0,20}")
_SHORTEST_PROSE = 25  # characters of Chinese; in other scripts, a dozen words
_PROSE = re.compile(rf"(?![a-z]+://)(?:[\0-\x7f]*+[^\0-\x7f]){{{_SHORTEST_PROSE}}}|(?:\S++\s++){{11}}")


class FieldPlan(NamedTuple):
    """How to read any record that has certain paths."""

    fields: dict[str, list[str]]  # each field's paths, best first
    spare: dict[str, bool]  # the paths that may hold an unread text, and whether each is named as a text
    switches: list[str]  # paths such as `post_status` and `draft`, which a site uses to keep a document back
    chosen: frozenset[str]  # the fields that --column gave


def flatten(record: Record, prefix: str = "", depth: int = 1) -> dict[str, Any]:
    """The value at each path. A list of objects gives a list for each of their keys."""
    flat: dict[str, Any] = {}
    for name, value in record.items():
        path = prefix + name[:100]
        if isinstance(value, list) and value and all(isinstance(each, dict) for each in value):
            merged: dict[str, list[Any]] = {}
            for each in value:
                for key, inner in each.items():
                    merged.setdefault(key, []).append(inner)
            value = merged
        if isinstance(value, dict) and value and depth < _DEEPEST:
            flat |= flatten(value, f"{path}.", depth + 1)
        else:
            flat[path] = value
    return flat


def _meaning(path: str, ranks: Mapping[str, tuple[str, int]]) -> tuple[str, tuple[int, ...]] | None:
    """The field that a path gives, and how well."""
    steps = path.replace(".0.", ".").split(".", 2 * _DEEPEST)
    names = [fold(_ASIDE.sub("", step) if ranks is RANKS else step) for step in steps]
    start = 0
    while start < len(steps) - 1 and steps[start].lower() in _WRAPPERS:
        start += 1
    for first in range(start, -1, -1):
        for last in range(len(names), first, -1):
            if known := ranks.get(".".join(names[first:last])):
                leaves = _SOURCE_LEAVES if known[0] == "source" else _LEAVES
                if known[0] in GUARDS or all(name in leaves for name in names[last:]):
                    order = (leaves.index(name) for name in names[last:] if name in leaves)
                    return known[0], (known[1], first, *order, len(path))
    return None


def _chosen(paths: tuple[str, ...], columns: tuple[tuple[str, str], ...]) -> dict[str, list[str]]:
    """The paths that --column gives each field. If the record has none, the usual names apply."""
    chosen = {}
    for field, name in columns:
        ranks = {fold(name).replace(".0.", "."): (field, 0)}
        matches = sorted((meaning[1], path) for path in paths if name and (meaning := _meaning(path, ranks)))
        if matches or not name:
            chosen[field] = [path for _, path in matches]
    return chosen


def _is_switch(path: str) -> bool:
    return "." not in path and (fold(path).endswith(("status", "状态")) or fold(path) in _UNPUBLISHED_FLAGS)


@functools.lru_cache(maxsize=64)
def _plan(paths: tuple[str, ...], columns: tuple[tuple[str, str], ...]) -> FieldPlan:
    chosen = _chosen(paths, columns)
    taken = {path for field, some in chosen.items() if field != "id" for path in some}  # a link can be both
    ranked, unread = [], []
    for path in paths:
        meaning = _meaning(path, RANKS)
        if meaning is None and "embargo" in path.lower():
            meaning = "embargo", (len(RANKS),)
        if meaning is None:
            unread += [] if path in taken else [path]
        elif fold(path) in _WIRE_GUARDS or not (meaning[0] in chosen or path in taken):
            ranked.append((*meaning, path))
    fields = {field: some.copy() for field, some in chosen.items() if some and field != "label"}
    for field, _, path in sorted(ranked, key=lambda each: each[1]):
        fields.setdefault(field, []).append(path)
    spare = dict.fromkeys(unread, False) | dict.fromkeys(fields.get("text", [])[1:], True)
    switches = [] if "status" in chosen else list(filter(_is_switch, unread))
    return FieldPlan(fields, {} if chosen.get("text") else spare, switches, frozenset(chosen))


def plan_for(paths: Iterable[str], columns: Columns) -> FieldPlan:
    return _plan(tuple(paths), tuple(columns.items()))


def names_document(fields: Iterable[str]) -> bool:
    """Whether these fields are enough for a document, or for a notice about one."""
    named = set(fields)
    return not named.isdisjoint({"title", "text"}) or ("id" in named and not named.isdisjoint(GUARDS))


def _single(value: object, joiner: str | None = None) -> Any:
    """A list's first value, or all of them joined. None stands for a blank."""
    if isinstance(value, str):
        return None if not value or value.isspace() else value
    if isinstance(value, list):
        parts = [part for each in value if (part := _single(each, joiner)) is not None]
        if not parts:
            return None
        return parts[0] if joiner is None else joiner.join(map(str, parts))
    if isinstance(value, (date, time)):
        return value.isoformat()
    return None if value is False or value == {} else value


def _with_clock(values: list[Any]) -> list[Any]:
    """Joins a date and a time of day that came in two columns."""
    clock = next((each for each in values if _CLOCK.fullmatch(str(each).strip())), None)
    others = [each for each in values if each is not clock]
    if clock is None or not others:
        return values
    day = str(others[0]).strip().removesuffix("T00:00:00")
    return [day if ":" in day else f"{day} {str(clock).strip()}", *others[1:]]


class FieldFinder:
    """Reads the records of one file. `remarks` gathers what the user should hear, for the caller to empty."""

    def __init__(self, columns: Columns) -> None:
        self.remarks: list[str] = []
        self._columns = columns
        self._unmet = {field for field, name in columns.items() if name}
        self._told: set[str] = set()

    def fields(self, record: Record) -> Found:
        """The record's values under our names. Each status and embargo is kept, since the strictest wins."""
        if is_ninjs := ninjs.recognises(record):
            record = ninjs.flatten(record) | {"associations": None}  # a picture's embargo is its own
        if not {dict, list}.isdisjoint(map(type, record.values())):
            record = flatten(record)
        plan = plan_for(record, self._columns)
        self._unmet -= plan.chosen
        found: Found = {}
        for field, paths in plan.fields.items():
            joiner = "\n" if field == "text" else None
            values = [value for path in paths if (value := _single(record[path], joiner)) is not None]
            if len(values) > 1 and field in ("published", "embargo"):
                values = _with_clock(values)
            if values:
                found[field] = _embargoes(values) if field == "embargo" else values
        if plan.switches and (status := _switched({path: record[path] for path in plan.switches})):
            found.setdefault("status", []).append(status)
            if status == "withheld":
                self.remarks.append("documents marked as draft, private or deleted are withheld")
        if plan.spare and not is_ninjs:
            self._mention_prose(record, plan, found)
        return found

    def _mention_prose(self, record: Record, plan: FieldPlan, found: Found) -> None:
        title, text = (str(found.get(field, [""])[0]) for field in ("title", "text"))
        for path, named_as_text in plan.spare.items():
            value = record[path]
            if path in self._told or not isinstance(value, (str, list)) or value is text:
                continue
            value = _single(value, "\n") or ""
            if len(value) < _SHORTEST_PROSE:
                continue
            # Another form of the text, such as its summary or its HTML, is no loss.
            other_form = named_as_text and (len(value) < 2 * len(text) or "</" in value)
            if not other_form and _PROSE.match(value) and value not in (text, title):
                self._told.add(path)
                self.remarks.append(f"{path!r} holds long text, and is not read: see --column text={path}")

    def unmet_columns(self) -> Iterator[str]:
        for field in sorted(self._unmet):
            yield f"no record has {self._columns[field]!r}, which --column gives for {field}"


def _embargoes(values: list[Any]) -> list[Any]:
    """A time says more than a flag beside it."""
    said = [each for each in values if str(each).strip().lower() not in _NO]
    return [each for each in said if str(each).lower() not in ("true", "yes", "1")] or said


def _switched(switches: Record) -> str | None:
    """The status that a site's own columns give. Most of them, such as `http_status`, give none."""
    words = {path: str(value).strip().lower() for path, value in switches.items()}
    for path, word in words.items():
        if word not in _NO if fold(path) in _UNPUBLISHED_FLAGS else word in _UNPUBLISHED:
            return "withheld"
    return next((word for word in words.values() if word in ("publish", "published")), None)
