"""Chooses a reader by a file's content and then its name. A parser is imported when a file needs it."""

import itertools
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import tzinfo
from pathlib import PurePath

from worker.errors import InputError, SettingsError
from worker.wires.fields import NAMES
from worker.wires.formats import article, delimited, jsonfile
from worker.wires.formats.decoding import codec, decode, read_whole
from worker.wires.formats.located import Located
from worker.wires.refusal import MAX_DOCUMENT_BYTES, Refusal

FORMATS = ("jsonl", "json", "xml", "csv", "xlsx", "txt", "html")

_BY_SUFFIX = {f".{name}": name for name in FORMATS}
_BY_SUFFIX |= {".ndjson": "jsonl", ".tsv": "csv", ".tab": "csv", ".htm": "html", ".xls": "xlsx"}
_JSON = re.compile(r'\s*(\{\s*("|\}|$)|\[\s*([{"\]]|$))')
_HEAD_CHARACTERS = 2**16


class UnknownFormat(InputError):
    """An error in a file that was named, but no more than a stray picture in a folder."""


@dataclass(frozen=True)
class ReadOptions:
    format: str | None = None
    encoding: str | None = None
    timezone: tzinfo | None = None
    columns: Mapping[str, str] = field(default_factory=dict)  # our field, and its name in the file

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


def _sniff(head: str, named: str | None, columns: Mapping[str, str]) -> str | None:
    if _JSON.match(head) and (named not in ("txt", "csv") or head.lstrip().startswith(('{"', "[{", "{\n"))):
        return "jsonl" if _is_json_lines(head, named) else "json"
    if head.lstrip().startswith("<") and named != "html":
        from worker.wires.formats.xmlfile import root_name

        if root_name(head).lower() == "html":
            return "html"
        if named != "txt" or head.lstrip().startswith("<?xml"):
            return "xml"
    if named == "txt":  # Excel's "Unicode Text" is a table
        return "csv" if delimited.as_header(head.partition("\n")[0], columns)[0] > 1 else "txt"
    if named is None and any(delimited.as_header(line, columns)[0] for line in head.split("\n", 30)[:30]):
        return "csv"
    return "csv" if named == "xlsx" else named


def read_items(
    blocks: Iterator[bytes], name: str, options: ReadOptions, charset: str | None = None, pages: bool = True
) -> Iterator[Located]:
    """Raises InputError if the file can be read no further. `pages` says whether HTML is a document."""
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
    texts = decode(blocks, options.encoding, charset)
    head = ""
    for text in texts:
        head += text
        if "\n" in head.lstrip() or len(head) >= _HEAD_CHARACTERS:
            break
    texts = itertools.chain([head], texts)
    match options.format or _sniff(head, named, options.columns):
        case _ if not head:
            yield Located("", Refusal("not_text", "empty file"))
        case "jsonl":
            yield from jsonfile.read_lines(texts)
        case "json":
            yield from jsonfile.read(read_whole(texts))
        case "csv":
            yield from delimited.read(texts, options.columns)
        case "xml":
            from worker.wires.formats import xmlfile

            yield from xmlfile.read(read_whole(texts))
        case "txt":
            yield article.read_text(read_whole(texts, MAX_DOCUMENT_BYTES), path.name)
        case "html" if pages or options.format:
            yield article.read_html(read_whole(texts, 8 * MAX_DOCUMENT_BYTES), path.name)
        case "html":
            raise InputError("this is a web page, not a feed; --format html reads it as one document")
        case _:
            raise UnknownFormat(
                "this is not JSON, XML, or a table with a title or text column: see --format and --column"
            )
