"""Excel workbooks: every visible sheet that has a header."""

import io
import itertools
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence

import openpyxl
from openpyxl.utils.escape import unescape

from worker.errors import InputError
from worker.wires.formats.located import Located
from worker.wires.formats.table import Header, header_score, is_blank, no_header, read_to_header
from worker.wires.refusal import MAX_FILE_BYTES, Refusal, too_large

_LAST_ROW = 2**20  # Excel's own limit; openpyxl would count its way up to any row number that a file gives


def _cell(value: object) -> object:
    return unescape(value).replace("\r\n", "\n") if isinstance(value, str) else value


def _sheet(title: str, cells: Iterable[Sequence[object]], columns: Mapping[str, str]) -> Iterator[Located]:
    rows, ahead = itertools.tee(itertools.islice(cells, _LAST_ROW))
    index = read_to_header(header_score(row, columns) for row in ahead)
    del ahead  # or the tee would keep every row for it
    if index is None:
        if not all(map(is_blank, rows)):
            yield Located("", Refusal("not_text", "sheet without a title or text column"))
        return
    header = Header(next(itertools.islice(rows, index, None)), columns)
    for number, row in enumerate(rows, index + 2):
        if (record := header.record([_cell(value) for value in row])) is not None:
            yield Located(f"sheet {title}, row {number}", record)


def _items(data: io.BytesIO, columns: Mapping[str, str]) -> Iterator[Located]:
    with zipfile.ZipFile(data) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
            raise too_large("the unpacked workbook", MAX_FILE_BYTES)
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
        book = openpyxl.load_workbook(data, read_only=True, data_only=True, keep_links=False)
    for sheet in book.worksheets:
        if sheet.sheet_state != "visible":
            yield Located("", Refusal("not_text", "hidden sheet"))
            continue
        sheet.reset_dimensions()  # many programs write the wrong ones
        yield from _sheet(sheet.title, sheet.iter_rows(values_only=True), columns)


def read(blocks: Iterable[bytes], columns: Mapping[str, str]) -> Iterator[Located]:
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
