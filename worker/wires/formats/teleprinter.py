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

_OPENING = re.compile(r"[\s\0\x16\x7f]*\x01[^\x01\x02]{1,500}\x02")
_MESSAGE = re.compile(r"\x01([^\x01-\x04]*)\x02?([^\x01\x03\x04]*)(\x03[^\x01\x04]*)?")
_CONTROLS = re.compile(r"[\0-\x08\x0b-\x1f\x7f]")
_ANPA_TIME = re.compile(r"(\d\d)-(\d\d)-(\d\d) (\d\d)(\d\d) ?([A-Z]*)")
_IPTC_TIME = re.compile(r"(\d{6}) *(?:([A-Z]{2,4}) +)?([A-Za-z]{3} +\d\d)")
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


def _anpa(header: str, body: str, trailer: str) -> _Message:
    """Lines that open with ^ are the slug, the headline and notes. All versions of a report share a slug."""
    match = _ANPA_TIME.search(trailer)
    if match is None:
        raise ValueError("no time")
    month, day, year, hour, minute = map(int, match.groups()[:5])
    sent = datetime(year + (1900 if year > 70 else 2000), month, day, hour, minute)
    lines = body.split("\n")
    marked = [_clean(line).strip("^<= ") for line in lines if line.lstrip().startswith("^")]
    text = "\n".join(
        line if line.startswith(("\t", "  ")) else f"\0{line}" for line in lines if "^" not in line[:2]
    )
    text = "\n".join(filter(None, map(_clean, text.replace("\n\0", " ").split("\n"))))
    keywords = re.sub(
        r"\s*\d\d-\d\d +\d+\s*$", "", header.rpartition("\x11")[2].rpartition("\n")[2] or header
    )
    slug = _slug(marked[0] if marked else keywords)
    notes = "\n".join([_clean(keywords), *marked, text.partition("\n")[0]])
    return _Message(
        slug, slug, "".join(marked[1:2]), text, notes, trailer.strip().partition("-")[0], sent, match[6]
    )


def _iptc(header: str, body: str, trailer: str) -> _Message:
    """A headline ends with =. A slug is only a subject, so a message goes by its number."""
    match = _IPTC_TIME.search(trailer)
    if match is None:
        raise ValueError("no time")
    month, year = match[3].lower().split()
    sent = datetime.strptime(f"{match[1]} {_GERMAN_MONTHS.get(month, month)} {year}", "%d%H%M %b %y")
    first, _, keywords = header.strip().partition("\n")
    number, *others = first.split()
    body = re.split(r"(?im)^#+ *(?:\w+ )?notebook|^the following information is not for publication", body)[0]
    head = re.match(r"(?s)(.{0,600}?)= *\n", body) or re.match(r"\s*(.*)", body)
    assert head is not None
    heading = re.sub(r"^\s*(?:[A-Z0-9]+ )?[A-Z]+ *\n(?=.*\w)", "", head[1])  # such as EXTRA or 2ND LEAD
    paragraphs = [_clean(each) for each in re.split(r"\n\s*?\n|\n(?=  )", body[head.end() :]) if each.strip()]
    notes = "\n".join([keywords, head[1], *paragraphs[:1]])
    source = next((each for each in reversed(others[3:]) if each.isalpha()), "")
    title = _clean(heading)
    return _Message(
        number, _slug(keywords), title, "\n".join(paragraphs), notes, source, sent, match[2] or ""
    )


def _id(name: str, day: date) -> str:
    return f"{name}@{day}"


def _withdrawn_ids(message: _Message, slugs: Slugs) -> list[str]:
    """All that a kill can mean: the numbers that it quotes, or else the recent messages with its slug."""
    today = message.sent.date()
    yesterday = today - timedelta(days=1)
    if message.name == message.slug:
        names = [message.slug]
    else:
        names = [each for each in _NUMBER.findall(message.notes + message.text)[:20] if each != message.name]
    known = [name for slug, day, name in slugs if slug == message.slug and (names or day >= yesterday)]
    if names and message.name != message.slug:
        known = []
    return list(dict.fromkeys([*(_id(name, day) for name in names for day in (today, yesterday)), *known]))


def _records(message: _Message, slugs: Slugs) -> Iterator[Record | Refusal]:
    identifier = _id(message.name, message.sent.date())
    stamp = {"version": f"{message.sent:%Y%m%d%H%M}", "source": _clean(message.source)[:40]}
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
        header, body, trailer = match[1], match[2], (match[3] or " ")[1:]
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
