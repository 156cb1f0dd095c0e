"""A window as tables, and the small difference between two of them, which static/tables.js applies."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

from worker.model import Placement, Snapshot, Window

Table = dict[str, list[Any]]  # columns of one length, by name; `id` is among them
Tables = dict[str, Table]

_MAP_STEPS = 1000  # across the whole map: finer than the dots can be seated
_DOCUMENT = ("id", "title", "source", "url", "published", "time", "story", "cluster", "duplicate_of")
_STORY = ("id", "cluster", "size", "headline", "keywords", "sources", "breaking", "first")
_STORY_TIMES = ("first_published", "last_published")
_TOPIC = ("id", "keywords", "headline", "surging")


def _table(records: Sequence[object], names: Sequence[str]) -> Table:
    return {name: list(map(attrgetter(name), records)) for name in names}


def _places(documents: Sequence[Placement]) -> Table:
    """Whole numbers, so that a small move is a short one to write."""
    places = _table(documents, "xy")
    reach = max((max(each) - min(each) for each in places.values() if each), default=0) or 1
    return {axis: [round(each * _MAP_STEPS / reach) for each in column] for axis, column in places.items()}


def tables(window: Window | Snapshot) -> Tables:
    return {
        "documents": _table(window.documents, _DOCUMENT) | _places(window.documents),
        "stories": _table(window.stories, _STORY + _STORY_TIMES),
        "topics": _table(window.clusters, _TOPIC),
    }


def searched_texts(documents: Table) -> list[str]:
    """What a search looks at in each document."""
    return [
        f"{title} {source or ''}"
        for title, source in zip(documents["title"], documents["source"], strict=True)
    ]


def _column_changes(old: list[Any], new: list[Any], origins: list[int]) -> list[Any]:
    """A number is given as its growth. Anything else is given whole, or as 0 if it is as it was."""
    if new and type(new[0]) is int:
        return [value - (old[at] if at >= 0 else 0) for value, at in zip(new, origins, strict=True)]
    return [0 if at >= 0 and old[at] == value else value for value, at in zip(new, origins, strict=True)]


def _table_changes(old: Table, new: Table) -> dict[str, Any]:
    """`steps` add up to each row's place in `old`, or to -1 for a new row."""
    places = {id_: at for at, id_ in enumerate(old.get("id", []))}
    origins = [places.get(id_, -1) for id_ in new["id"]]
    return {
        "steps": [at - before for at, before in zip(origins, [0, *origins], strict=False)],
        "columns": {name: _column_changes(old.get(name, []), new[name], origins) for name in new},
    }


def changes(old: Tables, new: Tables) -> dict[str, Any]:
    """What turns `old`, which may be empty, into `new`. It is mostly zeros, so it compresses well."""
    return {name: _table_changes(old.get(name, {}), table) for name, table in new.items()}
