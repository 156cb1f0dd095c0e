"""The texts of one feed: each one's terms, and what shows only when they are seen together."""

import threading
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

import msgspec

from worker.model import Document
from worker.numeric.kernels import Ints
from worker.settings import ClusterSettings
from worker.text.analyser import Analyser
from worker.text.boilerplate import Boilerplate
from worker.text.draft import Draft
from worker.text.reprints import Reprints
from worker.text.terms import Terms

_MEMORY_BYTES = 30_000  # since it is stored with every window. The rest is learned again from the window


class Reviewed(NamedTuple):
    """A window's n texts."""

    terms: Sequence[Terms]
    fullest: Ints  # (n,) the row of the fullest copy of each text, which is mostly its own


class _TextMemory(msgspec.Struct):
    boilerplate: list[bytes]  # hashes, oldest first
    version: Literal[1] = 1


class Texts:
    """`read`, `terms` and `forget` may run in one thread while `review` and `memory` run in another."""

    def __init__(self, settings: ClusterSettings) -> None:
        """Raises SettingsError for an encoder that cannot be loaded."""
        self._analyser, self._boilerplate, self._reprints = Analyser(settings), Boilerplate(), Reprints()
        self._drafts: dict[str, Draft] = {}
        self._terms: dict[str, Terms] = {}
        self._lock = threading.Lock()

    def read(self, documents: Mapping[str, Document]) -> None:
        with self._lock:
            drafts = self._boilerplate.clean(documents.values(), len(self._drafts) + len(documents))
            self._drafts.update(zip(documents, drafts, strict=True))
            self._analyse(list(documents))

    def _analyse(self, keys: Sequence[str]) -> None:
        self._terms.update(
            zip(keys, self._analyser.analyse([self._drafts[key] for key in keys]), strict=True)
        )

    def forget(self, keys: Iterable[str]) -> None:
        with self._lock:
            for key in keys:
                self._terms.pop(key, None)
                self._drafts.pop(key, None)

    def terms(self, keys: Sequence[str]) -> list[Terms]:
        return [self._terms[key] for key in keys]

    def review(self, keys: Sequence[str]) -> Reviewed:
        """The texts of the next window. One that has lost boilerplate since it was read gets new Terms."""
        with self._lock:
            stale = [key for key in keys if self._terms[key].text is not self._drafts[key].text]
            self._analyse(stale)
        terms = self.terms(keys)
        return Reviewed(terms, self._reprints.fullest(terms))

    def memory(self) -> bytes:
        """The boilerplate that was learned last, as versioned JSON."""
        kept, room = [], _MEMORY_BYTES
        for passage in reversed(self._boilerplate.passages):
            if (size := len(msgspec.json.encode(passage)) + 1) <= room:
                kept.append(passage)
                room -= size
        return msgspec.json.encode(_TextMemory(kept[::-1]))

    def restore(self, memory: bytes | None) -> None:
        """Adds what an earlier run had learned."""
        if memory:
            with self._lock:
                self._boilerplate.learn(msgspec.json.decode(memory, type=_TextMemory).boilerplate)


def review_documents(documents: Sequence[Document], settings: ClusterSettings) -> Reviewed:
    """Documents as one window, with no feed around them."""
    texts, keys = Texts(settings), [str(row) for row in range(len(documents))]
    texts.read(dict(zip(keys, documents, strict=True)))
    return texts.review(keys)
