"""From cleaned texts to their terms."""

import hashlib
import re
from collections.abc import Sequence

from msgspec.structs import replace

from worker.numeric.threads import over_rows
from worker.settings import ClusterSettings
from worker.text.characters import HAN_PATTERN, SIMPLIFIED, character_table, units_of
from worker.text.counting import count_terms, replacements
from worker.text.draft import Draft
from worker.text.encoder import load_encoder
from worker.text.lexicon import load_lexicon
from worker.text.plain import READ_BYTES, first_bytes
from worker.text.segment import word_lengths
from worker.text.stop_words import STOP_WORDS
from worker.text.terms import EDGE, Terms

_BATCH = 40  # texts that are worth a thread

# Chinese has no spaces, so a line can be wrapped inside a word. An indented line starts a paragraph.
_WRAP = re.compile(rf"\n(?:(?<={HAN_PATTERN}\n)(?=\S)|(?<=\S\n)(?={HAN_PATTERN}))")


class Analyser:
    def __init__(self, settings: ClusterSettings) -> None:
        self._lexicon = load_lexicon(settings.dictionary)
        self._replacements = replacements(STOP_WORDS | set(settings.stop_words))
        self._encode = load_encoder(settings.encoder) if settings.encoder else None

    def analyse(self, drafts: Sequence[Draft]) -> list[Terms]:
        parts = over_rows(lambda a, b: [self._terms(each) for each in drafts[a:b]], len(drafts), least=_BATCH)
        analysed = [terms for part in parts for terms in part]
        if self._encode is None or not analysed:
            return analysed
        meanings = self._encode([_WRAP.sub("", each.text).replace(EDGE, "\n").strip() for each in drafts])
        return [replace(terms, meaning=meaning) for terms, meaning in zip(analysed, meanings, strict=True)]

    def _terms(self, draft: Draft) -> Terms:
        _, title, body, _ = draft.text.split(EDGE)
        body = _WRAP.sub("", first_bytes(body.strip(), READ_BYTES))
        text, table = units_of(f"{title}\n{body}"), character_table()
        ids, counts, spans, units, title_end, chinese = count_terms(
            text, word_lengths(text, self._lexicon), len(units_of(title)), table, *self._replacements
        )
        words, written = table[SIMPLIFIED].take(units).tobytes(), units.tobytes()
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
            title=draft.title,
            chinese=chinese,
        )
