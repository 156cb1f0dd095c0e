"""Times as people and agencies write them. Nothing is guessed: a doubtful time is not read."""

import contextlib
import re
from datetime import UTC, datetime, timedelta, tzinfo

from worker.wires.refusal import Refusal

_LONGEST = 100
# fromisoformat takes any character after the date for the T, and so reads an offset there as a time.
_ISO = re.compile(r"\d{4}(-\d\d-\d\d|\d{4})([T ]|$)")
_SPREADSHEET = re.compile(r"(\d{4})/(\d\d?)/(\d\d?)(?: (\d\d?):(\d\d)(?::(\d\d))?)?")
_EPOCH = re.compile(r"1\d{9}(\d{3})?")
_SERIAL = re.compile(r"[345]\d{4}(\.\d+)?")  # a spreadsheet's count of days, from 1982 to 2064
_HOURS = {"UT": 0, "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_HOURS |= {"CET": 1, "CEST": 2, "HKT": 8, "JST": 9}  # not CST, which is both Chicago and China
_RESPELLINGS = (
    (r"^[^\W\d]{2,3}\.?,\s*|[(（]?(星期|周|週).[)）]?", " "),  # a weekday, in any language
    (r"(\d+)\s*年\s*(\d+)\s*月\s*(\d+)\s*[日号]?", r"\1-\2-\3 "),
    (r"(\d+)[时時点點](\d+)分(\d+)秒", r"\1:\2:\3"),
    (r"(\d+)[时時点點](\d+)分?", r"\1:\2"),
    (r"上午\s*([\d:]+)", r"\1 AM"),
    (r"下午\s*([\d:]+)", r"\1 PM"),
    (r"(GMT|UTC)\s*(?=[+-]\d)", ""),  # dateutil reads GMT+8 as POSIX does, eight hours west
    (r"(?<=[+-]\d{4})\s*\(.*\)$", ""),
)


def _zone(name: str | None, offset: int | None) -> int | None:
    if offset is not None or name is None:
        return offset
    return _HOURS[name] * 3600


def _parse_spelling(text: str) -> datetime:
    from dateutil import parser

    for pattern, replacement in _RESPELLINGS:
        text = re.sub(pattern, replacement, text)
    year_first = re.match(r"\s*\d{4}", text) is not None
    # dateutil fills gaps from its default and settles doubt by its flags, so both are varied.
    try:
        readings = {
            parser.parse(text, default=default, dayfirst=day, yearfirst=year, tzinfos=_zone)
            for default, day, year in (
                (datetime(2000, 1, 1), False, True),
                (datetime(2004, 3, 3), not year_first, False),
            )
        }
    except KeyError as error:
        raise ValueError("names a time zone that is unknown or ambiguous") from error
    except (ValueError, ArithmeticError) as error:
        raise ValueError("is not a time") from error
    if len(readings) > 1:
        raise ValueError("is ambiguous or incomplete")
    return readings.pop()


def _parse(text: str) -> datetime:
    if len(text) > _LONGEST:
        raise ValueError("is not a time")
    if _ISO.match(text):
        with contextlib.suppress(ValueError):
            return datetime.fromisoformat(text)
    if match := _SPREADSHEET.fullmatch(text):  # a column of these would spend most of its time in dateutil
        with contextlib.suppress(ValueError):
            year, month, day, hour, minute, second = map(int, match.groups("0"))
            return datetime(year, month, day, hour, minute, second)
    return _parse_spelling(text)


def read_embargo(text: str, timezone: tzinfo | None) -> str:
    """ISO 8601 with an offset, or a refusal."""
    try:
        moment = _parse(text)
        if moment.tzinfo is None:
            if timezone is None:
                raise ValueError("has no time zone, and --timezone is not set")
            # A clock that goes back shows one time twice; the later is safe.
            folds = (moment.replace(tzinfo=timezone, fold=fold) for fold in (0, 1))
            moment = max(folds, key=datetime.timestamp)
        moment.astimezone(UTC)
    except (ValueError, OverflowError) as error:
        reason = f"the embargo {text[:40]!r} {error}: write it like 2030-01-31T08:00:00+08:00"
        raise Refusal("bad_embargo", reason) from error
    return moment.isoformat()


def read_published(text: str, timezone: tzinfo | None) -> str:
    """ISO 8601 if the time is beyond doubt. It is only passed on, so otherwise it stays as it came."""
    try:
        if _EPOCH.fullmatch(text):
            moment = datetime.fromtimestamp(int(text[:10]), UTC)
        elif _SERIAL.fullmatch(text):
            moment = datetime(1899, 12, 30) + timedelta(seconds=round(float(text) * 86400))
        else:
            moment = _parse(text)
        return moment.replace(tzinfo=moment.tzinfo or timezone).isoformat(timespec="seconds")
    except ValueError:
        return text


def is_iso(text: str) -> bool:
    return _ISO.match(text) is not None


def is_later(time: str, other: str) -> bool:
    """False if either cannot be read, or only one has a zone."""
    try:
        return _parse(time) > _parse(other)
    except (ValueError, TypeError):
        return False
