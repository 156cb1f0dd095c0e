"""From the best words of a topic or a story to the keywords that are shown.

A word grows into the whole name or phrase in which most of its occurrences stand: 台積 into 台積電.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import NamedTuple

from worker.text import chinese_phrases
from worker.text.characters import HAN_PATTERN, text_of
from worker.text.lexicon import UNKNOWN, part_of_speech
from worker.text.stop_words import STOP_WORDS
from worker.text.terms import WORD_BREAK, Terms

EXAMPLES = 6  # occurrences of a word that are enough to show its usual spelling and setting

_REACH = 30  # units that are read on each side of a word
_MOST_WORDS = 4  # in a phrase that is not Chinese
_AGREEING = 0.65  # the share of the occurrences that must have the same neighbour
_VOICES = 3  # independent occurrences that make a phrase of ordinary words

_BEFORE, _AFTER = 0, 1
_HAN = re.compile(HAN_PATTERN)
# On each side, a joint and the next word. The "of" in House of Cards is a joint too.
_WORD = rf"(?<=[·•‧]){HAN_PATTERN}{WORD_BREAK}\w+|\w+"  # no part of a foreign name is one character
_NEIGHBOURS = [re.compile(rf"( {of} |[{WORD_BREAK} ·•‧&-])({_WORD})", re.IGNORECASE) for of in ("fo", "of")]
_NEXT_CHARACTER = re.compile(rf"({WORD_BREAK})(\w)")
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
    chosen: dict[int, str] = {}
    doubtful: list[str] = []
    ranks: dict[str, int] = {}  # of each word's keyword
    joined: set[str] = set()  # the words that are in a longer phrase already
    for rank, found in enumerate(takewhile(len, candidates)):
        uses = [_use(terms, place) for terms, place in found]
        if any(use.word.lower() in ranks for use in uses):
            continue
        phrase, words = _grown(uses, joined)
        # "Las" makes a better keyword of an earlier "Vegas".
        earlier = [ranks[word] for word in words if ranks.get(word) in chosen]
        for each in earlier:
            chosen.pop(each, None)
        rank = min(earlier, default=rank)
        ranks.update(dict.fromkeys(words, rank))
        joined.update(words if len(words) > 1 else ())
        empty = len(words) == 1 and _HAN.match(phrase) and chinese_phrases.names_nothing(words[0])
        if (empty or _in_one_ending(uses)) and not earlier:
            doubtful.append(phrase)
        else:
            chosen[rank] = phrase
        if len(chosen) == count:
            break
    keywords = [chosen[rank] for rank in sorted(chosen)]
    return keywords if len(keywords) >= 3 else (keywords + doubtful)[:count]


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


def _grown(uses: Sequence[_Use], barred: set[str]) -> tuple[str, list[str]]:
    """The phrase around a word, as written, and its words in lower case."""
    uses = list({use.sides: use for use in uses}.values())  # copies of one sentence are one voice
    needed, words, reaches = _AGREEING * len(uses), [uses[0].word.lower()], [0, 0]
    for side in (_AFTER, _BEFORE):
        while True:
            votes: dict[str, list[tuple[_Use, re.Match[str]]]] = {}
            for use in uses:
                if match := _neighbour(use, side, reaches[side]):
                    votes.setdefault(match[0].lower(), []).append((use, match))
            best = max(votes.values(), key=len, default=[])
            if len(best) < needed:
                break
            agreeing, joint = [use for use, _ in best], best[0][1][1]
            spellings = [match[2] if side == _AFTER else match[2][::-1] for _, match in best]
            word = spellings[0].lower()
            if word in barred or word in STOP_WORDS or not _belongs(spellings, joint, side, words, agreeing):
                break
            uses, reaches[side] = agreeing, best[0][1].end()
            words.append(word)
    phrases = [
        text_of(use.terms.written[2 * (use.start - reaches[_BEFORE]) : 2 * (use.end + reaches[_AFTER])])
        for use in uses
    ]
    # Headlines and sentences capitalise any word, so one use in lower case settles it.
    return max(phrases, key=lambda each: (each.islower(), phrases.count(each))).replace(WORD_BREAK, ""), words


def _neighbour(use: _Use, side: int, reach: int) -> re.Match[str] | None:
    """The next joint and word. The end of a name is often cut as part of a false word: 柯文 哲涉 貪案."""
    match = _NEIGHBOURS[side].match(use.sides[side], reach)
    at_name = match and side == _AFTER and not reach and chinese_phrases.is_half_name(use.word)
    if match and at_name and part_of_speech(match[2]) == UNKNOWN:
        return _NEXT_CHARACTER.match(use.sides[side])
    return match


def _belongs(
    spellings: Sequence[str], joint: str, side: int, words: Sequence[str], uses: Sequence[_Use]
) -> bool:
    """Whether a neighbour, which these uses spell so, is part of one name or phrase with the words so far."""
    word, chinese = spellings[0], bool(_HAN.search(words[0]))
    if chinese != bool(_HAN.search(word)):
        return False
    if joint in "·•‧" or (joint in "&-" and not chinese):
        return True
    if chinese:
        return joint == WORD_BREAK and chinese_phrases.belongs(
            word, side == _AFTER, words, repeated=len(uses) > 1, settled=len(uses) >= _VOICES
        )
    ours = [use.word for use in uses]
    if all(each[0].isupper() for each in (*spellings, *ours)):
        if _LOWER_CASE.search(uses[0].sides[_BEFORE][::-1] + uses[0].sides[_AFTER]):
            return len(words) < _MOST_WORDS
        return len(words) < _MOST_WORDS - 1 and len(uses) > 1  # capitals say less where every word has one
    common_words = any(map(str.islower, spellings)) and any(map(str.islower, ours))
    return common_words and len(words) == len(joint) == 1 and len(uses) >= _VOICES
