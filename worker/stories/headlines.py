"""Chooses a story's headline and keywords."""

from collections.abc import Iterator, Sequence

import numpy as np

from worker.numeric.kernels import Doubles, Floats, Ints, Longs, kernel
from worker.stories.clippings import Clipping, Folder
from worker.stories.kinship import SAMPLE, offer
from worker.stories.sketches import (
    BUCKET_SHIFT,
    BUCKETS,
    IN_TITLE,
    IS_WORD,
    Packed,
    bucket_of,
    weight_of,
)
from worker.text.characters import normalise
from worker.text.counting import KIND, WORD
from worker.text.credits import has_credit
from worker.text.phrases import whole_phrases
from worker.text.terms import Terms

_KEYWORDS, _CANDIDATES, _EXAMPLES = 5, 10, 4
_RENAMING_GROWTH = 1.3  # keywords are chosen again when a story has grown by this factor
# A report's say in what is typical of its story halves in so long, and after so many later reports.
_HALF_LIFE_SECONDS, _HALF_LIFE_REPORTS, _LEAST_SAY = 12 * 3600, 8, 0.05
_STALE_SHARE = 0.4  # of its score, which is all that a much older report keeps
_FLAWED = 0.7  # see `_printable`
_SHORTEST_BYTES, _LONGEST_BYTES = 36, 100  # of a usual headline. In UTF-8, Chinese and English are alike
_CLEAR_GAIN = 1.25  # a headline stays until another scores this many times as much


class Labeller:
    def __init__(self) -> None:
        self._scratch = np.zeros(BUCKETS, np.float32)

    def label(self, folder: Folder, sketches: Packed, clock: float) -> tuple[Clipping, float]:
        """Updates the cover of a folder whose clippings are in order of time.

        Returns its representative, and its cohesion: the mean cosine between its recent documents.
        """
        cover, recent = folder.cover, folder.clippings[-SAMPLE:]
        recent = [each for each in folder.clippings[:-SAMPLE] if each.id == cover.representative] + recent
        times = np.array([each.moment(clock) for each in recent])
        freshness = 0.5 ** ((times[-1] - times) / _HALF_LIFE_SECONDS)
        later = len(times) - times.searchsorted(times, "right")
        says = freshness * 0.5 ** (later / _HALF_LIFE_REPORTS) + _LEAST_SAY
        rows, scores = np.array([each.row for each in recent], np.int32), np.empty(len(recent))
        words, cohesion = _survey(sketches, rows, says, self._scratch, scores)
        scores *= _STALE_SHARE + (1 - _STALE_SHARE) * freshness
        scores *= [
            _printable(each) * (_CLEAR_GAIN if each.id == cover.representative else 1) for each in recent
        ]
        ranked: list[Clipping] = [recent[place] for place in (-scores).argsort(kind="stable").tolist()]

        texts = [each.text for each in ranked if each.text]
        renamed = ranked[0].id != cover.representative or folder.size >= _RENAMING_GROWTH * folder.named_at
        if texts and renamed:
            cover.keywords, folder.named_at = whole_phrases(_uses(words, texts), _KEYWORDS), folder.size
        cover.representative = ranked[0].id
        return ranked[0], cohesion


def _printable(clipping: Clipping) -> float:
    """Less than 1 for opening words that stand in badly for a title: by length, a cut, or a credit."""
    title = clipping.title
    size, flaws = len(title.encode(errors="replace")) + 1, title.endswith("…") + has_credit(title)
    return float(_FLAWED**flaws * min(1, size / _SHORTEST_BYTES, (_LONGEST_BYTES / size) ** 0.5))


def drop_unsupported_keywords(folder: Folder) -> None:
    """After a story has lost a document, only the titles are at hand to show which keywords are not its."""
    titles = normalise("\n".join(each.title for each in folder.clippings)).lower()
    folder.cover.keywords = [word for word in folder.cover.keywords if normalise(word).lower() in titles]
    folder.named_at = 0


def _uses(words: Ints, texts: Sequence[Terms]) -> Iterator[list[tuple[Terms, int]]]:
    """For each word's bucket, its place in a few of the texts."""
    uses: dict[int, list[tuple[Terms, int]]] = {word: [] for word in words.tolist()}
    for text in texts[: 2 * _EXAMPLES]:
        for word, place in zip(uses, _places(text.ids, words).tolist(), strict=True):
            if place >= 0:
                uses[word].append((text, place))
    return (found[:_EXAMPLES] for found in uses.values() if found)


@kernel
def _places(ids: Longs, words: Ints) -> Ints:
    places = np.empty(len(words), np.int32)
    for number in range(len(words)):
        places[number] = -1
        for place in range(len(ids)):
            if bucket_of(ids[place]) == words[number] and ids[place] & KIND == WORD:
                places[number] = place
                break
    return places


@kernel
def _survey(sketches: Packed, rows: Ints, says: Doubles, sums: Floats, scores: Doubles) -> tuple[Ints, float]:
    """Scores how typical each row and its title are. Gives the most shared words, and the cohesion.

    `says` is each row's weight in the story. A row is judged by the other rows, and a word by its other uses.
    """
    total = cohesion = 0.0
    for place in range(len(rows)):
        total += says[place]
        for term in sketches[rows[place]]:
            sums[term >> BUCKET_SHIFT] += says[place] * weight_of(term)
    words, strengths = np.zeros(_CANDIDATES, np.int32), np.zeros(_CANDIDATES, np.float32)
    for place in range(len(rows)):
        whole, title, title_square = 0.0, 0.0, 0.1
        for term in sketches[rows[place]]:
            weight = float(weight_of(term))
            others = sums[term >> BUCKET_SHIFT] - says[place] * weight
            whole += weight * others
            if term & IN_TITLE:
                title, title_square = title + weight * others, title_square + weight * weight
        cohesion += says[place] / total * whole / (total - says[place] + 1e-9)
        scores[place] = (whole + 2 * title / np.sqrt(title_square)) / (total - says[place] + 1e-9)
    for place in range(len(rows)):
        for term in sketches[rows[place]]:
            bucket = np.int64(term >> BUCKET_SHIFT)
            if term & IS_WORD and sums[bucket] > 0:
                others = sums[bucket] - 0.9 * says[place] * weight_of(term)
                offer(words, strengths, bucket, np.float32(others * (1.5 if term & IN_TITLE else 1.0)))
            sums[bucket] = 0
    count = 0
    while count < _CANDIDATES and strengths[count] > 0:
        count += 1
    return words[:count], cohesion
