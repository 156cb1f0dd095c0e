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
from worker.wires.document import foreign_status, read_document
from worker.wires.fields import fold
from worker.wires.formats.detect import ReadOptions, UnknownFormat, read_records
from worker.wires.formats.located import Located, Remark
from worker.wires.formats.naming import FieldFinder, flatten
from worker.wires.formats.teleprinter import SLUGS_KEPT, Slugs
from worker.wires.record import Record, document_from_fields
from worker.wires.refusal import Refusal, too_many_fields
from worker.wires.times import is_iso

if TYPE_CHECKING:
    from worker.sources.web import Page

__all__ = ["ReadOptions", "Report", "read_documents", "read_labelled"]

Source = str | os.PathLike[str]
Readings = Iterator[tuple[Document, Record]]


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

    def remark(self, where: str, doubt: str) -> None:
        """Something was read, or left, in a way that the user may not expect."""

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


def id_scope(url: str, sources: Iterable[Source]) -> str:
    """Any site may number its items 1, 2, 3. Among several URLs, this keeps them apart."""
    return f"{shown(url)}#" if len({shown(str(each)) for each in sources if is_url(each)}) > 1 else ""


class Reader:
    """Reads sources into documents, each with the record that it came from, and reports all else."""

    def __init__(self, options: ReadOptions | None = None, report: Report | None = None) -> None:
        self.options = options or ReadOptions()
        self.report = report or Report()
        self._slugs = Slugs(maxlen=SLUGS_KEPT)
        self._told_of_times = False

    def sources(self, sources: Iterable[Source]) -> Readings:
        sources = [sources] if isinstance(sources, str) else list(sources)
        check_sources(sources)
        for source in sources:
            if source == "-":
                with open(sys.stdin.fileno(), "rb", closefd=False) as file:
                    yield from self._documents(file, "standard input")
            elif is_url(source):
                yield from self._url(str(source), id_scope(str(source), sources))
            elif Path(source).is_dir():
                yield from self._folder(Path(source))
            else:
                yield from self.file(Path(source), named=True)

    def file(self, path: Path, *, named: bool) -> Readings:
        """`named` is false for a file that was only found in a folder."""
        try:
            file = path.open("rb")
        except OSError as error:
            self.report.problem(str(path), error)
            return
        with file:
            yield from self._documents(file, str(path), named=named)

    def response(self, url: str, page: "Page", scope: str) -> Readings:
        body: io.BufferedReader = io.BufferedReader(io.BytesIO(page.body))
        for document, record in self._documents(body, shown(url), charset=page.charset):
            yield replace(document, id=scope + document.id) if document.id.isdecimal() else document, record

    def _url(self, url: str, scope: str) -> Readings:
        from worker.sources.web import FetchError, fetch

        try:
            page = fetch(url)
        except FetchError as error:
            self.report.problem(shown(url), error)
            return
        if page is not None:
            yield from self.response(url, page, scope)

    def _folder(self, folder: Path) -> Readings:
        report = self.report
        problems, nothing = report.problems, True
        for path in files_in(folder, lambda error: report.problem(str(error.filename), error)):
            for found in self.file(path, named=False):
                nothing = False
                yield found
        if nothing and report.problems == problems and any(folder.iterdir()):
            advice = (
                "if its files are plain text, try --format txt, or --format lines for one document a line"
            )
            report.problem(str(folder), f"nothing in this folder could be read: {advice}")

    def _records(
        self, file: io.BufferedReader, name: str, charset: str | None, named: bool
    ) -> Iterator[Located]:
        blocks = read_blocks(file, self.report.advance)
        try:
            yield from read_records(blocks, name, self.options, self._slugs, charset)
        except (InputError, OSError, EOFError, zlib.error, UnicodeError) as error:
            if isinstance(error, UnknownFormat) and not named:
                self.report.skipped["file of an unknown format"] += 1
            else:
                self.report.problem(name, error)

    def _documents(
        self, file: io.BufferedReader, name: str, *, charset: str | None = None, named: bool = True
    ) -> Readings:
        finder = FieldFinder(self.options.columns)
        for place, record, damaged in self._records(file, name, charset, named):
            where = f"{name}, {place}" if place else name
            if isinstance(record, Remark):
                self.report.remark(where, record)
            elif isinstance(record, Refusal):
                self._refuse(where, record)
            elif document := self._notice(record) if damaged else self._document(record, finder, where):
                yield document, record
        for doubt in finder.unmet_columns():
            self.report.remark(name, doubt)

    def _document(self, record: Record, finder: FieldFinder, where: str) -> Document | None:
        """The record's document, or else whatever notice it still gives."""
        if fault := too_many_fields(len(record)):
            self._refuse(where, fault)
            return self._notice(record)
        try:
            fields = finder.fields(record)
            document = document_from_fields(fields, self.options.timezone)
        except Refusal as refusal:
            self._refuse(where, refusal)
            return refusal.notice
        finally:
            while finder.remarks:
                self.report.remark(where, finder.remarks.pop())
        if "status" in fields and foreign_status(fields):
            self.report.remark(where, "a status such as 4 or publish is not a wire's, and keeps nothing back")
        if document.status == "embargoed":
            self.report.remark(where, "an embargo without a sure time holds until further notice")
        if document.published and not (self._told_of_times or is_iso(document.published)):
            self._told_of_times = True
            doubt = f"the time {document.published!r} is ambiguous or unreadable; such times stay as written"
            self.report.remark(where, doubt)
        return document

    def _notice(self, damaged: Record) -> Document | None:
        """The withdrawal or embargo in a record whose damage has been reported."""
        try:
            fields = FieldFinder(self.options.columns).fields(damaged)
            fields |= {"title": [], "text": []}
            return read_document(fields, None, Refusal("bad_field", "damaged"))
        except Refusal as refusal:
            return refusal.notice

    def _refuse(self, where: str, refusal: Refusal) -> None:
        if refusal.kind == "not_text":
            self.report.skipped[str(refusal)] += 1
        else:
            self.report.problem(where, refusal)


def read_documents(
    sources: Iterable[Source], options: ReadOptions | None = None, report: Report | None = None
) -> Iterator[Document]:
    """Streams the documents of each source in turn. `-` is standard input."""
    return (document for document, _ in Reader(options, report).sources(sources))


def read_labelled(
    sources: Iterable[Source], options: ReadOptions | None = None, report: Report | None = None
) -> Iterator[tuple[Document, str | None]]:
    """Each document with its record's `label`, which only an evaluation may look at."""
    reader = Reader(options, report)
    column = fold(reader.options.columns.get("label", "label"))
    for document, record in reader.sources(sources):
        label = next((value for path, value in flatten(record).items() if fold(path) == column), None)
        yield document, None if label is None else str(label).strip() or None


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
