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
_ASCII_STRETCH = re.compile(rb"([\1-\x7f]{16})(?:[\1-\x7f]{2})+")  # in pairs, which keeps UTF-16 in step
_CONTROLS = bytes([*range(1, 9), *range(14, 32)])  # a wire's control codes would pass for a binary file
_LEAST_CONFIDENCE = 0.0125  # below it lie chardet's guesses at a file with a broken character


def codec(name: str) -> str | None:
    try:
        "a".encode(name)  # unlike a look-up, this refuses codecs that are not for text
    except (LookupError, ValueError):
        return None
    name = codecs.lookup(name).name
    return None if name.endswith(("idna", "punycode", "escape")) else _SUPERSETS.get(name, name)


def _detect(block: bytes, declared: str | None) -> str:
    """A declaration is often untrue, so it only narrows the choice."""
    import chardet.registry

    declared = chardet.registry.lookup_encoding(declared or "")
    sample = _ASCII_STRETCH.sub(rb"\1", block)  # English around a few Chinese words would drown them
    found = chardet.detect(
        sample if 0 in sample else sample.translate(None, _CONTROLS),
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        include_encodings=[declared, "utf-8", "utf-16", "gb18030", "big5"] if declared else None,
        no_match_encoding=declared or "utf-8",
    )
    return found["encoding"] if found["encoding"] and found["confidence"] > _LEAST_CONFIDENCE else "utf-8"


def _declared(block: bytes) -> str | None:
    match = _DECLARATION.search(block, 0, 4096) if block.lstrip().startswith(b"<") else None
    return codec(match[1].decode()) if match else None


def decode(blocks: Iterable[bytes], encoding: str | None, charset: str | None = None) -> Iterator[str]:
    """Line ends become \\n. The encoding is chosen at the first block that is not plain ASCII.

    `charset` is a web server's word, which counts for less than the file's own.
    """
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    blocks = iter(blocks)
    declared = None
    for index, block in enumerate(blocks):
        if index == 0:
            declared = _declared(block) or codec(charset or "")
        if not encoding and block.isascii() and not (index == 0 and block.count(0, 0, 64) > 1):
            yield newlines.decode(block.decode())
            continue
        # Half a character is no evidence, so the sample runs to the end of a line.
        limit = len(block) + BLOCK_BYTES
        while not block.endswith((b"\n", b"\n\0")) and len(block) < limit and (more := next(blocks, b"")):
            block += more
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
    """Replaces the few characters that a site has cut in half, since markup parsers take no bad bytes."""
    whole, count = re.subn("[\ud800-\udfff]+", "\ufffd", text)
    if count > 2 + (len(text) - len(text.encode("ascii", "ignore"))) // 50:
        raise InputError("the file has bytes of another encoding (see --encoding)")
    return whole
