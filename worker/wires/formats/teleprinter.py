"""ANPA 1312 and IPTC 7901: messages framed by control codes, whose kills and embargoes are in words."""

import re
from collections import deque
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from typing import NamedTuple

from worker.wires.formats.located import Located
from worker.wires.record import Record
from worker.wires.refusal import Refusal
from worker.wires.times import read_release

# The slug, day and id of recent messages, which is all that a later kill may have to go by.
Slugs = deque[tuple[str, date, str]]
SLUGS_KEPT = 10_000
_ADVANCE = timedelta(days=7)  # a report is sent at most so long before its release, and its kill

_OPENING = re.compile(r"[^\x01\x02<{]{0,200}\x01[^\0-\x02]{1,500}\0*\x02")
_MESSAGE = re.compile(r"\x01([^\x01-\x04]*)\x02?([^\x01\x03\x04]*)(?:\x03([^\x01\x04]*))?")
_CONTROLS = re.compile(r"[\0-\x08\x0b-\x1f\x7f]")
_ANPA_TIME = re.compile(r"(\d\d-\d\d-\d\d \d{4}) ?([A-Z]{0,4})")
_IPTC_TIME = re.compile(r"(\d{6}) *(?:([A-Z]{2,4}) +)?([A-Za-z]{3} +\d\d)")
_FLAG_LINE = re.compile(r"\A(?:[A-Z0-9]+ )?[A-Z]+ *\n(?=.*\w)")  # such as EXTRA or 2ND LEAD, above a headline
_FOR_EDITORS = re.compile(r"(?im)^#++ *+(?:\w+ )?notebook|^the following information is not for publication")
_GERMAN_MONTHS = {"mrz": "mar", "mai": "may", "okt": "oct", "dez": "dec"}
# An instruction stands at the start of a line or after punctuation: "Storms kill 12" is none.
_START = r"(?:^|[,/(:*]|(?-i:-(?=[A-Z]{4})))[ \t^]*+"
_WITHDRAWAL = re.compile(
    rf"{_START}(?:(?:mandatory|bulletin|story|please) )?"
    r"(kill(?:ed)?|elimination|cancell?(?:ed|ation)?|withdraw(?:n|al)?|annulation|zurückziehung|withhold)"
    r"(?= *(?:$|[:,/)<=*.!-]|kill|(?:the|this|our) (?:story|item)|bc-|[a-z]{3}\d{3}))",
    re.I | re.M,
)
_EMBARGO = re.compile(
    rf"{_START}(?:(?:strictly |under )?embargo(?:ed)?(?= *(?:$|[:,/)<=\d-]|until|till|for|to\b))"
    r"|hold for release|hfr\b|adv ?\d\d?\b|sperrfrist"
    r"|(?:advance )?for (?:release|use) (?=at|on|after|\d|\w+day)"
    r"|not for (?:release|publication|use) (?=before|until))(.*)",
    re.I | re.M,
)
_NUMBER = re.compile(r"\b[a-z]{3}\d{3,4}\b")


class _Message(NamedTuple):
    name: str  # what identifies it within its day
    slug: str
    title: str
    text: str
    notes: str  # where an instruction to editors may stand
    source: str
    sent: datetime
    zone: str


def recognises(head: str) -> bool:
    return _OPENING.match(head) is not None


def _clean(text: str) -> str:
    return " ".join(_CONTROLS.sub(" ", text).split())


def _slug(keywords: str) -> str:
    """Without the version, count of words or instruction that follows it."""
    return _clean(re.split(r",|[/ -](?:KILL|WITHHOLD|ELIMINATION)", keywords)[0]).strip("/^<")


def _paragraphs(text: str) -> list[str]:
    """A paragraph is indented, or follows a blank line. Other line ends only wrap it."""
    return list(filter(None, map(_clean, re.split(r"\n(?=\t|  | ?\n)", text))))


def _anpa(header: str, body: str, trailer: str) -> _Message:
    """Lines that open with ^ are the slug, the headline and notes. All versions of a report share a slug."""
    time = _ANPA_TIME.search(trailer)
    if time is None:
        raise ValueError("no time")
    sent = datetime.strptime(time[1], "%m-%d-%y %H%M")
    lines = body.split("\n")
    marked = [_clean(line).strip("^<= ") for line in lines if line.startswith("^")]
    paragraphs = _paragraphs("\n".join(line for line in lines if not line.startswith("^")))
    keywords = re.sub(r" ?\d\d-\d\d \d+$", "", _clean(header.rpartition("\x11")[2]))
    slug = _slug(marked[0] if marked else keywords)
    return _Message(
        name=slug,
        slug=slug,
        title="".join(marked[1:2]),
        text="\n".join(paragraphs),
        notes="\n".join([keywords, *marked, *paragraphs[:1]]),
        source=_clean(trailer[: time.start()]).partition("-")[0][:40],
        sent=sent,
        zone=time[2],
    )


def _iptc(header: str, body: str, trailer: str) -> _Message:
    """A headline ends with =. A slug is only a subject, so a message goes by its number."""
    time = _IPTC_TIME.search(trailer)
    if time is None:
        raise ValueError("no time")
    month, year = time[3].lower().split()
    sent = datetime.strptime(f"{time[1]} {_GERMAN_MONTHS.get(month, month)} {year}", "%d%H%M %b %y")
    first, _, keywords = header.strip().partition("\n")
    number, *others = first.split()  # the priority, category and length come before the agency
    body = _FOR_EDITORS.split(body)[0].lstrip()
    headed = re.match(r"(?s)(.{0,600}?)=[ \0]*\n(.*)", body)
    head, rest = headed.groups() if headed else body.partition("\n")[::2]
    paragraphs = _paragraphs(rest)
    return _Message(
        name=number,
        slug=_slug(keywords),
        title=_clean(_FLAG_LINE.sub("", head)),
        text="\n".join(paragraphs),
        notes="\n".join([keywords, head, *paragraphs[:1]]),
        source=next((each for each in reversed(others[3:]) if each.isalpha()), ""),
        sent=sent,
        zone=time[2] or "",
    )


def _id(name: str, day: date) -> str:
    return f"{name}@{day}"


def _withdrawn_ids(message: _Message, slugs: Slugs) -> list[str]:
    """All that a kill can mean: the numbers that it quotes, or else the recent messages with its slug."""
    today = message.sent.date()
    yesterday = today - timedelta(days=1)
    if message.name == message.slug:
        names = [message.slug]
        known = [each for slug, day, each in slugs if slug == message.slug and today - day <= _ADVANCE]
    else:
        names = [each for each in _NUMBER.findall(message.notes + message.text)[:20] if each != message.name]
        recent = (identifier for slug, day, identifier in slugs if slug == message.slug and day >= yesterday)
        known = [] if names else list(recent)
    return list(dict.fromkeys([*(_id(name, day) for name in names for day in (today, yesterday)), *known]))


def _records(message: _Message, slugs: Slugs) -> Iterator[Record | Refusal]:
    identifier = _id(message.name, message.sent.date())
    stamp = {"version": f"{message.sent:%Y%m%d%H%M}", "source": message.source}
    if withdrawal := _WITHDRAWAL.search(message.notes):
        status = "withheld" if withdrawal[1].lower() == "withhold" else "canceled"
        victims = _withdrawn_ids(message, slugs)
        yield from ({"id": each, "pubstatus": status, **stamp} for each in victims or [identifier])
        if not victims:
            yield Refusal("bad_field", f"{identifier} is a kill, but names no message: withdraw it by its id")
        return
    slugs.append((message.slug, message.sent.date(), identifier))
    published = f"{message.sent.isoformat()} {message.zone}".strip()
    record = {"id": identifier, "title": message.title, "text": message.text, "published": published, **stamp}
    if embargoes := _EMBARGO.findall(message.notes):
        times = (read_release(words, message.sent) for words in embargoes)
        record |= {"pubstatus": "embargoed", "embargoed": next(filter(None, times), "")}
    yield record


def read(text: str, slugs: Slugs) -> Iterator[Located]:
    for number, match in enumerate(_MESSAGE.finditer(text), 1):
        place = f"message {number}"
        header, body, trailer = match[1], match[2], match[3] or ""
        is_anpa = "\x1f" in header or "\x13" in header or body.lstrip().startswith("^")
        try:
            message = (_anpa if is_anpa else _iptc)(header, body, trailer)
        except ValueError:
            kill = "; it seems to be a kill" if _WITHDRAWAL.search(f"{header}\n{body[:600]}") else ""
            yield Located(
                place, Refusal("bad_field", f"the message is cut short, or its time is unreadable{kill}")
            )
        else:
            yield from (Located(place, record) for record in _records(message, slugs))
