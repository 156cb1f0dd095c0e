"""From cleaned texts to their terms."""

import hashlib
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain

import numpy as np
from msgspec.structs import replace

from worker.numeric.hash_tables import Units
from worker.numeric.kernels import Longs, kernel
from worker.numeric.threads import in_turn
from worker.settings import ClusterSettings
from worker.text.characters import HAN_PATTERN, character_table, joined_units
from worker.text.counting import Counted, count_terms, replacements
from worker.text.draft import Draft
from worker.text.encoder import load_encoder
from worker.text.lexicon import Lexicon, load_lexicon
from worker.text.plain import READ_BYTES, first_bytes
from worker.text.segment import word_lengths
from worker.text.stop_words import STOP_WORDS
from worker.text.terms import EDGE, Terms

_JOB, _BATCH = 16, 256  # texts for one kernel call, and for all that are under way at once

# Chinese has no spaces, so a line can be wrapped inside a word. An indented line starts a paragraph.
_WRAP = re.compile(rf"\n(?:(?<={HAN_PATTERN}\n)(?=\S)|(?<=\S\n)(?={HAN_PATTERN}))")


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
        meanings = self._encode([_WRAP.sub("", each.text).replace(EDGE, "\n").strip() for each in drafts])
        return [replace(terms, meaning=meaning) for terms, meaning in zip(analysed, meanings, strict=True)]

    def _terms(self, drafts: Sequence[Draft]) -> Iterator[Terms]:
        """Other threads only run the kernel, since two that ran Python would wait for each other."""
        titles: list[str] = []

        def job(at: int) -> Callable[[], list[Counted]]:
            titles.extend(draft.title() for draft in drafts[at : at + _JOB])
            parts = [draft.text.split(EDGE) for draft in drafts[at : at + _JOB]]
            title_ends = np.diff(joined_units(title for _, title, _, _ in parts)[1])
            texts = joined_units(f"{title}\n{_read_part(body)}" for _, title, body, _ in parts)
            return partial(_read, *texts, title_ends, character_table(), self._lexicon, *self._replacements)

        counted = in_turn(map(job, range(0, len(drafts), _JOB)))
        return map(_terms_of, chain.from_iterable(counted), drafts, titles)


def _read_part(body: str) -> str:
    return _WRAP.sub("", first_bytes(body.strip(), READ_BYTES))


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
    title_ends: Longs,
    table: Units,
    lexicon: Lexicon,
    replaced: Longs,
    replacement: Longs,
) -> list[Counted]:
    """`count_terms` of each of the texts, which lie end to end."""
    counted = []
    for row in range(len(title_ends)):
        text = units[starts[row] : starts[row + 1]]
        lengths = word_lengths(text, table, lexicon)
        counted.append(count_terms(text, lengths, title_ends[row], table, replaced, replacement))
    return counted
