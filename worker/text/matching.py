"""The one rule by which a search or a watchlist matches a title. Importing this loads no numerical library.

Script, width, case, accents and quotes do not matter, and neither does Taiwan's or the mainland's form of a
name. Every word of the query must occur. A word in Latin letters must begin where one of the text's does.
"""

import functools
import re
import unicodedata
from collections.abc import Callable

from worker.errors import SettingsError
from worker.text.regional_words import MAINLAND_WORDS

MAX_QUERY_LENGTH = 500

_DROPPED = '"“”„‟«»‹›「」『』《》〈〉〝〞·•‧・'  # quotes, and the dots inside foreign names
_SPELLINGS = {
    **dict.fromkeys(_DROPPED, ""),
    **dict.fromkeys("‘’‚‛`´ʼʻ′", "'"),
    **dict.fromkeys("‐‑‒–—−", "-"),
    # Letters whose marks Unicode does not take apart.
    **dict(zip("øłđðħı", "olddhi", strict=True)),
    **dict(zip("æœþ", ("ae", "oe", "th"), strict=True)),
}
_ACCENT = re.compile("[\u0300-\u036f\ufe00-\ufe0f]")  # with the selectors of a glyph's variants


@functools.cache
def _converter(name: str) -> Callable[[str], str]:
    import opencc

    convert: Callable[[str], str] = opencc.OpenCC(name).convert
    return convert


def _is_chinese(character: str) -> bool:
    return unicodedata.name(character, "").startswith("CJK")


def _fold_character(character: str) -> str:
    category = unicodedata.category(character)
    if character in _SPELLINGS:
        return _SPELLINGS[character]
    if category == "Cc" or character.isspace():
        return " "
    if category in ("Cf", "Cs") or _ACCENT.match(character):
        return ""
    plain = unicodedata.normalize("NFKD", character).casefold()
    if plain == character and _is_chinese(character):
        # Alone, a character always gives the same one; in a phrase it might not.
        return _converter("tw2s")(_converter("tw2s")(character))
    return plain if plain == character else fold(plain)


class _Folding(dict[int, str]):
    """A table for `str.translate` that fills as characters are met."""

    def __missing__(self, code: int) -> str:
        return self.setdefault(code, _fold_character(chr(code)))


_FOLDING = _Folding()


def fold(text: str) -> str:
    """One spelling, on one line. Each character is folded by itself, so a part folds as in the whole."""
    return text.translate(_FOLDING)


def forms(word: str) -> set[str]:
    """A folded word, as Taiwan and the mainland say it: 新西兰 and 纽西兰."""
    if not any(map(_is_chinese, word)):
        return {word}
    taiwan, mainland = _converter("s2twp")(word), _converter("tw2sp")(_converter("s2tw")(word))
    pairs = [(old, new) for pair in MAINLAND_WORDS.items() for old, new in (pair, pair[::-1]) if old in word]
    return {word, *map(fold, (taiwan, mainland, *(word.replace(old, new) for old, new in pairs)))}


def _pattern(form: str, whole: bool) -> str:
    first, *rest = map(re.escape, form)
    if "a" <= form[0] <= "z":
        first += "(?<![a-z].)"  # after the letter, since a pattern that opens with one is found far faster
    end = "(?![a-z])" if whole and "a" <= form[-1] <= "z" else ""
    return "'?".join([first, *rest]) + end


class Query:
    """Words to look for. It is false if there are none, and then matches nothing.

    "tay" finds Taylor, as a search must while it is typed. With `whole`, as for a watchlist, it does not.
    """

    def __init__(self, words: str, whole: bool = False) -> None:
        if len(words) > MAX_QUERY_LENGTH:
            raise SettingsError(f"the words to match are longer than {MAX_QUERY_LENGTH} characters")
        folded = [forms(word) for word in dict.fromkeys(fold(words).replace("'", "").split())]
        self._words = [[re.compile(_pattern(form, whole)) for form in each] for each in folded]
        # The forms of one word, for a store that can narrow a search by plain text.
        self.longest_word = max(folded, key=lambda each: min(map(len, each)), default=set())

    def __bool__(self) -> bool:
        return bool(self._words)

    def matches(self, text: str) -> bool:
        return bool(self.lines(fold(text)))

    def lines(self, folded: str) -> set[int]:
        """Searches many texts at once, given folded and one on each line. Returns the numbers that match."""
        found: set[int] = set()
        for place, patterns in enumerate(self._words):
            numbers = {number for each in patterns for number in _lines_with(each, folded)}
            found = found & numbers if place else numbers
            if not found:
                break
        return found


def _lines_with(pattern: re.Pattern[str], text: str) -> list[int]:
    numbers, number, counted = [], 0, 0
    for match in pattern.finditer(text):
        number += text.count("\n", counted, counted := match.start())
        numbers.append(number)
    return numbers
