"""Plain text: one document, one on each line, or an export of many."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from worker.wires.formats.decoding import split_lines
from worker.wires.formats.exports import RULE, article, exported_records, named_label
from worker.wires.formats.located import Located, Remark
from worker.wires.refusal import MAX_LINE_CHARACTERS, too_large

_LONGEST_LABEL = 30
_SHORTEST_TEXT_BYTES = 15  # five Chinese characters
_MOST_LINES = 200  # of one article
_FASTTEXT = re.compile(r"^__label__(\S+) +")
_NOT_PROSE = re.compile(r"[\d_-]+|[a-z]+://\S+")
_FULL_STOP = re.compile(r"""。|\.["'”’]?\s*$""")


def _cells(line: str) -> list[str]:
    cells = (each.strip() for each in re.split(r"\t|_!_", _FASTTEXT.sub("\\1\t", line.strip())))
    return [each[1:-1].replace('""', '"') if each[:1] == each[-1:] == '"' else each for each in cells]


def _size(cell: str) -> int:
    """In bytes, which measure a Chinese headline and an English label about alike."""
    return len(cell.encode(errors="replace"))


def _is_labelled(line: str) -> bool:
    cells = sorted(_cells(line), key=_size)
    is_text = _size(cells[-1]) >= _SHORTEST_TEXT_BYTES
    return len(cells) > 1 and len(cells[0]) <= _LONGEST_LABEL and is_text


def is_labelled_lines(head: str) -> bool:
    """Whether nearly every line is a text with a label or an id beside it, as data sets are saved."""
    lines = [line for line in head.split("\n", 100)[:100] if line.strip()]
    return sum(map(_is_labelled, lines)) >= max(2, 0.9 * len(lines))


def read_lines(texts: Iterable[str]) -> Iterator[Located]:
    """A line's longest cell is its text, and a short one its label. --column names cells by their number."""
    for number, line in enumerate(split_lines(texts), 1):
        if line is None:
            yield Located(f"line {number}", too_large("the line", MAX_LINE_CHARACTERS))
        elif line.strip():
            cells = _cells(line)
            text = max(cells, key=lambda cell: 0 if _NOT_PROSE.fullmatch(cell) else _size(cell))
            label = next((cell for cell in cells if cell is not text and len(cell) <= _LONGEST_LABEL), None)
            record = {str(column): cell for column, cell in enumerate(cells, 1)}
            yield Located(f"line {number}", {"text": text, "label": label, **record})


def _seems_many(text: str) -> bool:
    lines = [line for line in text.split("\n") if line.strip()]
    if len(lines) > _MOST_LINES or any(map(RULE.match, lines[2:-1])) or sum(map(_is_labelled, lines)) > 1:
        return True
    labels = Counter(label[0] for line in lines if (label := named_label(line)))
    ends = [_FULL_STOP.search(line) is not None for line in lines]
    # An article has a headline and then sentences: not only the one, or only the other.
    return max(labels.values(), default=0) > 1 or (
        len(lines) > 2 and (sum(ends) < len(ends) / 10 or all(ends))
    )


def read(text: str, name: str) -> Iterator[Located]:
    records = exported_records(text)
    if len(records) > 1:
        yield from (Located(f"document {number}", record) for number, record in enumerate(records, 1))
        return
    if not records and _seems_many(text):
        doubt = "the file is read as one document, but seems to hold many: --format lines reads one a line"
        yield Located("", Remark(doubt))
    yield Located("", (records[0] if records else article(text)) | {"envelope": {"url": name}})
