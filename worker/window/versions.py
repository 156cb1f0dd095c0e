"""Which of two versions is the higher. Numbers, dotted numbers, letters and times are all versions."""

import contextlib
import re
from datetime import UTC, datetime
from typing import Any

from worker.model import Version

_TIME = re.compile(r"\d{4}-\d\d-\d\d")
_PART = re.compile(r"^-?\d+|\d+|[^\W\d_]+")
_PREFIX = re.compile(r"^v(?=\d)")
_LETTERS = re.compile("[a-z]{1,2}")  # these count; longer words, such as `draft` and `final`, have no order


def _parts(version: Version) -> list[Any]:
    """`1.10` is [1, 10], `v2a` is [2, "a"], and a time is one part."""
    text = "" if version is None else str(version)
    if _TIME.match(text):
        with contextlib.suppress(ValueError):
            moment = datetime.fromisoformat(text)
            return [moment.replace(tzinfo=moment.tzinfo or UTC)]
    words = _PART.findall(_PREFIX.sub("", text.lower()))
    parts = [int(word) if word[-1].isdecimal() else word for word in words]
    while len(parts) > 1 and parts[-1] == 0:
        parts.pop()
    return parts


def higher(version: Version, other: Version) -> bool:
    """False if either is missing, or if the two cannot be ranked."""
    if version is None or other is None:
        return False
    ours, theirs = _parts(version), _parts(other)
    for mine, its in zip(ours, theirs, strict=False):
        if mine == its:
            continue
        if type(mine) is not type(its):
            return False
        if isinstance(mine, str):
            ranked = _LETTERS.fullmatch(mine) and _LETTERS.fullmatch(its)
            return bool(ranked) and (len(mine), mine) > (len(its), its)
        return bool(mine > its)
    return len(ours) > len(theirs) > 0


def plainly_higher(version: Version, other: Version) -> bool:
    """Higher, and written in the same way: `3` is plainly higher than `2`, but not than `2a`."""
    return higher(version, other) and set(map(type, _parts(version))) == set(map(type, _parts(other)))


def newest(known: Version, stated: Version) -> Version:
    """The higher, or else the one that was stated last."""
    return known if stated is None or higher(known, stated) else stated
