"""Edited copies of real articles, and how well they are found."""

import random
import re
from difflib import SequenceMatcher

import opencc

from tests.support.data import corpus, documents
from worker.engine.batch import cluster_documents
from worker.model import Document
from worker.settings import ClusterSettings

_TRADITIONAL = opencc.OpenCC("s2t")


def edited(document, rng):
    """One to three of: another dateline, a trimmed ending, a sign-off, and traditional characters."""
    chinese = not document.text[:200].isascii() and max(document.text[:200]) > "\u4e00"
    dateline = (
        f"海东社青屿{rng.randint(1, 12)}月{rng.randint(1, 28)}日电 "
        if chinese
        else "PORT ASHBY (Northwire) - "
    )
    edits = [
        lambda text: dateline + text,
        lambda text: text[: int(len(text) * rng.uniform(0.5, 0.9))],
        lambda text: text + ("\n（来源：青屿晚报）" if chinese else "\nMore to follow."),
        _TRADITIONAL.convert if chinese else str.upper,
    ]
    text = document.text
    for index in sorted(rng.sample(range(len(edits)), rng.randint(1, 3))):
        text = edits[index](text)
    return Document(f"copy-{document.id}", document.title, text)


def _mostly_the_same(first, second):
    """By difflib, which knows nothing of our shingles: nine tenths of the shorter text is in the other."""
    words = sorted((re.findall(r"[a-z0-9]+|\w", each.text.lower()) for each in (first, second)), key=len)
    blocks = SequenceMatcher(None, *words, autojunk=False).get_matching_blocks()
    return sum(block.size for block in blocks) >= 0.9 * len(words[0])


def reprint_scores(name, articles=1700, copies=300):
    """Recall, and precision twice: counting only the copies made here as right, and also the corpus's own."""
    rng = random.Random(0)
    distinct = {row["text"]: row for row in corpus(name, 2 * articles) if len(row["text"]) >= 200}
    originals = documents(list(distinct.values())[:articles])
    made = [edited(each, rng) for each in rng.sample(originals, copies)]
    window = cluster_documents(originals + made, ClusterSettings())
    first = {each.id: each.duplicate_of or each.id for each in window.documents}
    right = sum(first[each.id] == first[each.id.removeprefix("copy-")] for each in made)
    by_id = {each.id: each for each in originals}
    own = sum(
        _mostly_the_same(each, by_id[first[each.id]]) for each in originals if first[each.id] != each.id
    )
    found = max(1, sum(each.duplicate_of is not None for each in window.documents))
    return right / copies, right / found, (right + own) / found
