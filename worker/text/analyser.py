"""A document's terms. This is the only stage that reads text, and it runs once for each document."""

import hashlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from msgspec.structs import replace

from worker.model import Document
from worker.numeric.hash_tables import Units, id_set
from worker.numeric.kernels import THREADS, Floats, Ints, Longs, kernel
from worker.settings import ClusterSettings
from worker.text import counting
from worker.text.credits import without_credits, without_opening_credits
from worker.text.encoder import load_encoder
from worker.text.fingerprint import fingerprint
from worker.text.normalise import normalise
from worker.text.plain import without_markup
from worker.text.segment import WORD_BREAK, segment, segmenter
from worker.text.stop_words import STOP_WORDS
from worker.text.terms import Terms, joined  # noqa: F401

_BATCH = 40  # documents for one call of the segmenter
_TITLE_CHARACTERS = 300
_OPENING_CHARACTERS = 80


def _opening(body: str) -> str:
    """The first line that is no credit, as it came, for a document without a title."""
    for line in body.lstrip()[: 8 * _OPENING_CHARACTERS].splitlines():
        if len(line := without_opening_credits(" ".join(line.split()))) > 3:
            return line if len(line) <= _OPENING_CHARACTERS else line[: _OPENING_CHARACTERS - 1] + "…"
    return " ".join(body.lstrip()[:_OPENING_CHARACTERS].split())


class Analyser:
    def __init__(self, settings: ClusterSettings) -> None:
        self._cut = segmenter(settings.segmenter, [normalise(word) for word in settings.dictionary])
        self._table = counting.letter_table()
        words = STOP_WORDS | {normalise(word) for word in settings.stop_words}
        ids = [counting.word_id(counting.units_of(word), self._table) for word in sorted(words)]
        self._stop_ids = id_set(np.array(ids, np.int64))
        self._encode = load_encoder(settings.encoder) if settings.encoder else None

    def analyse(self, documents: Sequence[Document], *, encoded: bool = True) -> list[Terms]:
        if len(documents) <= _BATCH:
            analysed = self._analyse(documents)
        else:
            count = THREADS * -(-len(documents) // (THREADS * _BATCH))
            batches = [
                documents[len(documents) * i // count : len(documents) * (i + 1) // count]
                for i in range(count)
            ]
            with ThreadPoolExecutor(THREADS) as threads:
                analysed = [terms for batch in threads.map(self._analyse, batches) for terms in batch]
        if self._encode is None or not encoded or not analysed:
            return analysed
        meanings = self._encode(
            [terms.words.decode("utf-16-le").replace(WORD_BREAK, "").strip() for terms in analysed]
        )
        return [replace(terms, meaning=meaning) for terms, meaning in zip(analysed, meanings, strict=True)]

    def _analyse(self, documents: Sequence[Document]) -> list[Terms]:
        texts, titles = [], []
        for document in documents:
            body = without_markup(document.text)
            texts.append(
                normalise(without_markup(document.title))[:_TITLE_CHARACTERS] if document.title else ""
            )
            texts.append(without_credits(normalise(body)))
            titles.append(document.title or _opening(body))
        segmented = segment(self._cut, texts)
        return list(map(self._terms, segmented[::2], segmented[1::2], titles))

    def _terms(self, title: str, body: str, shown: str) -> Terms:
        words = f"{title}\n{body}".encode("utf-16-le")
        units, title_end = np.frombuffer(words, np.uint16), len(title.encode("utf-16-le")) // 2
        counted, (letters, anchors, chinese) = _read(units, title_end, self._table, self._stop_ids)
        digest = hashlib.sha256(words).digest()
        return Terms(*counted, words, title_end, letters, anchors, digest, shown, chinese)


@kernel
def _read(
    text: Units, title_end: int, table: Units, stop_ids: Longs
) -> tuple[tuple[Longs, Floats, Ints], tuple[Units, Longs, bool]]:
    """One call for each document, since each hands the GIL to another thread and must wait to get it back."""
    return counting.count_terms(text, title_end, table, stop_ids), fingerprint(text, title_end, table)
