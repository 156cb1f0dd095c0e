"""The page as one file, which holds its window and needs no server."""

import functools

from worker.model import Window
from worker.text.matching import fold, forms
from worker.view.assets import page_html
from worker.view.compact import changes, searched_texts, tables

_SURROGATES = range(0xD800, 0xE000)


@functools.cache
def _letters() -> dict[str, str]:
    """What folding does to each character that a reader may type into the search."""
    letters = (chr(code) for code in range(0x10000) if code not in _SURROGATES)
    return {letter: fold(letter) for letter in letters if fold(letter) != letter}


def _folded(text: str) -> str:
    """The server tries each query in Taiwan's words and the mainland's. Here the text is kept in both."""
    return " ".join(sorted(forms(fold(text))))


def render_html(window: Window) -> str:
    """Write it as UTF-8."""
    made = tables(window)
    made["documents"]["folded"] = list(map(_folded, searched_texts(made["documents"])))
    made["stories"]["folded"] = [_folded(" ".join(each.keywords)) for each in window.stories]
    return page_html({"tables": changes({}, made), "letters": _letters()})
