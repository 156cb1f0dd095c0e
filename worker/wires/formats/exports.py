"""Text that labels its fields or marks its documents, as crawlers and press archives save it."""

import itertools
import re

from worker.wires.fields import RANKS, fold

_LONGEST_HEADLINE = 150
_LABELLED = re.compile(r"\s*+[【\[]?([^\W\d][\w -]{0,24}?)(?:[】\]][:：]?|\s*+[:：])\s*(.*)")
# Factiva marks each field with a code. Those without a name here only end the field before them.
_CODES = {"HD": "title", "LP": "text", "TD": "text", "PD": "date", "SN": "source"}
_CODED = re.compile(
    rf"\s*+({'|'.join(_CODES)}|AN|BY|C[LORY]|ED|ET|IN|IP[CD]|LA|NS|PG|PUB|R[EF]|S[CE]|WC)(\s.*)?$"
)
_OPENING = re.compile(r"^[ \t\f]*+(?:\d+ of \d+ documents?|document \d+ of \d+)[ \t]*$", re.M | re.I)
_CLOSING = re.compile(
    r"^[ \t\f]*+(?:End of Document|Document \w{20,30}|文章[编編][号號][:：].*)[ \t]*$", re.M
)
_ARCHIVE_NOTE = re.compile(r"\s*+(?:[A-Z][A-Z-]{3,}|Section|Length|Byline|Load-Date): ")
_DAY = re.compile(r"\w+ \d\d?, \d{4}|\d\d? \w+ \d{4}")
RULE = re.compile(r"^[ \t]*+(?:[-_=*#~—]{5,}+|\f)[ \t]*$", re.M)

Fields = dict[str, str]


def article(text: str) -> Fields:
    """A short first line is the title."""
    first, _, rest = text.strip().partition("\n")
    if rest and len(first) <= _LONGEST_HEADLINE:
        return {"title": first.strip(), "text": rest.strip()}
    return {"text": text.strip()}


def named_label(line: str) -> tuple[str, str] | None:
    """The name of the field that a line such as `Title: …` opens, and the rest of the line."""
    match = _LABELLED.match(line)
    return (fold(match[1]), match[2]) if match and fold(match[1]) in RANKS else None


def _coded_records(lines: list[str]) -> list[Fields]:
    records: list[dict[str, list[str]]] = []
    name = None
    for line in lines:
        if match := _CODED.match(line):
            name, line = _CODES.get(match[1]), match[2] or ""
            records += [{}] if name == "title" else []
        if name and records:
            records[-1].setdefault(name, []).append(line)
    return _joined(records) if any("text" in each for each in records) else []


def _labelled_records(lines: list[str]) -> list[Fields]:
    """Only a text runs on over lines. The label that opens the first record opens each."""
    labels = [named_label(line) for line in lines]
    order = [RANKS[label[0]][0] for label in labels if label]
    if "title" not in order:
        return []
    opener = order[0] if order.count(order[0]) == order.count("title") else "title"
    records: list[dict[str, list[str]]] = [{}]
    body = None
    for line, label in zip(lines, labels, strict=True):
        name, rest = label or ("", line)
        if name in records[-1] and RANKS[name][0] == opener:
            records.append({})
            body = None
        if name and name not in records[-1]:
            records[-1][name] = [rest]
            body = records[-1][name] if RANKS[name][0] == "text" else body
        elif body is not None and not RULE.match(line):
            body.append(line)
        elif "text" not in order and line.strip() and not _LABELLED.match(line):
            body = records[-1]["text"] = [line]
    return _joined(records)


def _joined(records: list[dict[str, list[str]]]) -> list[Fields]:
    return [{name: "\n".join(lines).strip() for name, lines in each.items()} for each in records]


def _records(text: str) -> list[Fields]:
    """An article may have a label or two of its own, so an export must open with one, or be full of them."""
    lines = [line for line in text.split("\n") if line.strip()]
    if records := _coded_records(lines):
        return records
    records = _labelled_records(lines)
    filled = [
        {RANKS[name][0] for name, value in each.items() if value} >= {"title", "text"} for each in records
    ]
    return records if records and (_LABELLED.match(lines[0]) or (len(records) > 1 and all(filled))) else []


def _archived(text: str) -> Fields:
    """LexisNexis centres the source and date above the headline, or else lists them between it and `Body`."""
    if found := _records(text):
        return found[0]
    lines = [
        each
        for each in text.split("\n")
        if each.strip() and not (_ARCHIVE_NOTE.match(each) or RULE.match(each))
    ]
    about = list(itertools.takewhile(lambda line: line.startswith(" " * 8), lines[:-1]))
    lines = lines[len(about) :]
    if "Body" in (stripped := [line.strip() for line in lines])[1:]:
        start = stripped.index("Body", 1)
        about, lines = lines[1:start], [lines[0], *lines[start + 1 :]]
    days = (match[0] for line in about if (match := _DAY.match(line.strip())))
    return article("\n".join(lines)) | {"source": "".join(about[:1]).strip(), "published": next(days, "")}


def exported_records(text: str) -> list[Fields]:
    """The text's documents, or none if it is not such an export."""
    parts = _OPENING.split(text)[1:]  # without the cover
    if not parts and len(parts := _CLOSING.split(text)) == 1:
        return _records(text)
    return [_archived(part) for part in parts if RULE.sub("", part).strip()]
