"""Chinese word segmentation, by rjieba or by jieba, which share a dictionary and an algorithm."""

import logging
import re
import warnings
from collections.abc import Callable, Iterable, Sequence

import rjieba

from worker.settings import Segmenter

# Normalised text holds no control character, so these two are free to mark boundaries.
WORD_BREAK = "\x01"
_TEXT_BREAK = "\x02"

_HAN = re.compile(r"[\u4e00-\u9fff]")

Cut = Callable[[str], Iterable[str]]


def segmenter(name: Segmenter, dictionary: Sequence[str]) -> Cut:
    """A segmenter with its own copy of the dictionary, if it has words to add."""
    if name == "jieba":
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # its patterns and its use of pkg_resources predate Python 3.12
            import jieba

        jieba.setLogLevel(logging.WARNING)
        cutter = jieba.Tokenizer()
        # Its own loader would unmarshal a cache from the shared temporary folder, and is no faster.
        cutter.FREQ, cutter.total = cutter.gen_pfdict(cutter.get_dict_file())
        cutter.initialized = True
    else:
        cutter = rjieba.Jieba() if dictionary else rjieba
    for word in dictionary:
        cutter.add_word(word, None, None)  # the least frequency that keeps it whole, and no part of speech
    cut: Cut = cutter.cut
    return cut


def segment(cut: Cut, texts: Sequence[str]) -> list[str]:
    """Each text with WORD_BREAK between its words. One call cuts all, so threads seldom trade the GIL."""
    chinese = [index for index, text in enumerate(texts) if not text.isascii() and _HAN.search(text)]
    result = list(texts)
    if chinese:
        joined = WORD_BREAK.join(cut(_TEXT_BREAK.join(texts[index] for index in chinese)))
        for index, text in zip(chinese, joined.split(_TEXT_BREAK), strict=True):
            result[index] = text
    return result
