"""ANPA 1312 and IPTC 7901: messages framed by control codes, whose kills and embargoes are in words."""

import itertools
import re
from collections import deque
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from worker.wires.formats.located import Located
from worker.wires.record import Record
from worker.wires.refusal import Refusal
from worker.wires.times import read_release

SLUGS_KEPT = 10_000
_DAYS_KEPT = 7  # a report may be sent so long before its release, and so before its kill

_OPENING = re.compile(r"[^\x01\x02<{]{0,200}\x01[^\0-\x02]{1,500}\0*\x02")
_MESSAGE = re.compile(r"\x01([^\x01-\x04]*)\x02?([^\x01\x03\x04]*)(?:\x03([^\x01\x04]*))?")
_CONTROLS = re.compile(r"[\0-\x08\x0b-\x1f\x7f]")
_ANPA_TIME = re.compile(r"(\d\d-\d\d-\d\d \d{4}) ?([A-Z]{0,4})")
_IPTC_TIME = re.compile(r"(\d{6}) *(?:([A-Z]{2,4}) +)?([A-Za-z]{3} +\d\d)")
_FLAG_LINE = re.compile(r"\A(?:[A-Z0-9]+ )?[A-Z]+ *\n(?=.*\w)")  # such as EXTRA or 2ND LEAD, above a headline
_FOR_EDITORS = re.compile(r"(?im)^#++ *+(?:\w+ )?notebook|^the following information is not for publication")
_GERMAN_MONTHS = {"mrz": "mar", "mai": "may", "okt": "oct", "dez": "dec"}
# A kill is in capitals, or stands alone, or speaks of a story: "Man shot, killed" is none.
_KILL_WORD = re.compile(r"\b(KILL|ELIMINATION|CANCELL?(ED|ATION)?|WITHDRAW(N|AL)?|ANNULATION|WITHHOLD)\b")
_KILL_PHRASE = re.compile(
    r"(^|[,/(:]) *+(mandatory |bulletin )?(kill|elimination|zurückziehung|withhold) *+($|[:,/)])"
    r"|\b(kill|withhold|withdraw) (bc-|[a-z]{3}\d{3}|(the|this|our) (story|item))"
    r"|\b(story|item)\b.{0,100} (is|has been) (withdrawn|killed|cancell?ed)",
    re.I,
)
_MOST_CAPITAL_WORDS = 4  # a longer line in capitals is a headline
_EMBARGO = re.compile(
    r"(?:^|[,/(:*]|(?-i:[- ](?=[A-Z]{3})))[ \t]*+"
    r"(?:(?:strictly |under )?embargo(?:ed)?(?= *(?:$|[:,/)<=\d-]|until|till|for|to\b))"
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
    sent: datetime | None  # both formats let a sender leave out the year
    zone: str


class _Heard(NamedTuple):
    """A recent message. Its slug is all that a kill may have to go by."""

    slug: str
    id: str
    sent: datetime | None
    withdrawal: str | None  # of a kill that named no message


Slugs = deque[_Heard]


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
        source=re.split(r"[-\d]", _clean(trailer))[0][:40],
        sent=datetime.strptime(time[1], "%m-%d-%y %H%M") if time else None,
        zone=time[2] if time else "",
    )


def _iptc(header: str, body: str, trailer: str) -> _Message:
    """A headline ends with =. A slug is only a subject, so a message goes by its number."""
    time = _IPTC_TIME.search(trailer)
    month, year = time[3].lower().split() if time else ("", "")
    stamp = time and f"{time[1]} {_GERMAN_MONTHS.get(month, month)} {year}"
    first, _, keywords = header.strip().partition("\n")
    number, *others = first.split()  # the priority, category and length come before the agency
    body = _FOR_EDITORS.split(body)[0].lstrip()
    headed = re.match(r"(?s)(.{0,600}?)=[ \0]*\n(.*)", body)
    head, rest = headed.groups() if headed else body.partition("\n")[::2]
    paragraphs = _paragraphs(rest)
    return _Message(
        name=number if time else f"{number}@{_clean(trailer)[:2]}",  # the day of the month
        slug=_slug(keywords),
        title=_clean(_FLAG_LINE.sub("", head)),
        text="\n".join(paragraphs),
        notes="\n".join([keywords, head, *paragraphs[:1]]),
        source=next((each for each in reversed(others[3:]) if each.isalpha()), ""),
        sent=datetime.strptime(stamp, "%d%H%M %b %y") if stamp else None,
        zone=(time and time[2]) or "",
    )


def _id(name: str, sent: datetime | None, days_before: int = 0) -> str:
    """Numbers and slugs are used again on other days."""
    return f"{name}@{sent.date() - timedelta(days_before)}" if sent else name


def _withdrawal(notes: str) -> str | None:
    for line in notes.split("\n"):
        is_headline = line.isupper() and len(line.split()) > _MOST_CAPITAL_WORDS and "KILL KILL" not in line
        if match := _KILL_PHRASE.search(line) or (None if is_headline else _KILL_WORD.search(line)):
            return "withheld" if "withhold" in match[0].lower() else "canceled"
    return None


def _may_kill(kill: _Message | _Heard, report: _Message | _Heard) -> bool:
    if kill.slug != report.slug or not (kill.sent and report.sent):
        return kill.slug == report.slug
    return timedelta(0) <= kill.sent - report.sent <= timedelta(_DAYS_KEPT)


def _victims(kill: _Message, slugs: Slugs) -> list[str]:
    """All that a kill can mean: the numbers that it quotes, or else the recent messages with its slug."""
    numbers = [each for each in _NUMBER.findall(f"{kill.notes} {kill.text}")[:20] if each != kill.name]
    goes_by_slug = kill.name == kill.slug
    victims = [
        _id(name, kill.sent, days) for name in ([kill.slug] if goes_by_slug else numbers) for days in (0, 1)
    ]
    if goes_by_slug or not numbers:
        victims += [each.id for each in slugs if _may_kill(kill, each)]
    return list(dict.fromkeys(victims))


def _records(message: _Message, slugs: Slugs) -> Iterator[Record | Refusal]:
    sent = message.sent
    identifier = _id(message.name, sent)
    stamp = {"version": sent and f"{sent:%Y%m%d%H%M}", "source": message.source}
    if status := _withdrawal(message.notes):
        victims = _victims(message, slugs)
        yield from ({"id": each, "pubstatus": status, **stamp} for each in victims or [identifier])
        if not victims:
            slugs.appendleft(_Heard(message.slug, identifier, sent, status))
            yield Refusal("bad_field", f"{identifier} is a kill, but names no message: withdraw it by its id")
        return
    # Files are read in order of name, so a kill can come first. Those are kept at the front.
    kills = itertools.takewhile(lambda each: each.withdrawal, slugs)
    status = next((each.withdrawal for each in kills if _may_kill(each, message)), None)
    slugs.append(_Heard(message.slug, identifier, sent, None))
    embargoes = _EMBARGO.findall(message.notes)
    yield stamp | {
        "id": identifier,
        "title": message.title,
        "text": message.text,
        "published": sent and f"{sent.isoformat()} {message.zone}".strip(),
        "pubstatus": status or ("embargoed" if embargoes else None),
        "embargoed": sent and next(filter(None, (read_release(words, sent) for words in embargoes)), None),
    }


def read(text: str, slugs: Slugs) -> Iterator[Located]:
    for number, match in enumerate(_MESSAGE.finditer(text), 1):
        place = f"message {number}"
        header, body, trailer = match.groups()
        is_anpa = "\x1f" in header or "\x13" in header or body.lstrip().startswith("^")
        try:
            message = (_anpa if is_anpa else _iptc)(header, body, trailer or "")
        except ValueError:
            message = None
        if message is None or trailer is None:
            kill = "; it seems to be a kill" if _withdrawal(f"{header}\n{body[:600]}") else ""
            yield Located(place, Refusal("bad_field", f"the message is damaged or cut short{kill}"))
        else:
            yield from (Located(place, record) for record in _records(message, slugs))
