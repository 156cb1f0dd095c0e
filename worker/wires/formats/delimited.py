"""CSV and TSV, streamed. The separator is the one that makes a header of some line near the top."""

import csv
import itertools
from collections.abc import Iterable, Iterator

from worker.wires.formats.decoding import split_lines
from worker.wires.formats.located import Located, skipped
from worker.wires.formats.naming import Columns
from worker.wires.formats.table import Header, header_score, is_blank, no_header, read_to_header
from worker.wires.refusal import MAX_LINE_CHARACTERS, Refusal, too_large

_SEPARATORS = (",", "\t", ";", "|", "，")
_LONGEST_HEADER = 100_000


def _reader(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    """A separator is one character, with a space after it if the file pads its cells."""
    return csv.reader(lines, delimiter=separator[0], skipinitialspace=len(separator) > 1, strict=True)


def _split(line: str, separator: str) -> list[str] | None:
    """One line as a row. Tab-separated files often use quotes as plain characters."""
    try:
        return next(_reader([line], separator), [])
    except csv.Error:
        return line.split("\t") if separator[0] == "\t" else None


def as_header(line: str, columns: Columns) -> tuple[int, str, list[str]]:
    """The score, separator and cells of the best reading of the line as a header."""
    separators = (f"{each} " if f"{each} " in line else each for each in _SEPARATORS)
    splits = ((each, _split(line[:_LONGEST_HEADER], each) or []) for each in separators)
    return max(((header_score(cells, columns), each, cells) for each, cells in splits), key=lambda x: x[0])


def _rows(lines: Iterator[str], separator: str, number: int) -> Iterator[tuple[int, list[str] | str, bool]]:
    """Each row's line, its cells (its text, if its quotes are broken), and whether it may be a fragment."""
    taken: list[str] = []

    def remembered() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line + "\n"

    reader = _reader(remembered(), separator)
    doubtful = False
    while True:
        try:
            yield number, next(reader), doubtful
        except StopIteration:
            return
        except csv.Error:
            # An unclosed quote has swallowed the lines after it, so each gets another chance by itself.
            doubtful = True
            for offset, line in enumerate(taken):
                yield number + offset, _split(line, separator) or line or [], doubtful
        number += len(taken)
        taken.clear()


def _lines(texts: Iterable[str]) -> Iterator[str]:
    for number, line in enumerate(split_lines(texts), 1):
        if line is None:
            # Its quotes were not counted, so no later row can be trusted.
            raise too_large(f"reading stopped at line {number}, which", MAX_LINE_CHARACTERS)
        yield line


def read(texts: Iterable[str], columns: Columns) -> Iterator[Located]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    lines, ahead = itertools.tee(_lines(texts))
    index = read_to_header(as_header(line, columns)[0] for line in ahead)
    del ahead  # or the tee would keep every line for it
    if index is None:
        if all(is_blank([line]) for line in lines):
            return
        raise no_header()
    _, separator, names = as_header(next(itertools.islice(lines, index, None)), columns)
    header = Header(names, columns)
    place = ""
    for number, cells, doubtful in _rows(lines, separator, index + 2):
        place = f"line {number}"
        if isinstance(cells, str):
            yield Located(place, Refusal("bad_field", "a quote is not closed, or is not doubled in a cell"))
            yield Located(place, header.guess(cells.replace('"', "").split(separator[0])), damaged=True)
        elif (record := header.record([separator.join(cells)] if len(names) == 1 else cells)) is None:
            continue
        elif len(cells) < (len(names) if doubtful else header.least_width) or (
            len(names) > 1 and not is_blank(cells[len(names) :])
        ):
            yield Located(place, header.misfit(cells))
            yield Located(place, header.guess(cells), damaged=True)
        else:
            yield Located(place, record)
    if not place:
        yield skipped("table without rows")
