"""Plain text: one document, one on each line, or an archive's export of many."""

import itertools
import re
from collections.abc import Iterable, Iterator

from worker.wires.fields import RANKS, fold
from worker.wires.formats.decoding import split_lines
from worker.wires.formats.located import Located, Remark
from worker.wires.refusal import MAX_LINE_CHARACTERS, too_large

_LONGEST_HEADLINE = 150
_LONGEST_LABEL = 30
_FASTTEXT = re.compile(r"^__label__(\S+) +")
_LABELLED = re.compile(r"\s*[【\[]?([^\W\d][\w -]{0,24}?)(?:[】\]][:：]?|\s*[:：])\s*(.*)")
# Factiva marks each field with a code. Those without a name here only end the field before them.
_CODES = {"HD": "title", "LP": "text", "TD": "text", "PD": "date", "SN": "source"}
_CODED = re.compile(
    r"\s*(HD|LP|TD|PD|SN|AN|BY|CO|CR|CY|ED|ET|IN|IPC|IPD|LA|NS|PG|PUB|RE|RF|SC|SE|WC)(?:\s+(.*))?$"
)
_BOUNDARY = re.compile(
    r"^[ \t\f]*(?:(?i:\d+ of \d+ documents?|document \d+ of \d+|end of document)|Document \w{20,30})[ \t]*$",
    re.M,
)
_RULE = re.compile(r"^[ \t]*(?:[-_=*#~—]{5,}|\f)[ \t]*$", re.M)
_ARCHIVE_NOTE = re.compile(r"\s*(?:[A-Z][A-Z-]{3,}|Section|Length|Byline|Load-Date): |\s*Body$")
_SENTENCE_END = re.compile(r"""[.。!！?？…]["'”’」』)）]?\s*$""")


def _cells(line: str) -> list[str]:
    return re.split(r"\t|_!_", _FASTTEXT.sub("\\1\t", line.strip()))


def is_labelled_lines(head: str) -> bool:
    """Whether each line is a text with a label or an id beside it, as data sets are saved."""
    rows = [_cells(line) for line in head.split("\n", 100)[:100] if line.strip()]
    sizes = [sorted(len(cell.encode(errors="replace")) for cell in row) for row in rows]
    fitting = sum(len(row) > 1 and row[0] <= _LONGEST_LABEL and row[-1] >= 15 for row in sizes)
    return fitting >= max(2, 0.9 * len(rows))


def read_lines(texts: Iterable[str]) -> Iterator[Located]:
    """A line's longest cell is its text, and a short one its label. --column names cells by their number."""
    for number, line in enumerate(split_lines(texts), 1):
        if line is None:
            yield Located(f"line {number}", too_large("the line", MAX_LINE_CHARACTERS))
        elif line.strip():
            cells = _cells(line)
            text = max(cells, key=lambda cell: 0 if re.fullmatch(r"[\d_-]+|\S+://\S+", cell) else len(cell))
            label = next((cell for cell in cells if cell is not text and len(cell) <= _LONGEST_LABEL), None)
            record = {str(column): cell for column, cell in enumerate(cells, 1)}
            yield Located(f"line {number}", {"text": text, "label": label, **record})


def _label(line: str, coded: bool) -> tuple[str, str] | None:
    """The name of the field that the line opens, and the rest of the line."""
    if coded:
        match = _CODED.match(line)
        return match and (_CODES.get(match[1], ""), match[2] or "")
    match = _LABELLED.match(line)
    return (fold(match[1]), match[2]) if match and fold(match[1]) in RANKS else None


def labelled_records(text: str) -> list[dict[str, str]]:
    """Reads lines such as `Title: …`, if they give titles and texts. A second title opens another record."""
    lines = text.split("\n")
    labels = [_label(line, coded=True) for line in lines]
    coded = {"title", "text"} <= {label[0] for label in labels if label}
    if not coded:
        labels = [_label(line, coded=False) for line in lines]
    order = [RANKS[label[0]][0] for label in labels if label and label[0]]
    if "title" not in order or ("text" not in order and not any(labels[:1])):
        return []
    opener = "title" if coded or order.count(order[0]) != order.count("title") else order[0]
    records: list[dict[str, list[str]]] = [{}]
    current: list[str] | None = None  # the lines of a field that runs on
    for line, label in zip(lines, labels, strict=True):
        if label is None:
            if current is None and line.strip() and not _LABELLED.match(line) and "text" not in order:
                current = records[-1].setdefault("text", [])
            if current is not None and not _RULE.match(line):
                current.append(line)
            continue
        name, rest = label
        field = RANKS[name][0] if name else ""
        if field == opener and name in records[-1]:
            records.append({})
        repeated = name in records[-1] and field != "text"
        opened = records[-1].setdefault(name, []) if name and not repeated else []
        opened.append(rest)
        current = opened if coded or field == "text" else current if field != opener else None
    return [{name: "\n".join(parts).strip() for name, parts in each.items()} for each in records]


def _article(text: str) -> dict[str, str]:
    first, _, rest = text.strip().partition("\n")
    if rest and len(first) <= _LONGEST_HEADLINE:
        return {"title": first.strip(), "text": rest.strip()}
    return {"text": text.strip()}


def _archived(text: str) -> dict[str, str]:
    """One part of an export. LexisNexis centres the source and the date above the headline."""
    if found := labelled_records(text):
        return found[0]
    lines = [line for line in text.split("\n") if line.strip() and not _ARCHIVE_NOTE.match(line)]
    centred = [line.strip() for line in itertools.takewhile(lambda line: line.startswith(" " * 8), lines)]
    dates = (match[0] for line in centred if (match := re.match(r"\w+ \d\d?, \d{4}|\d\d? \w+ \d{4}", line)))
    record = _article("\n".join(lines[len(centred) :] or lines))
    return record | {"source": next(iter(centred), ""), "published": next(dates, "")}


def exported_records(text: str) -> list[dict[str, str]]:
    """The documents of a text that marks where each begins or ends, or none."""
    parts = _BOUNDARY.split(text)
    if len(parts) == 1:
        return labelled_records(text)
    if _BOUNDARY.findall(text)[0].strip()[-1].isdigit() or re.search(r"\d of \d+ DOC", text):
        del parts[0]  # the mark is above each document, so this is the cover
    return [_archived(part) for part in parts if part.strip()]


def _seems_many(text: str) -> bool:
    """It has rules across it, or more lines than an article, or only headlines, or only whole reports."""
    lines = [line for line in text.split("\n") if line.strip()]
    unended = sum(not _SENTENCE_END.search(line[-20:]) for line in lines)
    return (
        len(_RULE.findall(text)) > 1
        or len(lines) > 200
        or (len(lines) > 2 and unended == len(lines))
        or (len(lines) > 2 and min(len(line.encode(errors="replace")) for line in lines) > 100)
    )


def read(text: str, name: str) -> Iterator[Located]:
    records = exported_records(text)
    if len(records) > 1:
        yield from (Located(f"document {number}", record) for number, record in enumerate(records, 1))
        return
    if not records and _seems_many(text):
        doubt = "the file is read as one document, but seems to hold many: --format lines reads one a line"
        yield Located("", Remark(doubt))
    yield Located("", (records[0] if records else _article(text)) | {"envelope": {"url": name}})
