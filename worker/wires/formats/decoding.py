"""Blocks of bytes to text and lines. Bad bytes become lone surrogates, which cost only their own record."""

import codecs
import io
import itertools
import re
from collections.abc import Iterable, Iterator

from worker.wires.refusal import MAX_FILE_BYTES, MAX_LINE_CHARACTERS, too_large

BLOCK_BYTES = 2**18

_DECLARATION = re.compile(
    rb"""<(?:\?xml[^>]{0,80}encoding|meta[^>]{0,200}charset)\s*=\s*["']?([\w-]+)""", re.I
)
# Files that claim the first of each pair are written by software that uses the second.
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "big5": "cp950", "iso8859-1": "cp1252"}
_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def codec(name: str) -> str | None:
    try:
        "a".encode(name)  # unlike a look-up, this refuses codecs that are not for text
    except (LookupError, ValueError):
        return None
    name = codecs.lookup(name).name
    return None if name.endswith(("idna", "punycode", "escape")) else _SUPERSETS.get(name, name)


def _is_wide(block: bytes) -> bool:
    return block.startswith(_MARKS) or block.count(0, 0, 64) > 1


def _detect(sample: bytes, candidates: list[str]) -> str:
    import chardet

    found = chardet.detect(sample, include_encodings=["utf-8", *candidates], no_match_encoding="utf-8")
    name = codec(found["encoding"] or "utf-8") or "utf-8"
    return "cp950" if name == "big5hkscs" else name


def _choose(block: bytes, declared: str | None) -> str:
    if _is_wide(block):
        return _detect(block, ["utf-16", "utf-16-le", "utf-16-be", "utf-32"])
    text = block.decode(errors="replace")
    # Other encodings are seldom valid UTF-8 by chance, so this outranks a declaration and a few bad bytes.
    if 3 * text.count("\ufffd") <= len(text) - len(text.encode("ascii", "ignore")):
        return "utf-8"
    # No Western word has six accents in a row, whatever a template or a server's default says.
    western = [] if re.search(rb"[\x80-\xff]{6}", block) else ["cp1252"]
    if declared and not declared.startswith(("utf", "ascii")) and (western or declared != "cp1252"):
        return declared
    # English around a few Chinese words would outvote them.
    sample = b" ".join(word for word in re.split(rb"[\0-\x2f]+", block) if not word.isascii())
    return _detect(sample, ["gb18030", "big5hkscs", *western])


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
        if not encoding and block.isascii() and not (index == 0 and _is_wide(block)):
            yield newlines.decode(block.decode())
            continue
        # Half a character is no evidence, so the sample runs to the end of a line.
        limit = len(block) + BLOCK_BYTES
        while b"\n" not in block[-2:] and len(block) < limit and (more := next(blocks, b"")):
            block += more
        name = codec(encoding) if encoding else _choose(block, declared)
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
