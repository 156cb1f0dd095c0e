"""From cleaned texts to their terms."""

import hashlib
import re
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from worker.numeric.hash_tables import Units
from worker.numeric.kernels import Floats, Ints, Longs, kernel
from worker.numeric.threads import over_rows
from worker.settings import ClusterSettings
from worker.text.characters import HAN_PATTERN, SIMPLIFIED, character_table, units_of
from worker.text.counting import count_terms, replacements
from worker.text.draft import Draft
from worker.text.encoder import load_encoder
from worker.text.lexicon import Lexicon, load_lexicon
from worker.text.plain import READ_BYTES, first_bytes
from worker.text.segment import word_lengths
from worker.text.stop_words import STOP_WORDS
from worker.text.terms import EDGE, Terms, joined

_BATCH = 25  # texts that are worth a thread

# Chinese has no spaces, so a line can be wrapped inside a word. An indented line starts a paragraph.
_WRAP = re.compile(rf"\n(?:(?<={HAN_PATTERN}\n)(?=\S)|(?<=\S\n)(?={HAN_PATTERN}))")


class Analyser:
    def __init__(self, settings: ClusterSettings) -> None:
        self._lexicon = load_lexicon(settings.dictionary)
        self._replacements = replacements(STOP_WORDS | set(settings.stop_words))
        self._encode = load_encoder(settings.encoder) if settings.encoder else None

    def analyse(self, drafts: Sequence[Draft]) -> list[Terms]:
        parts = over_rows(lambda a, b: self._terms(drafts[a:b]), len(drafts), least=_BATCH)
        analysed = [terms for part in parts for terms in part]
        if self._encode is None or not analysed:
            return analysed
        meanings = self._encode([_WRAP.sub("", each.text).replace(EDGE, "\n").strip() for each in drafts])
        return [replace(terms, meaning=meaning) for terms, meaning in zip(analysed, meanings, strict=True)]

    def _terms(self, drafts: Sequence[Draft]) -> list[Terms]:
        """One kernel call reads them all, since a thread that keeps taking the GIL back gains nothing."""
        if not drafts:
            return []
        parts = [draft.text.split(EDGE) for draft in drafts]
        texts = [
            f"{title}\n{_WRAP.sub('', first_bytes(body.strip(), READ_BYTES))}" for _, title, body, _ in parts
        ]
        title_ends, table = np.array([len(units_of(title)) for _, title, _, _ in parts]), character_table()
        counted = _read(
            *joined(list(map(units_of, texts))), title_ends, table, self._lexicon, *self._replacements
        )
        analysed = []
        for draft, (ids, counts, spans, units, title_end, chinese) in zip(drafts, counted, strict=True):
            words, written = table[SIMPLIFIED].take(units).tobytes(), units.tobytes()
            terms = Terms(
                ids=ids.copy(),
                counts=counts.copy(),
                spans=spans.copy(),
                words=words,
                written=words if written == words else written,
                title_end=title_end,
                text=draft.text,
                figures=draft.figures,
                digest=hashlib.sha256(words).digest(),
                title=draft.title(),
                chinese=chinese,
            )
            analysed.append(terms)
        return analysed


@kernel
def _read(
    units: Units,
    starts: Longs,
    title_ends: Longs,
    table: Units,
    lexicon: Lexicon,
    replaced: Longs,
    replacement: Longs,
) -> list[tuple[Longs, Floats, Ints, Units, int, bool]]:
    """`count_terms` of each of the texts, which lie end to end."""
    counted = []
    for row in range(len(title_ends)):
        text = units[starts[row] : starts[row + 1]]
        lengths = word_lengths(text, table, lexicon)
        counted.append(count_terms(text, lengths, title_ends[row], table, replaced, replacement))
    return counted
