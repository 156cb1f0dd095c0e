"""From the best words of a topic or a story to the keywords that are shown.

A word grows into the whole name or phrase in which most of its occurrences stand: 台積 into 台積電.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from worker.text.characters import HAN_PATTERN, text_of
from worker.text.stop_words import STOP_WORDS
from worker.text.terms import WORD_BREAK, Terms

EXAMPLES = 6  # occurrences of a word that are enough to show its usual spelling and setting

_REACH = 30  # units that are read on each side of a word
_MOST_CHARACTERS, _MOST_WORDS = 8, 4  # in a phrase: of Chinese, and of other scripts
_AGREEING = 0.65  # the share of the occurrences that must have the same neighbour

_HAN = re.compile(HAN_PATTERN)
_NEIGHBOUR = re.compile(rf"([{WORD_BREAK} ·•‧&-])(\w+)")
_LOWER_CASE = re.compile(r" [a-z]{5}")  # which a headline in capitals does not have


class _Use(NamedTuple):
    """One occurrence of a word."""

    terms: Terms
    start: int
    end: int
    word: str
    sides: tuple[str, str]  # the text before it, backwards, and the text after it


def whole_phrases(candidates: Iterable[Sequence[tuple[Terms, int]]], count: int) -> list[str]:
    """Up to `count` keywords. Each candidate is a word's occurrences: a document, and a place in its `ids`.

    The best word comes first, and no more are taken than are needed.
    """
    chosen: list[str] = []
    doubtful: list[str] = []
    taken: set[str] = set()
    for found in candidates:
        if not found:
            break
        uses = [_use(terms, place) for terms, place in found]
        if taken.isdisjoint(use.word.lower() for use in uses):
            (doubtful if _in_one_ending(uses) else chosen).append(_grown(uses, taken))
        if len(chosen) == count:
            break
    return chosen if len(chosen) >= 3 else (chosen + doubtful)[:count]


def _use(terms: Terms, place: int) -> _Use:
    start, length = divmod(int(terms.spans[place]), 256)
    words, end = terms.words, start + length
    before, after = words[2 * max(0, start - _REACH) : 2 * start], words[2 * end : 2 * (end + _REACH)]
    return _Use(
        terms, start, end, text_of(words[2 * start : 2 * end]), (text_of(before)[::-1], text_of(after))
    )


def _in_one_ending(uses: Sequence[_Use]) -> bool:
    """A footer that is only on one event's reports cannot be told from a quotation. But it names nothing."""
    endings = {use.terms.words[min(2 * use.start, len(use.terms.words) - 2 * _REACH) :] for use in uses}
    return 3 * len(endings) <= len(uses)


def _grown(uses: Sequence[_Use], taken: set[str]) -> str:
    """The phrase around a word, as written. Its words are added to `taken`, and it has none of the others."""
    uses = list({use.sides: use for use in uses}.values())  # copies of one sentence are one voice
    voices, words, reaches = len(uses), [uses[0].word], [0, 0]
    for side in (1, 0):
        while True:
            votes: dict[tuple[str, str], list[_Use]] = {}
            for use in uses:
                if match := _NEIGHBOUR.match(use.sides[side], reaches[side]):
                    votes.setdefault((match[1], match[2].lower()), []).append(use)
            if not votes:
                break
            (joint, word), agreeing = max(votes.items(), key=lambda vote: len(vote[1]))
            written = [use.sides[side][reaches[side] + 1 :][: len(word)][:: 2 * side - 1] for use in agreeing]
            if len(agreeing) < _AGREEING * voices or written[0].lower() in taken:
                break
            if not _belongs(written, joint, words, agreeing):
                break
            uses, reaches[side] = agreeing, reaches[side] + 1 + len(word)
            words.append(written[0])
    taken.update(word.lower() for word in words)
    spellings = [
        text_of(use.terms.written[2 * (use.start - reaches[0]) : 2 * (use.end + reaches[1])]) for use in uses
    ]
    # Headlines and sentences capitalise any word, so one use in lower case settles it.
    return max(spellings, key=lambda each: (each.islower(), spellings.count(each))).replace(WORD_BREAK, "")


def _belongs(spellings: Sequence[str], joint: str, words: Sequence[str], uses: Sequence[_Use]) -> bool:
    """Whether a neighbour that these uses agree on is part of one name or phrase with the words so far."""
    word = spellings[0]
    if joint in "·•‧" or (joint in "&-" and word.isascii()):
        return True
    if word.lower() in STOP_WORDS or word.isdecimal():
        return False
    if _HAN.search(word + words[0]):
        fits = joint == WORD_BREAK and len(word) + sum(map(len, words)) <= _MOST_CHARACTERS
        return fits and len(uses) >= (2 if len(word) == 1 else 3)
    capitals = all(each[0].isupper() for each in (*spellings, *(use.word for use in uses)))
    plain_case = _LOWER_CASE.search(uses[0].sides[0][::-1] + uses[0].sides[1])
    return len(words) < _MOST_WORDS and len(uses) >= (3 if not capitals else 1 if plain_case else 2)
