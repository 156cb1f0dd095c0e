"""Which Chinese words make one name or noun phrase, by the parts of speech in jieba's dictionary."""

from collections.abc import Sequence

from worker.text.lexicon import UNKNOWN, part_of_speech

_MOST_CHARACTERS = 7  # in a phrase
_PIECE = 2  # characters. An unknown word of so few is mostly a piece of a longer name

_PERSON = "nr"
_NAMES = {UNKNOWN, _PERSON, "ns", "nz"}  # with places, and other names
_NOUNS = {*_NAMES, "n", "nt", "vn", "an", "j", "l"}  # with verbal nouns, short forms and set terms
_LINKS = {"p", "c", "r", "u"}  # prepositions, conjunctions, pronouns and particles
_EMPTY = {*_LINKS, "d", "m", "mq", "q", "t", "f"}  # with adverbs, numbers, units, times and directions

_SURNAMES = "王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾万章石方白金卓温涂"
_SURNAMES += "萧肖田董袁潘蒋蔡余杜叶苏魏吕丁沈姚卢姜崔谭廖贾韦傅邹孟熊秦邱江尹薛侯赖柯洪"
# Characters that make a noun of the word before them: 致癌 油, 虐童 案.
_SUFFIXES = (
    "案局署部会院厅馆队团党军人员油股湖溪山河江岛市县区省镇村州站场厂店桥路港赛杯奖节展法税费病症机车船舰器率"
)


def is_half_name(word: str) -> bool:
    """Whether it may be a person's name without its last character, as 柯文 is."""
    return len(word) == _PIECE and word[0] in _SURNAMES and part_of_speech(word) in _NAMES


def names_nothing(word: str) -> bool:
    """Such as 亿元, or what the segmenter wrongly took for a word: 而会, 降费及, 謝賢今."""
    kind = part_of_speech(word)
    return kind in _EMPTY or (kind == UNKNOWN and (_has_link(word[-_PIECE:]) or word[-1] in "今昨"))


def belongs(word: str, after: bool, words: Sequence[str], *, repeated: bool, settled: bool) -> bool:
    """Whether a word, which comes after the others or else before them, makes one phrase with them.

    They are `repeated` together if two sentences have them so, and `settled` if several do.
    """
    size = sum(map(len, words))
    if size + len(word) > _MOST_CHARACTERS:
        return False
    kind, first = part_of_speech(word), part_of_speech(words[0])
    if len(word) > 1:
        if kind == first == UNKNOWN and min(size, len(word)) == _PIECE:
            return repeated and not _has_link(word)
        so_far = not _is_person("".join(words)) if len(words) > 1 else _is_noun(words[0])
        return settled and so_far and _is_noun(word)
    is_name = first in _NAMES and size < len(words[0]) + len(words)
    if not after:  # a surname, or the first sound of a foreign name: 蒋 万安, 布 林肯
        opens_name = repeated and kind in (UNKNOWN, _PERSON, "nz")
        return is_name and (opens_name or (size == _PIECE and word in _SURNAMES))
    if repeated and size == _PIECE and is_half_name(words[0]):
        return kind not in _LINKS
    if repeated and size == _PIECE and first in (UNKNOWN, _PERSON):
        return kind not in _EMPTY and (settled or kind != "v")
    return settled and word in _SUFFIXES


def _has_link(word: str) -> bool:
    return part_of_speech(word[0]) in _LINKS or part_of_speech(word[-1]) in _LINKS


def _is_person(word: str) -> bool:
    return word[0] in _SURNAMES and len(word) <= _PIECE + 1 and part_of_speech(word) in (UNKNOWN, _PERSON)


def _is_noun(word: str) -> bool:
    """But not a person's name, which stands alone, without a title or a deed."""
    return part_of_speech(word) in _NOUNS and not _has_link(word) and not _is_person(word)
