"""From the values of a record or an entry to a document, or else to the notice that it still gives."""

import contextlib
import hashlib
from collections.abc import Collection, Iterable
from datetime import date, datetime, tzinfo
from operator import itemgetter

from worker.model import FURTHER_NOTICE, Document, Status, Version
from worker.wires.fields import RANKS, fold
from worker.wires.refusal import MAX_DOCUMENT_BYTES, MAX_LENGTHS, Kind, Refusal, too_large
from worker.wires.times import read_embargo, read_published

Found = dict[str, list[object]]  # under our name for each field, its values in order of preference

_PUBLISHED = "publish published live active online public ok 已发布 已發布 已發佈 发布 發布 正常"
# What a feed reader or a crawler notes of its own work. A number is taken for the like.
_NOT_EDITORIAL = "true read unread new success done complete completed processed fetched valid normal 成功"
_UNPUBLISHED = """draft auto-draft pending future scheduled private hidden unpublished offline deleted removed
    trash withdrawn recalled spiked hold held
    草稿 待审 待審 待审核 未发布 未發布 已删除 已刪除 删除 下线 已下线 撤回 已撤回"""
_CANCELED = "canceled cancelled cancel kill killed retracted 撤稿 已撤稿"
KEPT_BACK = frozenset(f"withheld embargoed {_UNPUBLISHED} {_CANCELED}".split())
_STATUSES: dict[str, Status] = {
    **dict.fromkeys(["usable", *_PUBLISHED.split()], "usable"),
    "embargoed": "embargoed",
    "unknown": "unknown",
    "withheld": "withheld",
    **dict.fromkeys(_CANCELED.split(), "canceled"),
}
_STRICTEST_FIRST: tuple[Status, ...] = ("canceled", "withheld", "unknown", "embargoed", "usable")


def find_fields(pairs: Iterable[tuple[object, object]]) -> Found:
    found: Found = {}
    known = [(rank, value) for name, value in pairs if (rank := RANKS.get(fold(str(name))))]
    for (field, _), value in sorted(known, key=itemgetter(0)):
        found.setdefault(field, []).append(value)
    return found


def read_document(found: Found, timezone: tzinfo | None, fault: Refusal | None = None) -> Document:
    """Raises the first `Refusal`, which may be a `fault` of the whole, with its `notice` filled in.

    A withdrawal with a readable id is returned whatever else is wrong.
    """
    try:
        if fault is not None:
            raise fault
        return _whole(found, timezone)
    except Refusal as refusal:
        refusal.notice = _notice(found)
        if refusal.notice and _statuses(found) & {"withheld", "canceled"}:
            return refusal.notice
        raise


def foreign_status(found: Found) -> str | None:
    """A status, such as `4` or `publish`, that is plainly not a wire's and keeps nothing back."""
    words = _words(found, "status")
    return next((word for word in words if _says_nothing(word) or word in _PUBLISHED.split()), None)


def is_larger(texts: Collection[str], limit: int) -> bool:
    """In bytes of UTF-8. Most texts are too short to need encoding."""
    return 4 * sum(map(len, texts)) > limit and sum(len(text.encode()) for text in texts) > limit


def _whole(found: Found, timezone: tzinfo | None) -> Document:
    values = {field: _first(found, field) for field in found if field not in ("status", "embargo")}
    if is_larger(values.values(), MAX_DOCUMENT_BYTES):
        raise too_large()
    statuses = _statuses(found) if "status" in found or "embargo" in found else set()
    has_text = values.get("title") or values.get("text")
    if unknown := statuses.difference(_STRICTEST_FIRST) or (has_text and statuses & {"unknown"}):
        reason = f"the status {min(unknown)[:40]!a} is not usable, withheld or canceled"
        raise Refusal("bad_field", f"{reason} (in a file, --column status= ignores it)")
    times = [read_embargo(text, timezone) if text != FURTHER_NOTICE else text for text in _embargoes(found)]
    status = next((each for each in _STRICTEST_FIRST if each in statuses), None)
    document = Document(
        values.get("id", "").strip() or _id(found),
        values.get("title", ""),
        values.get("text", ""),
        _version(found) if "version" in found else None,
        None if status == "embargoed" and times else status,
        FURTHER_NOTICE if FURTHER_NOTICE in times else max(times, key=datetime.fromisoformat, default=None),
        values.get("published") or None,
        values.get("source") or None,
        values.get("url") or None,
    )
    if not document.id and status in ("withheld", "canceled"):
        raise Refusal("bad_field", f"a {status} document needs the id of what it withdraws")
    if not (has_text or (document.id and (status or times))):
        raise Refusal("no_text", "there is neither a title nor a text")
    return document


def _notice(found: Found) -> Document | None:
    """What a damaged entry says against its id, read in the strictest way."""
    id_, source, version, statuses = "", "", None, _statuses(found) - {"usable"}
    with contextlib.suppress(Refusal):
        id_ = _id(found)
    with contextlib.suppress(Refusal):
        source = _first(found, "source")
    with contextlib.suppress(Refusal):
        version = _version(found)
    status: Status | None = "canceled" if "canceled" in statuses else None
    if status is None and statuses - {"embargoed"}:
        status = "withheld" if statuses & {"withheld", *_UNPUBLISHED.split()} else "unknown"
    embargo = FURTHER_NOTICE if "embargoed" in statuses or _words(found, "embargo") else None
    if not id_ or not (status or embargo):
        return None
    return Document(id_, version=version, status=status, embargo=embargo, source=source or None)


def _as_text(field: str, value: object) -> str:
    if isinstance(value, str):
        return value
    if value is None or value is False or value != value:  # NaN is how a data frame leaves a cell empty
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, dict) and field in ("source", "title", "text"):
        return _as_text("", value.get("name") or value.get("rendered"))
    if isinstance(value, list) and field == "text" and all(isinstance(each, str) for each in value):
        return "\n".join(value)
    if isinstance(value, (bool, dict, list, tuple, set, bytes)):
        if field in ("published", "source", "url"):
            return ""  # not worth the document
        kind: Kind = "bad_embargo" if field == "embargo" else "bad_field"
        raise Refusal(kind, f"{field or 'a field'} must be a string, not a {type(value).__name__}")
    return str(value)


def _first(found: Found, field: str) -> str:
    """The field's first value that is not blank, or else nothing."""
    for value in found.get(field, ()):
        if (text := _as_text(field, value)) and not text.isspace():
            if len(text) > MAX_LENGTHS.get(field, len(text)):
                limit = MAX_LENGTHS[field]
                raise Refusal("too_large", f"{field} is longer than the limit of {limit} characters")
            try:
                text.encode()
            except UnicodeEncodeError:
                reason = f"{field} is not UTF-8 (for a file, see --encoding), or has a lone surrogate"
                raise Refusal("bad_encoding", reason) from None
            return text
    return ""


def _words(found: Found, field: str) -> list[str]:
    """All of a field's values, in lower case, without those that say nothing. This never refuses."""
    values = found.get(field, ())
    texts = (
        str(each) if isinstance(each, (bool, dict, list, tuple, set, bytes)) else each for each in values
    )
    words = (_as_text(field, each).strip().lower() for each in texts)
    return [word for word in words if word not in ("", "false", "[]", "{}")]


def _says_nothing(word: str) -> bool:
    return word.removeprefix("-").isdecimal() or word in _NOT_EDITORIAL.split()


def _statuses(found: Found) -> set[str]:
    """Ours, and any unknown words. `stat:canceled` is how NewsML spells one."""
    words = (word.removeprefix("stat:") for word in _words(found, "status") if not _says_nothing(word))
    flagged = {"embargoed"} if "true" in _words(found, "embargo") else set()
    return {_STATUSES.get(word, word) for word in words} | flagged


def _embargoes(found: Found) -> list[str]:
    texts = (_as_text("embargo", each).strip() for each in found.get("embargo", ()) if each is not True)
    return [text for text in texts if text.lower() not in ("", "true", "false")]


def _id(found: Found) -> str:
    """The sender's own, or else one derived from the title and the text, if there are any."""
    if stated := _first(found, "id").strip():
        return stated
    title, text = _first(found, "title"), _first(found, "text")
    return hashlib.blake2b(f"{title}\0{text}".encode(), digest_size=12).hexdigest() if title or text else ""


def _version(found: Found) -> Version:
    """A number where that keeps its spelling, which `1.10` would lose. A time becomes ISO 8601."""
    text = _first(found, "version").strip()
    if text.isdecimal() and len(text) < 19:
        return int(text)
    with contextlib.suppress(ValueError):
        if "." in text and str(float(text)) == text:
            return int(float(text)) if text.endswith(".0") else float(text)
    return read_published(text, None) if ":" in text and not text[:4].isdecimal() else text or None
