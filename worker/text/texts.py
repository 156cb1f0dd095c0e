"""The texts of one feed: each one's terms, and what shows only when they are seen together."""

import threading
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Literal, NamedTuple

import msgspec

from worker.model import Document
from worker.numeric.kernels import Ints
from worker.settings import ClusterSettings
from worker.text.analyser import Analyser
from worker.text.boilerplate import Boilerplate
from worker.text.draft import Draft, draft_of
from worker.text.reprints import Reprints
from worker.text.terms import Terms

_MEMORY_BYTES = 30_000  # since it is stored with every window. The rest is learned again from the window


class Reviewed(NamedTuple):
    """A window's n texts."""

    terms: Sequence[Terms]
    fullest: Ints  # (n,) the row of the fullest copy of each text, which is mostly its own


class _TextMemory(msgspec.Struct):
    boilerplate: list[str]  # oldest first
    version: Literal[1] = 1


class Texts:
    """`read`, `terms` and `forget` may run in one thread while `review` and `memory` run in another."""

    def __init__(self, settings: ClusterSettings) -> None:
        """Raises SettingsError for an encoder that cannot be loaded."""
        self._analyser, self._boilerplate, self._reprints = Analyser(settings), Boilerplate(), Reprints()
        self._drafts: dict[str, Draft] = {}
        self._terms: dict[str, Terms] = {}
        self._lock = threading.Lock()

    def warm_up(self) -> None:
        """Compiles or loads every kernel, on texts that this feed learns nothing from."""
        subjects = ("alpha bravo charlie delta", "echoes foxtrot golfer hotel", "india juliet kilos limas")
        texts = [f"{subject} {subject}. All rights reserved" for subject in subjects]
        texts += [f"{'央行降准。' * 20}{ending}" for ending in ("", "（完）")]
        review_documents([Document("", text=text) for text in texts], ClusterSettings())

    def read(self, documents: Mapping[str, Document]) -> None:
        drafts = [draft_of(document) for document in documents.values()]
        with self._lock:
            self._boilerplate.clean(drafts, len(self._drafts) + len(drafts))
            self._terms.update(zip(documents, self._analyser.analyse(drafts), strict=True))
            self._drafts.update(zip(documents, drafts, strict=True))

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
            drafts = [msgspec.structs.replace(self._drafts[key]) for key in stale]
        self._terms.update(zip(stale, self._analyser.analyse(drafts), strict=True))
        terms = self.terms(keys)
        return Reviewed(terms, self._reprints.fullest(terms))

    def memory(self) -> bytes:
        """The boilerplate that was learned last, as versioned JSON."""
        newest = [each for each in reversed(self._boilerplate.passages) if len(each) < _MEMORY_BYTES / 6]
        count = sum(
            size < _MEMORY_BYTES for size in accumulate(len(msgspec.json.encode(each)) + 1 for each in newest)
        )
        return msgspec.json.encode(_TextMemory(newest[:count][::-1]))

    def restore(self, memory: bytes | None) -> None:
        """Adds what an earlier run had learned."""
        with self._lock:
            self._boilerplate.learn(
                msgspec.json.decode(memory, type=_TextMemory).boilerplate if memory else ()
            )


def review_documents(documents: Sequence[Document], settings: ClusterSettings) -> Reviewed:
    """Documents as one window, with no feed around them."""
    texts, keys = Texts(settings), [str(row) for row in range(len(documents))]
    texts.read(dict(zip(keys, documents, strict=True)))
    return texts.review(keys)
