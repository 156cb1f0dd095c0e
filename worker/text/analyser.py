"""From cleaned texts to their terms."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain

import numpy as np
from msgspec.structs import replace

from worker.numeric.hash_tables import Units
from worker.numeric.kernels import Longs, kernel
from worker.numeric.threads import in_turn
from worker.settings import ClusterSettings
from worker.text.characters import CLASS, HAN, SPACE, character_table, joined_units, text_of, units_within
from worker.text.counting import Counted, count_terms, replacements
from worker.text.draft import Draft
from worker.text.encoder import load_encoder
from worker.text.lexicon import Lexicon, load_lexicon
from worker.text.plain import READ_BYTES
from worker.text.segment import word_lengths
from worker.text.stop_words import STOP_WORDS
from worker.text.terms import EDGE, WORD_BREAK, Terms

_JOB, _BATCH = 16, 256  # texts for one kernel call, and for all that are under way at once
_EDGE, _NEWLINE = map(ord, EDGE + "\n")


class Analyser:
    def __init__(self, settings: ClusterSettings) -> None:
        self._lexicon = load_lexicon(settings.dictionary)
        self._replacements = replacements(STOP_WORDS | set(settings.stop_words))
        self._encode = load_encoder(settings.encoder) if settings.encoder else None

    def analyse(self, drafts: Sequence[Draft]) -> list[Terms]:
        analysed = [
            terms for at in range(0, len(drafts), _BATCH) for terms in self._terms(drafts[at : at + _BATCH])
        ]
        if self._encode is None or not analysed:
            return analysed
        meanings = self._encode([text_of(each.written).replace(WORD_BREAK, "").strip() for each in analysed])
        return [replace(terms, meaning=meaning) for terms, meaning in zip(analysed, meanings, strict=True)]

    def _terms(self, drafts: Sequence[Draft]) -> Iterator[Terms]:
        """Other threads only run the kernel, since two that ran Python would wait for each other."""
        titles: list[str] = []

        def job(at: int) -> Callable[[], list[Counted]]:
            titles.extend(draft.title() for draft in drafts[at : at + _JOB])
            texts = joined_units(draft.text for draft in drafts[at : at + _JOB])
            return partial(_read, *texts, character_table(), self._lexicon, *self._replacements)

        counted = in_turn(map(job, range(0, len(drafts), _JOB)))
        return map(_terms_of, chain.from_iterable(counted), drafts, titles)


def _terms_of(counted: Counted, draft: Draft, title: str) -> Terms:
    ids, counts, spans, simplified, narrow, title_end, chinese = counted
    words, written = simplified.tobytes(), narrow.tobytes()
    return Terms(
        ids=ids.copy(),
        counts=counts.copy(),
        spans=spans.copy(),
        words=words,
        written=words if written == words else written,
        title_end=title_end,
        text=draft.text,
        figures=draft.figures,
        digest=hashlib.sha256(words).digest(),
        title=title,
        chinese=chinese,
    )


@kernel
def _read(
    units: Units,
    starts: Longs,
    table: Units,
    lexicon: Lexicon,
    replaced: Longs,
    replacement: Longs,
) -> list[Counted]:
    """`count_terms` of each of the drafts' texts, which lie end to end."""
    counted = []
    for row in range(len(starts) - 1):
        text, title_end = _read_part(units[starts[row] + 1 : starts[row + 1] - 1], table)
        lengths = word_lengths(text, table, lexicon)
        counted.append(count_terms(text, lengths, title_end, table, replaced, replacement))
    return counted


@kernel
def _read_part(text: Units, table: Units) -> tuple[Units, int]:
    """Of a title, an EDGE and a body, gives the title and the body's opening, and the title's length."""
    part, title_end = np.empty(len(text), np.uint16), 0
    while text[title_end] != _EDGE:
        part[title_end] = text[title_end]
        title_end += 1
    part[title_end], used, start, end = _NEWLINE, title_end + 1, title_end + 1, len(text)
    while start < end and table[CLASS, text[start]] == SPACE:
        start += 1
    while start < end and table[CLASS, text[end - 1]] == SPACE:
        end -= 1
    body = text[start:end]
    body = body[: units_within(body, READ_BYTES)]
    for at in range(len(body)):
        # Chinese has no spaces, so a line can be wrapped inside a word. An indented line starts a paragraph.
        if body[at] == _NEWLINE and at + 1 < len(body):
            before, after = table[CLASS, body[at - 1]], table[CLASS, body[at + 1]]
            if HAN in (before, after) and SPACE not in (before, after):
                continue
        part[np.uint64(used)] = body[at]
        used += 1
    return part[:used], title_end
