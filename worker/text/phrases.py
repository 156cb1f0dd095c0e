"""From the best words of a topic or a story to the keywords that are shown."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from worker.text.terms import Terms

EXAMPLES = 6  # occurrences of a word that are enough to show its usual spelling and setting

_SETTING_UNITS, _SETTING_BYTES = 30, 15  # what is read on each side of a word, and what is compared
_NOT_LETTERS = re.compile(r"[\W\d]+")


def whole_phrases(candidates: Iterable[Sequence[tuple[Terms, int]]], count: int) -> list[str]:
    """Up to `count` keywords. Each candidate is a word's occurrences: a document, and a place in its `ids`.

    The best word comes first, and no more are taken than are needed.
    """
    chosen: list[str] = []
    stock: list[str] = []
    for found in candidates:
        if not found or len(chosen) == count:
            break
        spellings = Counter(terms.spelling(place) for terms, place in found)
        # Headlines and sentences capitalise any word, so one use in lower case settles it.
        word = max(spellings, key=lambda each: (each.islower(), spellings[each]))
        # A word that keeps turning up amid the same text is a footer, a form or a credit.
        settings = Counter(side for terms, place in found for side in _sides(terms, place))
        (stock if max(settings.values(), default=0) >= EXAMPLES / 2 else chosen).append(word)
    return chosen if len(chosen) >= 3 else (chosen + stock)[:count]


def _sides(terms: Terms, place: int) -> list[bytes]:
    before, after = (_NOT_LETTERS.sub("", side).encode() for side in terms.around(place, _SETTING_UNITS))
    return [
        side for side in (before[-_SETTING_BYTES:], after[:_SETTING_BYTES]) if len(side) == _SETTING_BYTES
    ]
