"""Excel workbooks: every visible sheet that has a header."""

import io
import itertools
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence

import openpyxl
from openpyxl.utils import column_index_from_string
from openpyxl.utils.escape import unescape

from worker.errors import InputError
from worker.wires.formats.located import Located, skipped
from worker.wires.formats.naming import Columns
from worker.wires.formats.table import Header, header_score, is_blank, no_header, read_to_header
from worker.wires.refusal import MAX_FILE_BYTES, Refusal, too_large

_LAST_ROW = 2**20  # Excel's own limit; openpyxl would count its way up to any row number that a file gives
_MERGE = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})""")

Merges = dict[int, dict[int, int]]  # by first row and then column, the last row of each merged cell


def _cell(value: object) -> object:
    return unescape(value).replace("\r\n", "\n") if isinstance(value, str) else value


def _merges(sheet_xml: bytes) -> Merges:
    """openpyxl tells these only of a sheet that it has loaded whole."""
    merges: Merges = {}
    for column, first, last in _MERGE.findall(sheet_xml):
        merges.setdefault(int(first), {})[column_index_from_string(column.decode()) - 1] = int(last)
    return merges


def _sheet(
    title: str, cells: Iterable[Sequence[object]], merges: Merges, columns: Columns
) -> Iterator[Located]:
    rows, ahead = itertools.tee(itertools.islice(cells, _LAST_ROW))
    index = read_to_header(header_score(row, columns) for row in ahead)
    del ahead  # or the tee would keep every row for it
    if index is None:
        if not all(map(is_blank, rows)):
            yield skipped("sheet without a title or text column")
        return
    header = Header(next(itertools.islice(rows, index, None)), columns)
    carried: dict[str, tuple[object, int]] = {}  # each merged cell's value, and its last row
    for number, row in enumerate(rows, index + 2):
        record = header.record([_cell(value) for value in row])
        for column, last in merges.get(number, {}).items():
            # Rows that shared an id would replace each other.
            if record and column < len(header.names) and column != header.places.get("id"):
                carried[header.names[column]] = record.get(header.names[column]), last
        if record is not None:
            shared = {name: value for name, (value, last) in carried.items() if number <= last}
            yield Located(f"sheet {title}, row {number}", {**record, **shared})


def _items(data: io.BytesIO, columns: Columns) -> Iterator[Located]:
    archive = zipfile.ZipFile(data)
    if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
        raise too_large("the unpacked workbook", MAX_FILE_BYTES)
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
        book = openpyxl.load_workbook(data, read_only=True, data_only=True, keep_links=False)
    for sheet in book.worksheets:
        if sheet.sheet_state != "visible":
            yield skipped("hidden sheet")
            continue
        sheet.reset_dimensions()  # many programs write the wrong ones
        merges = _merges(archive.read(sheet._worksheet_path))  # type: ignore[attr-defined]
        yield from _sheet(sheet.title, sheet.iter_rows(values_only=True), merges, columns)


def read(blocks: Iterable[bytes], columns: Columns) -> Iterator[Located]:
    data = io.BytesIO()
    for block in blocks:
        if data.tell() + data.write(block) > MAX_FILE_BYTES:
            raise too_large("the file", MAX_FILE_BYTES)
    kinds = set()
    try:
        for item in _items(data, columns):
            kinds.add(isinstance(item.record, Refusal))
            yield item
    except InputError:
        raise
    except Exception as error:  # openpyxl lets through whatever a damaged file happens to cause
        raise InputError(f"not a readable xlsx workbook: {error}") from error
    if kinds == {True}:
        raise no_header()
