"""Chooses a reader by a file's content and then its name. A parser is imported when a file needs it."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import tzinfo
from pathlib import PurePath

from worker.errors import InputError, SettingsError
from worker.wires.fields import NAMES
from worker.wires.formats import delimited, exports, jsonfile, plaintext, teleprinter
from worker.wires.formats.decoding import codec, declared_encoding, decode, mended, read_whole
from worker.wires.formats.located import Located, Remark, skipped
from worker.wires.formats.naming import Columns
from worker.wires.formats.table import HEADER_SEARCH_ROWS

FORMATS = ("jsonl", "json", "xml", "csv", "xlsx", "txt", "lines", "html")

_BY_SUFFIX = {f".{name}": name for name in FORMATS}
_BY_SUFFIX |= {".ndjson": "jsonl", ".tsv": "csv", ".tab": "csv", ".htm": "html", ".xls": "xlsx"}
_BY_SUFFIX |= {".xhtml": "html", ".shtml": "html"}
_JSON = re.compile(r'\s*(\{\s*("|\}|$)|\[\s*([{"\]]|$))')
_HEAD_CHARACTERS = 2**16
MAX_PAGE_BYTES = 16 * 2**20  # of HTML or plain text, which may be an export of some thousand documents


class UnknownFormat(InputError):
    """An error in a file that was named, but no more than a stray picture in a folder."""


@dataclass(frozen=True)
class ReadOptions:
    format: str | None = None
    encoding: str | None = None
    timezone: tzinfo | None = None
    columns: Columns = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.format not in (None, *FORMATS):
            raise SettingsError(f"the format must be one of {', '.join(FORMATS)}, not {self.format!r}")
        if self.encoding and not codec(self.encoding):
            raise SettingsError(f"{self.encoding!r} is not a known encoding; try utf-8, gb18030 or big5")
        if unknown := self.columns.keys() - {*NAMES, "label"}:
            raise SettingsError(f"{min(unknown)!r} is not a field; they are {', '.join(NAMES)} and label")


def _is_json_lines(head: str, named: str | None) -> bool:
    """If the first line is not a whole object, it is either broken or the start of a longer value."""
    first, _, rest = head.lstrip().partition("\n")
    first = first.rstrip()
    if first.startswith("[") or first.endswith(("{", "[")):
        return False
    return first.endswith("}") or named == "jsonl" or re.match(r'\s*\{".*\}$', rest, re.M) is not None


def _sniff_text(head: str, named: str | None, columns: Columns) -> str | None:
    """Tells a table from lines and from prose."""
    # Excel's "Unicode Text" is a table in a .txt file, but there a header must leave no doubt.
    rows, least = (1, 2) if named == "txt" else (HEADER_SEARCH_ROWS, 1)
    if any(delimited.as_header(line, columns)[0] >= least for line in head.split("\n", rows)[:rows]):
        return "csv"
    if plaintext.is_labelled_lines(head):
        return "lines"
    return named or ("txt" if exports.exported_records(head) else None)


def _sniff(head: str, named: str | None, columns: Columns) -> str | None:
    if teleprinter.recognises(head):
        return "teleprinter"
    if _JSON.match(head) and (named not in ("txt", "csv") or head.lstrip().startswith(('{"', "[{", "{\n"))):
        return "jsonl" if _is_json_lines(head, named) else "json"
    if head.lstrip().startswith("<") and named != "html":
        from worker.wires.formats.xmlfile import root_name

        root = root_name(head)
        if root.lower() in ("html", "head", "meta") or (root == "table" and "<td" in head):
            return "html"
        if (
            named != "txt"
            or head.lstrip().startswith("<?xml")
            or (root and f"</{root}>" in head and root != "p")
        ):
            return "xml"
    named = "csv" if named == "xlsx" else named
    return _sniff_text(head, named, columns) if named in (None, "txt", "csv") else named


def read_records(
    blocks: Iterator[bytes],
    name: str,
    options: ReadOptions,
    slugs: teleprinter.Slugs,
    charset: str | None = None,
) -> Iterator[Located]:
    """Raises InputError if the file can be read no further. `name` is its path or URL."""
    first = next(blocks, b"")
    blocks = itertools.chain([first], blocks)
    if first.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("this is an old .xls or an encrypted Office file: save it as plain .xlsx or CSV")
    path = PurePath(name.encode(errors="replace").decode())
    named = _BY_SUFFIX.get(PurePath(name.lower().removesuffix(".gz")).suffix)
    if options.format == "xlsx" or (first.startswith(b"PK\3\4") and (named or not path.suffix)):
        from worker.wires.formats import workbook

        yield from workbook.read(blocks, options.columns)
        return
    texts = decode(blocks, options.encoding, declared_encoding(first) or codec(charset or ""))
    head = ""
    for text in texts:
        head += text
        if "\n" in head.lstrip() or len(head) >= _HEAD_CHARACTERS:
            break
    texts = itertools.chain([head], texts)
    match options.format or _sniff(head, named, options.columns):
        case _ if not head:
            yield skipped("empty file")
        case "jsonl":
            yield from jsonfile.read_lines(texts, options.columns)
        case "json":
            yield from jsonfile.read(read_whole(texts), options.columns)
        case "csv":
            yield from delimited.read(texts, options.columns)
        case "xml":
            from worker.wires.formats import xmlfile

            yield from xmlfile.read(mended(read_whole(texts)), options.columns)
        case "teleprinter":
            yield from teleprinter.read(read_whole(texts), slugs)
        case "lines":
            if not options.format:
                yield Located("", Remark("each line is read as a document; --format txt reads a file as one"))
            yield from plaintext.read_lines(texts)
        case "txt":
            yield from plaintext.read(read_whole(texts, MAX_PAGE_BYTES), path.name)
        case "html" if options.format or "://" not in name:
            from worker.wires.formats import webpage

            yield from webpage.read(mended(read_whole(texts, MAX_PAGE_BYTES)), path.name, options.columns)
        case "html":
            raise InputError("this is a web page, not a feed; --format html reads it as one document")
        case _:
            raise UnknownFormat(
                "this is not JSON, XML, a wire, or a table with a title or text column: "
                "try --format txt for one document, --format lines for one a line, or --column"
            )
