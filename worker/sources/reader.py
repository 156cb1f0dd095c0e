"""The one way from files, folders, standard input and URLs to documents."""

import io
import os
import re
import sys
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from worker.errors import InputError, SettingsError
from worker.model import Document
from worker.sources.files import files_in, read_blocks
from worker.wires.fields import fold
from worker.wires.formats.detect import ReadOptions, UnknownFormat, read_items
from worker.wires.record import Record, document_from_record, values_of
from worker.wires.refusal import Refusal
from worker.wires.times import is_iso

if TYPE_CHECKING:
    from worker.sources.web import Page

__all__ = ["ReadOptions", "Report", "read_documents", "read_labelled"]

Source = str | os.PathLike[str]
Found = Iterator[tuple[Document, Record]]


class Report:
    """Hears of all that is not a document. As it stands, it stops the reading at the first problem."""

    def __init__(self) -> None:
        self.problems = 0
        self.skipped: Counter[str] = Counter()

    def problem(self, where: str, cause: object) -> None:
        self.problems += 1
        self.show(f"{where}: {cause.strerror or cause if isinstance(cause, OSError) else cause}")

    def show(self, message: str) -> None:
        raise InputError(message)

    def unread_time(self, where: str, text: str) -> None:
        """A time of publication is passed on as it was written."""

    def advance(self, size: int) -> None:
        """So many more bytes of the files have been read."""


def is_url(source: Source) -> bool:
    return str(source).lower().startswith(("http://", "https://"))


def shown(url: str) -> str:
    """Without the password and the query, where agencies put their keys."""
    return re.sub(r"(?<=//)[^/]*@|[?#].*", "", url)


def check_sources(sources: Iterable[Source]) -> None:
    """Before anything is sent, so that mending a mistyped name does not send the rest twice."""
    for source in sources:
        if source != "-" and not is_url(source) and not os.path.exists(source):  # noqa: PTH110 (never raises)
            raise SettingsError(f"{source}: no such file or folder")


def folder_files(folder: Path, report: Report) -> Iterator[Path]:
    return files_in(folder, lambda error: report.problem(str(error.filename), error))


def _read(
    file: io.BufferedReader,
    name: str,
    options: ReadOptions,
    report: Report,
    *,
    charset: str | None = None,
    named: bool = True,
) -> Found:
    items = read_items(read_blocks(file, report.advance), name, options, charset, pages=not is_url(name))
    while True:
        try:
            place, record = next(items)
        except StopIteration:
            return
        except (InputError, OSError, EOFError, zlib.error, UnicodeError) as error:
            if isinstance(error, UnknownFormat) and not named:
                report.skipped["file of an unknown format"] += 1
            else:
                report.problem(name, error)
            return
        where = f"{name}, {place}" if place else name
        try:
            if isinstance(record, Refusal):
                raise record
            document = document_from_record(record, options.timezone, options.columns)
        except Refusal as refusal:
            if refusal.kind == "not_text":
                report.skipped[str(refusal)] += 1
            else:
                report.problem(where, refusal)
        else:
            if document.published and not is_iso(document.published):
                report.unread_time(where, document.published)
            yield document, record


def read_file(path: Path, options: ReadOptions, report: Report, *, named: bool) -> Found:
    """`named` is false for a file that was only found in a folder."""
    try:
        file = path.open("rb")
    except OSError as error:
        report.problem(str(path), error)
        return
    with file:
        yield from _read(file, str(path), options, report, named=named)


def id_scope(url: str, sources: Iterable[Source]) -> str:
    """Any site may number its items 1, 2, 3. Among several URLs, this keeps them apart."""
    return f"{shown(url)}#" if len({shown(str(each)) for each in sources if is_url(each)}) > 1 else ""


def read_response(url: str, page: "Page", scope: str, options: ReadOptions, report: Report) -> Found:
    body: io.BufferedReader = io.BufferedReader(io.BytesIO(page.body))
    for document, record in _read(body, shown(url), options, report, charset=page.charset):
        yield replace(document, id=scope + document.id) if document.id.isdecimal() else document, record


def _read_url(url: str, scope: str, options: ReadOptions, report: Report) -> Found:
    from worker.sources.web import FetchError, fetch

    try:
        page = fetch(url)
    except FetchError as error:
        report.problem(shown(url), error)
        return
    if page is not None:
        yield from read_response(url, page, scope, options, report)


def _read_all(sources: Iterable[Source], options: ReadOptions, report: Report) -> Found:
    sources = [sources] if isinstance(sources, str) else list(sources)
    check_sources(sources)
    for source in sources:
        if source == "-":
            with open(sys.stdin.fileno(), "rb", closefd=False) as file:
                yield from _read(file, "standard input", options, report)
        elif is_url(source):
            yield from _read_url(str(source), id_scope(str(source), sources), options, report)
        elif Path(source).is_dir():
            for path in folder_files(Path(source), report):
                yield from read_file(path, options, report, named=False)
        else:
            yield from read_file(Path(source), options, report, named=True)


def read_documents(
    sources: Iterable[Source], options: ReadOptions | None = None, report: Report | None = None
) -> Iterator[Document]:
    """Streams the documents of each source in turn. `-` is standard input."""
    return (document for document, _ in _read_all(sources, options or ReadOptions(), report or Report()))


def read_labelled(
    sources: Iterable[Source], options: ReadOptions | None = None, report: Report | None = None
) -> Iterator[tuple[Document, str | None]]:
    """Each document with its record's `label`, which only an evaluation may look at."""
    options = options or ReadOptions()
    column = fold(options.columns.get("label", "label"))
    for document, record in _read_all(sources, options, report or Report()):
        label = next((value for name, value in record.items() if fold(name) == column), None)
        yield document, values_of({"id": label}).get("id", "").strip() or None


def total_bytes(sources: Iterable[Source]) -> int | None:
    """What `Report.advance` will add up to, if that can be known."""
    total = 0
    for source in sources:
        path = Path(source)
        if is_url(source) or not (path.is_dir() or path.is_file()):
            return None
        total += sum(
            each.stat().st_size for each in (files_in(path, lambda _: None) if path.is_dir() else [path])
        )
    return total
