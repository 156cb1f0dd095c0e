"""Reads a `since`: a length of time before now, or a moment."""

import re
import time
from datetime import datetime, timedelta

from worker.errors import SettingsError
from worker.model import iso_time

Since = str | timedelta | datetime | None

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_LENGTH = re.compile(r"(\d+(?:\.\d+)?) ?([smhdw])")
_DECODED_PLUS = re.compile(r"(?<=:\d\d) (?=\d\d:?\d\d$)")  # an offset's +, once a URL has made it a space


def start_of(since: Since) -> str:
    """A time in the form of news times, which compare as text. With no `since` it is "", before them all."""
    if since is None or since == "":
        return ""
    try:
        moment = _read(since.strip()) if isinstance(since, str) else since
        seconds = moment.timestamp() if isinstance(moment, datetime) else time.time() - moment.total_seconds()
        return iso_time(seconds) if seconds > 0 else ""
    except (ValueError, OverflowError):
        raise SettingsError(
            f"since must be like 30m, 8h, 2d or 2027-01-02T08:00Z, not {str(since)[:60]!r}"
        ) from None


def _read(text: str) -> datetime | timedelta:
    if length := _LENGTH.fullmatch(text.lower()):
        return timedelta(seconds=float(length[1]) * _SECONDS[length[2]])
    return datetime.fromisoformat(_DECODED_PLUS.sub("+", text))
