"""Blocks of bytes to text and lines. Bad bytes become lone surrogates, which cost only their own record."""

import codecs
import io
import itertools
import re
from collections.abc import Iterable, Iterator

from worker.errors import InputError
from worker.wires.refusal import MAX_FILE_BYTES, MAX_LINE_CHARACTERS, too_large

BLOCK_BYTES = 2**18

_DECLARATION = re.compile(
    rb"""<(?:\?xml[^>]{0,80}encoding|meta[^>]{0,200}charset)\s*=\s*["']?([\w-]+)""", re.I
)
# Files that claim the first of each pair are written by software that uses the second.
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "big5": "cp950", "iso8859-1": "cp1252"}
# A teleprinter's control codes would make chardet call its messages binary.
_BLANK_CONTROLS = bytes.maketrans(bytes([*range(1, 9), *range(14, 32)]), b" " * 26)
# One broken character rules out the true encoding. chardet then names Greek or Thai, with less than this.
_LEAST_CONFIDENCE = 0.02


def codec(name: str) -> str | None:
    try:
        "a".encode(name)  # unlike a look-up, this refuses codecs that are not for text
    except (LookupError, ValueError):
        return None
    name = codecs.lookup(name).name
    return None if name.endswith(("idna", "punycode", "escape")) else _SUPERSETS.get(name, name)


def declared_encoding(start: bytes) -> str | None:
    """What an XML declaration or an HTML <meta> says."""
    match = _DECLARATION.search(start, 0, 4096) if start.lstrip().startswith(b"<") else None
    return codec(match[1].decode()) if match else None


def _detect(block: bytes, declared: str | None) -> str:
    """A file that was saved anew keeps its old declaration, so chardet weighs that against the usual ones."""
    import chardet.registry

    declared = chardet.registry.lookup_encoding(declared or "")
    if b"\0" not in block:  # lines of plain ASCII are no evidence, and many would drown the rest
        block = b"\n".join(line for line in block.split(b"\n") if not line.isascii())
    found = chardet.detect(
        block.translate(_BLANK_CONTROLS),
        max_bytes=len(block),
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        include_encodings=[declared, "utf-8", "utf-16", "gb18030", "big5"] if declared else None,
        no_match_encoding=declared or "utf-8",
    )
    return found["encoding"] if found["encoding"] and found["confidence"] > _LEAST_CONFIDENCE else "utf-8"


def decode(blocks: Iterable[bytes], encoding: str | None, declared: str | None = None) -> Iterator[str]:
    """Line ends become \\n. Without an `encoding`, chardet names one at the first block that is not ASCII."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    blocks = iter(blocks)
    for block in blocks:
        if not encoding and block.isascii() and block.count(0, 0, 64) < 2:  # UTF-16 has many zeros
            yield newlines.decode(block.decode())
            continue
        name = codec(encoding or _detect(block, declared))
        texts = codecs.iterdecode(itertools.chain([block], blocks), name or "utf-8", "surrogateescape")
        yield newlines.decode(next(texts, "").removeprefix("\ufeff"))
        yield from map(newlines.decode, texts)
    yield newlines.decode("", final=True)


def split_lines(texts: Iterable[str]) -> Iterator[str | None]:
    """Lines without their ends. None stands for a line that is over the limit, and was never held whole."""
    parts: list[str] = []
    size = 0
    for text in texts:
        first, *others = text.split("\n")
        size += len(first)
        if size <= MAX_LINE_CHARACTERS:
            parts.append(first)
        if others:
            yield "".join(parts) if size <= MAX_LINE_CHARACTERS else None
            parts = [others.pop()]
            size = len(parts[0])
            yield from others
    if size:
        yield "".join(parts) if size <= MAX_LINE_CHARACTERS else None


def read_whole(texts: Iterable[str], limit: int = MAX_FILE_BYTES) -> str:
    parts, size = [], 0
    for text in texts:
        size += len(text.encode(errors="replace"))
        if size > limit:
            raise too_large("the file", limit)
        parts.append(text)
    return "".join(parts)


def mended(text: str) -> str:
    """Replaces the characters that a site has cut in half, up to one in ten: parsers take no bad bytes."""
    whole, count = re.subn("[\ud800-\udfff]+", "\ufffd", text)
    if count > 2 + (len(text) - len(text.encode("ascii", "ignore"))) // 10:
        raise InputError("the file has bytes of another encoding (see --encoding)")
    return whole
