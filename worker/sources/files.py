"""Files, folders and gzip."""

import gzip
import io
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from worker.wires.formats.decoding import BLOCK_BYTES

# What uploaders, browsers and editors call a file that they have not finished.
_UNFINISHED = (".tmp", ".temp", ".part", ".partial", ".filepart", ".crdownload", ".download", ".swp", "~")


def files_in(folder: Path, on_error: Callable[[OSError], None]) -> Iterator[Path]:
    """In order of name, at any depth. Links out of the folder are ignored: they could lead to a secret."""
    root = folder.resolve()
    for parent, folders, names in os.walk(folder, onerror=on_error):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(names):
            path = Path(parent, name)
            if name.startswith((".", "~$")) or name.lower().endswith(_UNFINISHED):
                continue
            try:
                inside = path.is_file() and (not path.is_symlink() or path.resolve().is_relative_to(root))
            except OSError as error:
                on_error(error)
                continue
            if inside:
                yield path


def read_blocks(file: io.BufferedReader, on_progress: Callable[[int], None]) -> Iterator[bytes]:
    """Gives what a pipe has as soon as it has it. Progress is in bytes of the file, packed or not."""
    packed = file.peek(2).startswith(b"\x1f\x8b")
    source = gzip.GzipFile(fileobj=file) if packed else file
    seekable = file.seekable()
    done = 0
    while block := source.read1(BLOCK_BYTES):
        if seekable:
            on_progress(file.tell() - done)
            done = file.tell()
        yield block
