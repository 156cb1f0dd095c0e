"""Times as people and agencies write them. Nothing is guessed: a doubtful time is not read."""

import contextlib
import re
from datetime import UTC, datetime, timedelta, tzinfo

from worker.wires.refusal import Refusal

_LONGEST = 100
# fromisoformat takes any character after the date for the T, and so reads an offset there as a time.
_ISO = re.compile(r"\d{4}(-\d\d-\d\d|\d{4})([T ]|$)")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)(?:(?:日 ?| )(\d\d?):(\d\d)(?::(\d\d))?|日)?")
_RFC_822 = re.compile(r"(\w{3}, )?\d\d? \w{3} [12]\d{3} \d\d:\d\d:\d\d (GMT|\+\d{4}|-(?!0000)\d{4})")
_EPOCH = re.compile(r"1\d{9}(\d{3}){0,3}(\.\d+)?")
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


def _parse_spelling(text: str, today: datetime | None = None) -> datetime:
    """`today` supplies whatever part of the date is left out."""
    from dateutil import parser

    for pattern, replacement in _RESPELLINGS:
        text = re.sub(pattern, replacement, text)
    year_first = re.match(r"\s*\d{4}", text) is not None
    # dateutil fills gaps from its default and settles doubt by its flags, so both are varied.
    try:
        readings = {
            parser.parse(text, default=today or default, dayfirst=day, yearfirst=year, tzinfos=_zone)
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
    # A column of either of these would spend most of its time in dateutil.
    if _RFC_822.fullmatch(text):
        from email.utils import parsedate_to_datetime

        with contextlib.suppress(ValueError):
            return parsedate_to_datetime(text)
    if match := _YEAR_FIRST.fullmatch(text):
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


def read_release(words: str, sent: datetime) -> str | None:
    """The time in an editor's "until 1400 GMT Nov 14.", as ISO 8601. None unless it is sure, and to come."""
    words = re.sub(r"(?i)\b([ap])\.m\.", r"\1m", words[:_LONGEST])
    words = re.split(r"(?<![A-Z][a-z]{2})\.\s|[<=)*;]| - ", f"{words} ")[0]
    words = re.sub(r"(?i)^[\s:,-]+|\b(un?till?|till|before|after|for|release|to|hrs|uhr)\b", " ", words)
    words = re.sub(r"\b(\d\d)(\d\d)(?= ?[A-Z]{2}T\b)", r"\1:\2 ", words)
    if not re.search(r"(?i)\d:\d\d|\d ?[ap]m", words):
        return None
    try:
        moment = _parse_spelling(words.strip(), sent.replace(hour=0, minute=0))
        return moment.isoformat() if moment.replace(tzinfo=None) > sent else None
    except ValueError:
        return None


def is_iso(text: str) -> bool:
    return _ISO.match(text) is not None


def is_later(time: str, other: str) -> bool:
    """False if either cannot be read, or only one has a zone."""
    try:
        return _parse(time) > _parse(other)
    except (ValueError, TypeError):
        return False
