"""Keeps compiled kernels on disk for as long as none of their sources has changed.

numba's own cache watches only the file that defines a kernel. But the machine code also holds the kernels
that it calls and the constants that it reads, and those may come from any module that the file imports.
"""

import functools
import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile

_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^from (worker[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@functools.cache
def _source(module: str) -> str:
    """The text of one of our modules. Empty for a name that is no module."""
    path = _ROOT / f"{module.replace('.', '/')}.py"
    return path.read_text(encoding="utf-8") if path.is_file() else ""


@functools.cache
def sources_digest(module: str) -> str:
    """Changes whenever the module does, or any of ours that it imports, however indirectly."""
    found, unread = {module}, [module]
    while unread:
        for parent, names in _IMPORT.findall(_source(unread.pop())):
            imported = {parent, *(f"{parent}.{name}" for name in re.findall(r"\w+", names))} - found
            found |= imported
            unread += imported
    return hashlib.sha256("".join(map(_source, sorted(found))).encode()).hexdigest()


class _Files(IndexDataCacheFile):  # type: ignore[misc]
    """Names each file by all that it depends on. With numba's index, two writers could mix theirs up."""

    def save(self, key: object, data: object) -> None:
        self._save_data(self._name(key), data)

    def load(self, key: object) -> object:
        with suppress(OSError):
            return self._load_data(self._name(key))
        return None

    def _name(self, key: object) -> str:
        digest = hashlib.sha256(repr((self._source_stamp, self._version, key)).encode()).hexdigest()
        return f"{Path(self._index_name).stem}.{digest[:24]}.nbc"


def keep_on_disk(compiled: Any, function: Callable[..., Any]) -> None:
    """Gives numba's dispatcher for `function` a cache. With no folder to write in, each start compiles."""
    with suppress(RuntimeError):
        cache = FunctionCache(function)
        stamp = sources_digest(function.__module__)
        cache._cache_file = _Files(cache.cache_path, cache._impl.filename_base, stamp)
        compiled._cache = cache
